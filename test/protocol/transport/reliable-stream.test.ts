import { randomBytes } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ReliableStream } from '../../../protocol/transport/reliable-stream.ts';
import { virtualNetwork } from '../../support/virtual.ts';

function connect() {
  const { clock, bus, pass } = virtualNetwork();
  const end = (own, other) => {
    const stream = new ReliableStream(clock, (message) => bus.publish(other, message));
    bus.subscribe(own, (message) => stream.receive(message));
    return stream;
  };
  return { bus, pass, local: end('a', 'b'), remote: end('b', 'a') };
}

test('bytes arrive whole and in order, whichever messages are lost, late or repeated', async () => {
  const fates = fc.array(fc.constantFrom(undefined, [], [500], [0, 0], [0, 900]), { maxLength: 30, size: 'max' });
  const property = fc.asyncProperty(fates, fc.array(fc.nat(300_000), { maxLength: 6 }), async (mishaps, sizes) => {
    const { bus, pass, local, remote } = connect();
    const [written, read] = [sizes.map((size) => randomBytes(size)), []];
    bus.fates = [...mishaps];
    remote.on('data', (chunk) => read.push(chunk));
    for (const chunk of written) local.write(chunk);
    await pass(60_000);
    expect(Buffer.concat(read).equals(Buffer.concat(written))).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

const arrived = async (stream, pass) => (await Promise.all([stream.arrived(), pass(60_000)]))[0];

test('arrived() is true while the peer is there', async () => {
  const { pass, local } = connect();
  expect(await arrived(local, pass)).toBe(true);
});

test("a stream whose peer's reset was lost times out, and is destroyed", async () => {
  const { bus, pass, local, remote } = connect();
  bus.fates = [[]];
  remote.destroy();
  expect([await arrived(local, pass), local.destroyed]).toEqual([false, true]);
});

test('messages that are truncated or out of sequence deliver no bytes, and the stream still works', async () => {
  const truncated = fc.uint8Array({ maxLength: 4 });
  // A segment (1) or an acknowledgement (2), with a sequence number far ahead of the stream's.
  const outOfSequence = fc
    .tuple(fc.constantFrom(1, 2), fc.integer({ min: 1, max: 255 }), fc.uint8Array({ minLength: 3 }))
    .map(([kind, highByte, rest]) => Uint8Array.of(kind, highByte, ...rest));
  const property = fc.asyncProperty(fc.array(fc.oneof(truncated, outOfSequence)), async (messages) => {
    const { pass, local, remote } = connect();
    for (const message of messages) local.receive(message);
    remote.write('Hello');
    await pass(1_000);
    expect([String(local.read()), local.destroyed]).toEqual(['Hello', false]);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
