// @module-tag posix
import { execSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ownCommand, ownScript, shellLine } from '../../../protocol/config/own-command.ts';
import { putProgram, scratchFolder } from '../../support/files.ts';

function pathWithPorthole(folder: string) {
  const PATH = join(scratchFolder(), folder);
  mkdirSync(PATH, { recursive: true });
  symlinkSync(ownScript(), join(PATH, 'porthole'));
  return { PATH };
}

test('with nothing on PATH, the command still runs', () => {
  expect(execSync(ownCommand('--version', {}), { env: { PATH: '' }, encoding: 'utf8' })).toMatch(/^\d+\.\d+/);
});

test('the short name is used when it leads to this copy', () => {
  expect(ownCommand('stop', pathWithPorthole('bin'))).toBe('porthole stop');
});

test("the short name is not used when it is another program, or on PATH only for npm's scripts", () => {
  const PATH = scratchFolder();
  putProgram(join(PATH, 'porthole'));
  expect(ownCommand('stop', { PATH })).toContain(ownScript());
  expect(ownCommand('stop', pathWithPorthole('node_modules/.bin'))).toContain(ownScript());
});

test('a shell reads awkward words back unchanged', () => {
  const word = `it's $HOME "é" *`;
  expect(execSync(shellLine(['printf', '%s', word]), { encoding: 'utf8' })).toBe(word);
});
