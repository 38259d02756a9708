import { expect, onTestFinished, test, vi } from 'vitest';
import { SocketRecorder } from '../../../../actors/adapters/page/logs/socket-recorder.ts';

test.each([
  [['connected'], 0],
  [['connected', 'update'], 1],
  [['hot', 'hash', 'ok'], 0],
  [['hot', 'hash', 'ok', 'invalid', 'hash', 'ok'], 1],
  [['turbopack-connected', 'sync', 'turbopack-message'], 0],
  [['turbopack-connected', 'building', 'turbopack-message', 'serverComponentChanges', 'built'], 1],
])('%j, from a dev server whose socket has just opened, is %i hot updates', (types, updates) => {
  const clock = vi.spyOn(performance, 'now').mockReturnValue(1_000);
  onTestFinished(() => clock.mockRestore());
  const kinds = [];
  const recorder = new SocketRecorder({ log: { append: ({ kind }) => kinds.push(kind) }, privacy: {} });
  const socket = { url: 'ws://localhost/hmr', requestHeaders: {}, lastDataAt: 1_000 };
  recorder.opening(socket);
  for (const type of types) recorder.message(socket, 'received', { opcode: 1, payloadData: JSON.stringify({ type }) });
  expect(kinds.filter((kind) => kind === 'hotUpdate')).toHaveLength(updates);
});
