import { expect, test } from 'vitest';
import { receiveUpload } from '../../../../actors/host/gateway/transfers.ts';

/** Returns the path that the upload's id stands for. */
async function upload(query: Record<string, string>, bytes = 1) {
  let kept;
  const browser = { putUpload: async (name, _, folder) => `/uploads/${folder}/${name.split('/').at(-1)}` };
  const viewer = { browser, keepUpload: (path) => (kept = path) };
  const [request, response] = [{ headers: { 'content-length': String(bytes) } }, { writeHead: () => ({ end() {} }) }];
  await receiveUpload(viewer, new URLSearchParams(query), request, response);
  return kept;
}

const batch = 'batch_001';

test('a file in a folder stands for the whole folder', async () => {
  expect(await upload({ name: 'album/2030/a.txt', batch })).toBe('/uploads/folder-batch_001/album');
});

test.each([
  { name: '..' },
  { name: 'album/../../a.txt', batch },
  { name: '/a.txt', batch },
  { name: 'album\\a.txt', batch },
  { name: 'album/a.txt' },
  { name: 'album/a.txt', batch: '../../elsewhere' },
])('an upload cannot leave its own folder: %o', (query) => expect(upload(query)).rejects.toThrow('Rename it'));

test('a file that is too large is refused with its limit', () =>
  expect(upload({ name: 'a.iso' }, 6e8)).rejects.toThrow('500 MB'));
