import { PassThrough } from 'node:stream';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { raceAddresses } from '../../../protocol/transport/dialer.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Each address connects after so many milliseconds, fails at once with a message, or stays silent. */
function race(network, signal = new AbortController().signal) {
  const [began, tried, sockets] = [Date.now(), [], []];
  const attempt = (address, stop) =>
    new Promise((resolve, reject) => {
      tried.push(`${address} at ${Date.now() - began}`);
      const answer = network[address];
      if (typeof answer === 'string') return reject(new Error(answer));
      if (answer === undefined) return stop.addEventListener('abort', () => reject(stop.reason));
      sockets.push(Object.assign(new PassThrough(), { address }));
      setTimeout(resolve, answer, sockets.at(-1));
    });
  const outcome = raceAddresses(Object.keys(network), attempt, signal).then(
    ({ address }) => address,
    ({ message }) => message,
  );
  return { outcome: vi.runAllTimersAsync().then(() => outcome), tried, sockets };
}

test('a slow handshake is waited for, though the other family has no route', async () => {
  expect(await race({ '192.0.2.1': 1_000, '2001:db8::1': 'ENETUNREACH' }).outcome).toBe('192.0.2.1');
});

test('families take turns: a silent address holds up the next briefly, and a refusal not at all', async () => {
  const { outcome, tried } = race({ '::a': undefined, '::b': 10, '192.0.2.1': 'ECONNREFUSED', '192.0.2.2': 10 });
  expect([await outcome, tried]).toEqual(['::b', ['::a at 0', '192.0.2.1 at 250', '::b at 250']]);
});

test('a connection that comes second is closed', async () => {
  const { outcome, sockets } = race({ '::a': 1_000, '192.0.2.1': 10 });
  expect([await outcome, sockets.map(({ destroyed }) => destroyed)]).toEqual(['192.0.2.1', [true, false]]);
});

test("when all fail, the first address's reason is given", async () => {
  expect(await race({ '192.0.2.1': 'ECONNREFUSED', '::a': 'ENETUNREACH' }).outcome).toBe('ECONNREFUSED');
});

test('an abort ends the attempts, and starts no more', async () => {
  const cancel = new AbortController();
  setTimeout(() => cancel.abort(new Error('Given up')), 100);
  const { outcome, tried } = race({ '::a': undefined, '192.0.2.1': 10 }, cancel.signal);
  expect([await outcome, tried]).toEqual(['Given up', ['::a at 0']]);
});
