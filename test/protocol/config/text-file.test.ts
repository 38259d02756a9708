import { lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readTextFile, writeTextFile } from '../../../protocol/config/text-file.ts';
import { putFile, scratchFolder } from '../../support/files.ts';

const rewrite = (path: string) => writeTextFile({ ...readTextFile(path), text: 'new' });

test.each(['utf8', 'utf16le'] as const)(
  'a %s file keeps its BOM, its mode and the link to it',
  { tags: 'posix' },
  (encoding) => {
    const folder = scratchFolder();
    const target = putFile(join(folder, 'target'), Buffer.from('\uFEFFold', encoding), 0o640);
    symlinkSync('target', join(folder, 'link'));
    rewrite(join(folder, 'link'));
    expect(readFileSync(target, encoding)).toBe('\uFEFFnew');
    expect(statSync(target).mode & 0o777).toBe(0o640);
    expect(readdirSync(folder)).toEqual(['link', 'target']);
  },
);

test('a link to a file that does not exist yet stays a link', () => {
  const link = join(scratchFolder(), 'link');
  symlinkSync('dotfiles/target', link);
  rewrite(link);
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
  expect(readFileSync(link, 'utf8')).toBe('new');
});

test('a folder, or text that could not be saved back unharmed, is refused', () => {
  const folder = scratchFolder();
  expect(() => readTextFile(folder)).toThrow('is not a file');
  expect(() => readTextFile(putFile(join(folder, 'latin'), Buffer.from('café', 'latin1')))).toThrow('UTF-8');
});
