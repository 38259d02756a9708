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
  return { bus, pass, near: end('a', 'b'), far: end('b', 'a') };
}

test('bytes arrive whole and in order, whichever messages are lost, late or repeated', async () => {
  const fates = fc.array(fc.constantFrom(undefined, [], [500], [0, 0], [0, 900]), { maxLength: 30, size: 'max' });
  const property = fc.asyncProperty(fates, fc.array(fc.nat(300_000), { maxLength: 6 }), async (mishaps, sizes) => {
    const { bus, pass, near, far } = connect();
    const [written, read] = [sizes.map((size) => randomBytes(size)), []];
    bus.fates = [...mishaps];
    far.on('data', (chunk) => read.push(chunk));
    for (const chunk of written) near.write(chunk);
    await pass(60_000);
    expect(Buffer.concat(read).equals(Buffer.concat(written))).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test('a stream learns that the other end is there, has gone, or is silent', async () => {
  const { bus, pass, near, far } = connect();
  const asked = async (stream) => (await Promise.all([stream.arrived(), pass(60_000)]))[0];
  expect(await asked(near)).toBe(true);

  bus.fates = [[]];
  far.destroy();
  expect([await asked(near), near.destroyed]).toEqual([false, true]);
});

test('any message is taken without an error', () => {
  const property = fc.property(fc.array(fc.uint8Array({ max: 4 })), (messages) => {
    const { near } = connect();
    expect(() => messages.forEach((message) => near.receive(message))).not.toThrow();
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
