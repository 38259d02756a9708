// @module-tag posix
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startChild } from '../../../actors/runtime/child-process.ts';
import { putProgram, scratchFolder } from '../../support/files.ts';

test.each([
  ['works', 'kill -s KILL "$2"'],
  ['fails', 'exit 1'],
])('on Windows, taskkill is given the whole tree, and the program ends when it %s', async (_, script) => {
  const folder = scratchFolder();
  const taskkill = putProgram(join(folder, 'System32/taskkill.exe'), `echo "$@" >"$0.args"; ${script}`);
  const windows = { platform: 'win32', env: { SYSTEMROOT: folder } } as const;
  const child = startChild('cat', [], { folder, stdio: 'pipe' }, windows);
  child.signal('SIGKILL');
  expect((await child.exited).ending).toContain('SIGKILL');
  expect(readFileSync(`${taskkill}.args`, 'utf8')).toBe(`/pid ${child.process.pid} /T /F\n`);
});
