import { existsSync, mkdirSync, readFileSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { saveImage } from '../../../shim/cli/call/image-files.ts';
import { scratchFolder } from '../../support/files.ts';

const image = { mimeType: 'image/png', data: Buffer.from('pixels').toString('base64') };

function backdate(folder, hours) {
  const then = new Date(Date.now() - hours * 3_600_000);
  utimesSync(folder, then, then);
}

function savedAgo(hours, parent) {
  const path = saveImage(image, parent);
  backdate(dirname(path), hours);
  return path;
}

test('an image is saved under the extension of its type', () => {
  const path = saveImage(image, scratchFolder());
  expect(path).toMatch(/screenshot\.png$/);
  expect(readFileSync(path, 'utf8')).toBe('pixels');
});

test('saving one deletes those of over a day ago, and no other folder', () => {
  const parent = scratchFolder();
  const foreign = join(parent, 'porthole-image-notes');
  mkdirSync(foreign);
  backdate(foreign, 100);
  const paths = [savedAgo(23, parent), savedAgo(25, parent), saveImage(image, parent)];
  expect([...paths, foreign].map(existsSync)).toEqual([true, false, true, true]);
});

test('beyond the limit, the oldest go', () => {
  const parent = scratchFolder();
  const paths = [2, 3, 1].map((hours) => savedAgo(hours, parent));
  paths.push(saveImage(image, parent, { keepMs: Infinity, maxFiles: 3 }));
  expect(paths.map(existsSync)).toEqual([true, false, true, true]);
});
