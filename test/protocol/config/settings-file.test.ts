import { expect, test } from 'vitest';
import { loadSettings, settingsPath } from '../../../protocol/config/settings-file.ts';
import version1 from '../../fixtures/settings-v1.json' with { type: 'json' };
import { putFile, scratchFolder } from '../../support/files.ts';

function homeWith(content: string | Buffer): string {
  const home = scratchFolder();
  putFile(settingsPath(home), content);
  return home;
}

test('an empty object gives the defaults, as no file does', () => {
  expect(loadSettings(homeWith('{}'), {})).toEqual(loadSettings(scratchFolder(), {}));
});

test.each(['utf8', 'utf16le'] as const)('%s with a BOM, CRLF, comments and a trailing comma is read', (encoding) => {
  const text = '\uFEFF{\r\n  // mine\r\n  "version": 1, /* too */\r\n  "pickMs": 5,\r\n}\r\n';
  expect(loadSettings(homeWith(Buffer.from(text, encoding)), {}).pickMs).toBe(5);
});

test('a file of version 1 opens with every value', () => {
  const { version: _, workspaces, ...shared } = version1;
  expect(loadSettings(homeWith(JSON.stringify(version1)), {}, 'shop')).toMatchObject({ ...shared, ...workspaces.shop });
});

test('a variable wins over the workspace, which wins over the rest of the file', () => {
  const home = homeWith('{"isolation": "vm", "pickMs": 5, "workspaces": {"shop": {"isolation": "sandbox"}}}');
  expect(loadSettings(home, {}).isolation).toBe('vm');
  expect(loadSettings(home, {}, 'constructor').isolation).toBe('vm');
  expect(loadSettings(home, { PORTHOLE_ISOLATION: '' }, 'shop')).toMatchObject({ isolation: 'sandbox', pickMs: 5 });
  expect(loadSettings(home, { PORTHOLE_ISOLATION: 'process', PORTHOLE_PICK_MS: ' 7 ' }, 'shop')).toMatchObject({
    isolation: 'process',
    pickMs: 7,
  });
});

test.each([
  ['"isolaton": "vm"', '"isolaton" is not a setting. Did you mean "isolation"?'],
  ['"search_url": ""', 'Did you mean "searchUrl"?'],
  ['"workspace": {}', 'Did you mean "workspaces"?'],
  ['"isolation": "sandbx"', 'Give one of auto, vm, sandbox, process. Did you mean "sandbox"?'],
  ['"pickMs": 0', 'pickMs cannot be 0. Give a whole number of milliseconds'],
  ['"pickMs": "10s"', 'pickMs cannot be "10s". Give a whole number of milliseconds'],
  ['"searchUrl": "example.test"', 'Give an http or https URL with %s'],
  ['"chromium": ""', 'Give the path of a program.'],
  ['"pickMs": 1, "pickMs": 2', '"pickMs" is there twice'],
  ['"workspaces": []', 'workspaces must be an object'],
  ['"workspaces": {"a": {"netwrk": "open"}}', 'Did you mean "network"?'],
  ['"workspaces": {"a": {"pickMs": 1}}', 'pickMs cannot differ between workspaces'],
  ['"unheardOf": 1, "version": 2', 'a newer Porthole wrote this file'],
  ['"version": "1"', 'Set it to 1.'],
  ['"pickMs" 1', 'this is not JSON (colon expected)'],
])('%s is an error that names the file and line', (member, message) => {
  const home = homeWith(`{\n${member}\n}`);
  const load = () => loadSettings(home, {});
  expect(load).toThrow(expect.objectContaining({ code: 'INVALID_ARGUMENT' }));
  expect(load).toThrow(`${settingsPath(home)}, line 2: `);
  expect(load).toThrow(message);
});

test.each([
  ['PORTHOLE_NETWORK', 'loopbak', /^PORTHOLE_NETWORK: network cannot be "loopbak".*Did you mean "loopback"/],
  ['PORTHOLE_SUSPEND_MS', '1e99', /^PORTHOLE_SUSPEND_MS: suspendMs cannot be "1e99"/],
  ['PORTHOLE_NETWROK', 'loopback', /^PORTHOLE_NETWROK: .*Did you mean PORTHOLE_NETWORK/],
])('%s=%s is an error that names the variable', (name, value, message) => {
  expect(() => loadSettings(scratchFolder(), { [name]: value })).toThrow(message);
});

test('variables that are no settings are left alone', () => {
  const env = { PORTHOLE_HOME: 'a', PORTHOLE_NATS_URL: 'b', PORTHOLE_NATS_MIRROR: 'c', PORTHOLE_NATS_CREDS: 'd' };
  expect(loadSettings(scratchFolder(), env).isolation).toBe('auto');
});
