import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { duplexPair } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Mux } from '../../../protocol/transport/mux.ts';
import { SEEDED } from '../../support/chunks.ts';

function pair(onChannel) {
  const [one, other] = duplexPair();
  const local = new Mux(one, { onChannel });
  return { local, remote: new Mux(other, { onChannel }) };
}

function frame(kind, channel, payload) {
  const head = Buffer.alloc(9);
  head.writeUInt32BE(payload.length, head.writeUInt32BE(channel, head.writeUInt8(kind)));
  return Buffer.concat([head, Buffer.from(payload)]);
}

test('channels from both ends deliver their own bytes, whole and in order', async () => {
  const { local, remote } = pair((_, channel) => channel.pipe(channel));
  const sent = [0, 1, 65_537, 3_000_000].map((length) => randomBytes(length));
  const echoes = [local, remote].flatMap((mux) => sent.map((bytes) => buffer(mux.open({}).end(bytes))));
  expect((await Promise.all(echoes)).map((echo, n) => echo.equals(sent[n % 4]))).toEqual(Array(8).fill(true));
});

test('backpressure on one channel blocks no other channel', async () => {
  let unread;
  const { local } = pair((purpose, channel) => (purpose === 'echo' ? channel.pipe(channel) : (unread = channel)));
  const stuck = local.open('stuck').end(Buffer.alloc(8_000_000));
  expect(await buffer(local.open('echo').end(Buffer.alloc(2_000_000)))).toHaveLength(2_000_000);
  expect(unread.readableLength).toBeLessThanOrEqual(512 * 1024);
  expect(stuck.writableFinished).toBe(false);
  expect(await buffer(unread)).toHaveLength(8_000_000);
});

test("a refusal keeps its system error's code, and what was sent before a clean close still arrives", async () => {
  const { local } = pair((purpose, channel) =>
    purpose === 'refuse'
      ? channel.destroy(Object.assign(new Error(), { code: 'ECONNREFUSED' }))
      : channel.end('goodbye', () => channel.destroy()),
  );
  const parting = local.open('part');
  await expect(local.open('refuse').answer).rejects.toMatchObject({ code: 'ECONNREFUSED' });
  expect(String(await buffer(parting))).toBe('goodbye');
});

test('an end that sends more than its credit is cut off', async () => {
  const [raw, other] = duplexPair();
  const mux = new Mux(other, { onChannel: () => undefined });
  raw.write(Buffer.concat([frame(0x81, 1, '0'), ...Array(9).fill(frame(0x83, 1, Buffer.alloc(65_536)))]));
  expect(await mux.closed).toContain('more than it was allowed');
});

test('no frames at all, however wrong, throw or leave a channel open after the end', async () => {
  const payload = fc.oneof(fc.constantFrom('{}', '', 'EPIPE'), fc.uint8Array());
  const kind = fc.integer({ min: 0, max: 8 }).chain((n) => fc.constantFrom(n, n | 0x80));
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(kind, fc.nat(2), payload)), async (frames) => {
      const [raw, other] = duplexPair();
      const closings = [];
      const watch = (channel) => closings.push(new Promise((done) => channel.resume().once('close', done)));
      const mux = new Mux(other, { onChannel: (_, channel) => watch(channel) });
      watch(mux.open({}));
      raw.resume().end(Buffer.concat(frames.map((each) => frame(...each))));
      await Promise.all(closings);
      expect(await mux.closed).toEqual(expect.any(String));
    }),
    SEEDED,
  );
});

test('an end that falls silent times out within 10 s', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => vi.useRealTimers());
  const mux = new Mux(duplexPair()[0], { heartbeat: true, onChannel: () => undefined });
  const broken = once(mux.open({}), 'error');
  vi.advanceTimersByTime(8_000);
  expect(mux.isOpen).toBe(true);
  vi.advanceTimersByTime(2_000);
  expect([await mux.closed, (await broken)[0].code]).toEqual(['the other end fell silent', 'ECONNRESET']);
});
