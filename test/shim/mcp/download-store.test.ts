import { existsSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { DownloadStore } from '../../../shim/mcp/download-store.ts';
import { putFile, scratchFolder } from '../../support/files.ts';

/** Keeps a file of ten bytes, as if that had happened `hours` ago. */
async function keepAged(store, hours) {
  const path = await store.keep('a.txt', [Buffer.alloc(10)]);
  const then = new Date(Date.now() - hours * 3_600_000);
  utimesSync(dirname(path), then, then);
  return path;
}

test('a copy is deleted after 24 hours', async () => {
  const store = new DownloadStore(scratchFolder());
  const paths = [await keepAged(store, 23), await keepAged(store, 25)];
  await store.prune();
  expect(paths.map(existsSync)).toEqual([true, false]);
});

test.each([
  [{ maxFiles: 2 }, [false, true, true]],
  [{ maxBytes: 25 }, [false, true, true]],
  [{ maxBytes: 5 }, [false, false, true]],
])('beyond %o the oldest copies go, and never the newest', async (limit, kept) => {
  const store = new DownloadStore(scratchFolder(), { keepMs: Infinity, maxFiles: 9, maxBytes: 999, ...limit });
  const paths = [await keepAged(store, 3), await keepAged(store, 2), await keepAged(store, 1)];
  expect(paths.map(existsSync)).toEqual(kept);
});

test('a host learns nothing of files outside the store', () => {
  const home = scratchFolder();
  putFile(join(home, 'pairing-key'), 'key');
  expect(new DownloadStore(home).has(`${home}/downloads/../pairing-key`)).toBe(false);
});
