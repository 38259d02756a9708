import { mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { writeGrants } from '../../../protocol/config/grants-file.ts';
import { idOf } from '../../../protocol/config/ids.ts';
import { findProject, type ProjectHints } from '../../../protocol/config/project-folder.ts';
import { saveSetting } from '../../../protocol/config/settings-edit.ts';
import { putFile, scratchFolder } from '../../support/files.ts';

/** A home folder that is a dotfiles repository, with a project, its submodule and a plain folder. */
function newPerson() {
  const top = scratchFolder();
  const at = (path: string) => join(top, path);
  for (const path of ['.git', 'shop/.git', 'shop/web/src', 'shop/lib/src', 'notes/old', 'porthole'])
    mkdirSync(at(path), { recursive: true });
  putFile(at('shop/lib/.git'), 'gitdir: ../.git/modules/lib');
  for (const name of ['HOME', 'USERPROFILE']) vi.stubEnv(name, top);
  onTestFinished(() => void vi.unstubAllEnvs());
  const home = at('porthole');
  const find = (start: string, hints: Partial<ProjectHints> = {}) =>
    findProject({ home, env: {}, start: at(start), ...hints });
  return { at, home, find };
}

test.each([
  ['shop', 'shop'],
  ['shop/web/src', 'shop'],
  ['shop/lib/src', 'shop/lib'],
  ['notes/old', 'notes/old'],
])('the project of %s is %s', (start, project) => {
  const { at, find } = newPerson();
  expect(find(start)).toEqual({ folder: at(project), workspace: at(project), isShared: true });
});

test("--folder wins over the client's variable, which wins over its roots", () => {
  const { at, find } = newPerson();
  const [roots, env] = [[at('notes')], { CLAUDE_PROJECT_DIR: at('shop/lib') }];
  expect(find('shop', { roots, env, folder: at('shop/web') }).folder).toBe(at('shop/web'));
  expect(find('shop', { roots, env }).folder).toBe(at('shop/lib'));
  expect(find('shop', { roots }).folder).toBe(at('notes'));
});

test('a client that was opened in a subfolder gets the repository, as a shell there does', () => {
  const { at, find } = newPerson();
  expect(find('shop/web', { env: { CLAUDE_PROJECT_DIR: at('shop/web') } }).folder).toBe(at('shop'));
});

test('of several roots, the one around the start folder is taken, and never the home or a missing one', () => {
  const { at, find } = newPerson();
  expect(find('shop/web', { roots: [at('gone'), at('.'), at('notes'), at('shop')] }).folder).toBe(at('shop'));
});

test('a --folder that is no folder is refused', () => {
  const { at, find } = newPerson();
  expect(() => find('shop', { folder: at('gone') })).toThrow('is not a folder');
});

test.each<[string, (home: string, workspace: string) => unknown]>([
  ['settings', (home, workspace) => saveSetting(home, ['workspaces', workspace, 'network'], 'loopback')],
  ['grants', (home, workspace) => writeGrants(home, [{ workspace, browser: 'mine', power: 'click', origin: 'x' }])],
  ['kept sign-ins', (home, workspace) => putFile(join(home, 'sign-ins', idOf('w', workspace), 'cookies'), '')],
])('a subfolder with %s of its own stays a workspace', (_, save) => {
  const { at, home, find } = newPerson();
  save(home, at('shop/web'));
  expect([find('shop/web').folder, find('shop/web/src').folder]).toEqual([at('shop/web'), at('shop/web')]);
});

test('the home folder and the root are shared only once the person keeps sign-ins there', () => {
  const { at, home, find } = newPerson();
  saveSetting(home, ['workspaces', at('.'), 'denyHosts'], ['example.com']);
  expect([find('.').isShared, find('.', { start: '/' }).isShared]).toEqual([false, false]);
  saveSetting(home, ['workspaces', at('.'), 'keepSignedIn'], true);
  expect(find('.').isShared).toBe(true);
});

test('two spellings of one folder, as c: and C: on Windows, are one workspace', () => {
  const { at, find } = newPerson();
  mkdirSync(at('SHOP'), { recursive: true });
  // Only the system's own realpath knows which spelling is on the disk.
  const native = vi.spyOn(realpathSync, 'native').mockImplementation((path) => String(path).replace(/SHOP$/, 'shop'));
  onTestFinished(() => native.mockRestore());
  expect(find('notes', { folder: at('SHOP') }).workspace).toBe(at('shop'));
});
