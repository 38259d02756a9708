import { randomBytes } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PortholeError } from '../../../protocol/errors.ts';
import { decode, encode } from '../../../protocol/transport/rpc-frames.ts';
import { RpcPeer } from '../../../protocol/transport/rpc.ts';
import { CHUNK_BYTES } from '../../../protocol/transport/framing.ts';
import { collect } from '../../../protocol/transport/streams.ts';
import { virtualNetwork } from '../../support/virtual.ts';

/** Two RPC peers on a virtual bus. */
function connect(serve) {
  const { clock, bus, pass } = virtualNetwork();
  const sizes = [];
  const end = (own, other) => {
    const publish = (message) => (sizes.push(message.length), bus.publish(other, message));
    const peer = new RpcPeer({
      id: 'k',
      clock,
      publish,
      serve,
      silence: () => new PortholeError('TIMEOUT', 'Silence'),
    });
    bus.subscribe(own, (message) => peer.receive(decode(message)));
    return peer;
  };
  return { bus, sizes, pass, caller: end('a', 'b'), server: end('b', 'a') };
}

test('each request is served once and answered, whichever messages are lost, late or repeated', async () => {
  const fates = fc.array(fc.constantFrom(undefined, [], [1_500], [0, 0], [0, 2_500]), { maxLength: 9 });
  const property = fc.asyncProperty(fates, async (mishaps) => {
    const served = [];
    const { bus, pass, caller } = connect(async (body) => (served.push(body), -body));
    bus.fates = [...mishaps];
    const answers = Promise.all([1, 2, 3].map((body) => caller.request(body)));
    await pass(60_000);

    expect(await answers).toEqual([-1, -2, -3]);
    expect(served.sort()).toEqual([1, 2, 3]);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test('a slow answer is waited for, and silence is not', async () => {
  const { bus, pass, caller } = connect(() => new Promise(() => {}));
  let outcome;
  caller.request(1).catch((error) => (outcome = error.message));
  await pass(60_000);
  expect(outcome).toBeUndefined();

  bus.fates = Array(99).fill([]);
  await pass(12_000);
  expect(outcome).toBe('Silence');
});

test('a cancellation that overtakes its request keeps it from running', async () => {
  const served = [];
  const { bus, pass, caller } = connect(async (body) => served.push(body));
  const cancellation = new AbortController();
  bus.fates = [[100]];
  const outcome = caller.request(1, cancellation.signal).catch((error) => error.name);
  cancellation.abort();
  await pass(1_000);

  expect([await outcome, served]).toEqual(['AbortError', []]);
});

test('a result of many megabytes travels in messages that NATS takes', async () => {
  const large = randomBytes(3_000_000).toString('base64');
  const { sizes, pass, caller } = connect(async () => large);
  const answer = caller.request(1);
  await pass(0);

  expect((await answer) === large).toBe(true);
  expect(Math.max(...sizes)).toBeLessThan(2 ** 20);
});

test('a stream is read from its source no faster than its reader takes it', async () => {
  const { pass, caller, server } = connect();
  let [made, ended] = [0, false];
  function* endless() {
    try {
      for (; ; made += 1) yield Buffer.alloc(CHUNK_BYTES);
    } finally {
      ended = true;
    }
  }
  const reader = caller.streams.read(server.streams.offer(endless()));
  await Promise.all([reader.next(), pass(10_000)]);
  expect(made).toBeLessThan(10);

  await Promise.all([reader.return(), pass(0)]);
  expect(ended).toBe(true);
});

test("a source's failure reaches the reader, and a stalled stream ends", async () => {
  const { bus, pass, caller, server } = connect();
  function* broken() {
    yield Buffer.from('half');
    throw new PortholeError('LIMIT_REACHED', 'Too much');
  }
  const read = (bytes) => collect(caller.streams.read(server.streams.offer(bytes)), 99).catch((error) => error.code);
  expect((await Promise.all([read(broken()), pass(0)]))[0]).toBe('LIMIT_REACHED');

  bus.fates = [[]];
  expect((await Promise.all([read([Buffer.from('a')]), pass(60_000)]))[0]).toBe('TIMEOUT');
});

test('a frame decodes to itself, and anything else to nothing', () => {
  const property = fc.property(fc.string({ unit: 'binary' }), fc.nat(), fc.uint8Array(), (link, n, bytes) => {
    const frame = { type: 'chunk', stream: n, n };
    expect(decode(encode(link, frame, bytes))).toEqual({ link, frame, bytes: Buffer.from(bytes) });
    expect(decode(bytes)).toBeUndefined();
    expect(decode(encode(link, { ...frame, n: -1 - n }))).toBeUndefined();
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
