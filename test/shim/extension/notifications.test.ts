import { beforeEach, expect, test, vi } from 'vitest';

const QUESTION = { id: 'q1', kind: 'permission', asker: 'An agent' };

/** The ids on the screen, and a function for each notification that is still loading its icon, which shows it. */
let shown, loading;

const settled = () => new Promise(setImmediate);

beforeEach(() => {
  [shown, loading] = [new Set(), []];
  vi.resetModules();
  vi.stubGlobal('chrome', {
    windows: { getAll: async () => [] },
    tabs: { query: async () => [] },
    runtime: { getContexts: async () => [] },
    notifications: {
      getAll: async () => Object.fromEntries([...shown].map((id) => [id, true])),
      create: (id) => new Promise((resolve) => loading.push(() => resolve(shown.add(id)))),
      clear: async (id) => shown.delete(id),
    },
  });
});

const startWorker = () => import('../../../shim/extension/notifications.ts');

test('a notification shows while its question waits', async () => {
  const { notifyOf } = await startWorker();
  notifyOf([QUESTION]);
  await settled();
  loading.pop()();
  notifyOf([QUESTION]);
  await settled();
  expect([[...shown], loading]).toEqual([['q1'], []]);
  notifyOf([]);
  await settled();
  expect([...shown]).toEqual([]);
});

test('a question that goes while its notification is being made leaves none', async () => {
  const { notifyOf } = await startWorker();
  notifyOf([QUESTION]);
  await settled();
  notifyOf([]);
  await settled();
  loading.pop()();
  await settled();
  expect([...shown]).toEqual([]);
});

test('a notification that an earlier worker left is cleared', async () => {
  shown.add('q0');
  (await startWorker()).notifyOf([]);
  await settled();
  expect([...shown]).toEqual([]);
});
