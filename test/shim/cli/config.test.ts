import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SETTING_KEYS } from '../../../protocol/setting-values.ts';
import { loadSettings, settingsPath } from '../../../protocol/config/settings-file.ts';
import { newUser } from '../../support/command.ts';
import { putFile } from '../../support/files.ts';

test('a value is saved privately with the format version, and read back alone', { tags: 'posix' }, () => {
  const { porthole, portholeHome } = newUser();
  const path = settingsPath(portholeHome);
  expect(porthole(['config', 'set', 'pickMs', '5000', '--yes']).stderr).toMatch(/until you run: .* stop/);
  expect(JSON.parse(readFileSync(path, 'utf8'))).toEqual({ version: 1, pickMs: 5000 });
  expect([portholeHome, path].map((each) => statSync(each).mode & 0o777)).toEqual([0o700, 0o600]);
  expect(porthole(['config', 'get', 'pickMs']).stdout).toBe('5000\n');
  const all = porthole(['config', 'get']).stdout;
  expect(all).toMatch(/^isolation +auto\n.*^pickMs +5000$/ms);
  expect(all.match(/^\S+/gm)).toEqual(SETTING_KEYS);
});

test('a wrong value in the file can be fixed or removed, and the comments stay', () => {
  const { porthole, portholeHome } = newUser();
  const path = putFile(settingsPath(portholeHome), '{\n  "version": 1, // format\n  "isolation": "box"\n}');
  porthole(['config', 'set', 'isolation', 'sandbox']);
  expect(readFileSync(path, 'utf8')).toBe('{\n  "version": 1, // format\n  "isolation": "sandbox"\n}');
  porthole(['config', 'unset', 'isolation']);
  expect(readFileSync(path, 'utf8')).toBe('{\n  "version": 1 // format\n}');
});

test("a workspace has its own value, and this folder's is the one in force here", () => {
  const { porthole, portholeHome, home } = newUser();
  porthole(['config', 'set', 'isolation', 'vm', '--workspace', 'shop']);
  porthole(['config', 'set', 'isolation', 'process', '--workspace']);
  const isolationOf = (workspace?: string) => loadSettings(portholeHome, {}, workspace).isolation;
  expect([isolationOf(), isolationOf('shop'), isolationOf(home)]).toEqual(['auto', 'vm', 'process']);
  expect(porthole(['config', 'get', 'isolation']).stdout).toBe('process\n');
});

test('a variable that hides the saved value is pointed out', () => {
  expect(newUser().porthole(['config', 'set', 'network', 'open']).stderr).toContain(
    'PORTHOLE_NETWORK sets network too',
  );
});

test("a program's relative path is saved whole", () => {
  const { porthole, portholeHome, home } = newUser();
  porthole(['config', 'set', 'chromium', './out/chrome']);
  expect(loadSettings(portholeHome, {}).chromium).toBe(join(home, 'out/chrome'));
});

test.each([
  ['get isolaton', 'Did you mean "isolation"?'],
  ['set network loopbak', 'Did you mean "loopback"?'],
  ['set pickMs 5 --workspace shop', 'cannot differ between workspaces'],
])('config %s fails and saves nothing', (args, message) => {
  const { porthole, portholeHome } = newUser();
  expect(porthole(['config', ...args.split(' ')])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(message),
  });
  expect(existsSync(portholeHome)).toBe(false);
});

test.each(['{"pickMs": ', '{"version": 2}'])('the file %s is not written to', (text) => {
  const { porthole, portholeHome } = newUser();
  const path = putFile(settingsPath(portholeHome), text);
  expect(porthole(['config', 'set', 'pickMs', '5']).stderr).toContain(`INVALID_ARGUMENT: ${path}, line 1`);
  expect(readFileSync(path, 'utf8')).toBe(text);
});
