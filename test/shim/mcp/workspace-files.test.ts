import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MAX_FOLDER_FILES } from '../../../protocol/agent-files.ts';
import { workspaceFiles } from '../../../shim/mcp/workspace-files.ts';
import { putFile, scratchFolder } from '../../support/files.ts';

function workspaceWith(paths: string[]) {
  const folder = scratchFolder();
  for (const path of paths) putFile(join(folder, path), 'text');
  return { folder, files: workspaceFiles({ folder, home: scratchFolder() }) };
}

test("a folder's listing leaves out dot-files and links, and counts them", async () => {
  const { folder, files } = workspaceWith(['site/a.txt', 'site/css/b.txt', 'site/.env', 'site/.git/config']);
  symlinkSync(scratchFolder(), join(folder, 'site/link'));
  expect(await files.list('site')).toEqual({ name: 'site', files: ['a.txt', 'css/b.txt'], skipped: 3 });
});

test('a folder outside the workspace folder is not listed', async () => {
  await expect(workspaceWith([]).files.list(scratchFolder())).rejects.toThrow('is outside the workspace folder');
});

test('a folder with too many files is not listed in part', async () => {
  const { files } = workspaceWith(Array.from({ length: MAX_FOLDER_FILES + 1 }, (_, index) => `site/${index}`));
  await expect(files.list('site')).rejects.toMatchObject({ code: 'LIMIT_REACHED' });
});
