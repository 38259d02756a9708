import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ownScript } from '../../../../protocol/config/own-command.ts';
import { CLIENTS } from '../../../../shim/cli/setup/clients.ts';
import { newUser } from '../../../support/command.ts';
import { putFile, scratchFolder } from '../../../support/files.ts';

test('stdout holds only the configuration, and no file is touched', () => {
  const { porthole, home } = newUser();
  const { stdout, stderr } = porthole(['setup', 'claude']);
  expect(JSON.parse(stdout).mcpServers.porthole).toMatchObject({
    command: process.execPath,
    args: [ownScript(), 'mcp'],
  });
  expect(stderr).toContain('setup claude --write');
  expect(readdirSync(home)).toEqual([]);
});

test('the entry names the home that XDG_DATA_HOME led to, since clients drop that variable', () => {
  const { porthole, home } = newUser();
  const { stdout } = porthole(['setup', 'cursor'], { PORTHOLE_HOME: '', XDG_DATA_HOME: join(home, 'data') });
  expect(JSON.parse(stdout).mcpServers.porthole.env).toEqual({ PORTHOLE_HOME: join(home, 'data', 'porthole') });
});

test('only variables that the client may drop are warned of', () => {
  const { porthole } = newUser();
  expect(porthole(['setup', 'codex']).stderr).toContain(
    'may not pass on PORTHOLE_CACHE, PORTHOLE_NETWORK, PORTHOLE_OPEN_WINDOW from',
  );
  expect(porthole(['setup', 'claude']).stderr).not.toContain('may not pass on');
});

test("Codex is told to pass on the desktop's variables, beside those that the person listed", () => {
  const { porthole, home } = newUser();
  const path = putFile(join(home, '.codex/config.toml'), '[mcp_servers.porthole]\nenv_vars = ["MINE"]\n');
  porthole(['setup', 'codex', '--write']);
  expect(readFileSync(path, 'utf8')).toMatch(/env_vars = \[ ?"MINE", "DISPLAY", .*"WAYLAND_DISPLAY"/);
  expect(porthole(['setup', 'codex', '--write']).stderr).toContain('is up to date');
});

test("--write adds the entry once, among the person's own", () => {
  const { porthole, home } = newUser();
  const theirs = "// mine\r\n{\r\n  mcp: {\r\n    servers: {\r\n      docs: { command: 'x' }, // why\r\n";
  const path = putFile(join(home, '.openclaw/openclaw.json'), `${theirs}    },\r\n  },\r\n}\r\n`);
  expect(porthole(['setup', 'openclaw', '--write'])).toMatchObject({ status: 0, stdout: '' });
  const merged = readFileSync(path, 'utf8');
  expect(merged).toContain(`${theirs}      "porthole": {\r\n`);
  expect(merged).not.toMatch(/[^\r]\n/);
  expect(porthole(['setup', 'openclaw', '--write']).stderr).toContain('is up to date');
  expect(readFileSync(path, 'utf8')).toBe(merged);
});

test('--write leaves a file that does not parse as it is', () => {
  const { porthole, home } = newUser();
  const path = putFile(join(home, '.cursor/mcp.json'), '{"mcpServers": {');
  const { status, stderr } = porthole(['setup', 'cursor', '--write']);
  expect(status).toBe(1);
  expect(stderr).toContain(`INVALID_ARGUMENT: ${path} was left as it is`);
  expect(readFileSync(path, 'utf8')).toBe('{"mcpServers": {');
});

test('an unknown client is answered with the known ones', () => {
  expect(newUser().porthole(['setup', 'emacs'])).toMatchObject({ status: 1, stderr: expect.stringContaining('codex') });
});

test.each([
  ['claude', { CLAUDE_CONFIG_DIR: '/own' }, '/own/.claude.json'],
  ['codex', { CODEX_HOME: '/own' }, '/own/config.toml'],
  ['codex', { CODEX_HOME: '' }, '/home/.codex/config.toml'],
  ['opencode', { XDG_CONFIG_HOME: '/own' }, '/own/opencode/opencode.json'],
  ['openclaw', { OPENCLAW_STATE_DIR: '/own' }, '/own/openclaw.json'],
  ['lmstudio', {}, '/home/.lmstudio/mcp.json'],
] as const)('%s with %j keeps its servers in %s', (name, env, path) => {
  expect(CLIENTS[name].file(env, '/home')).toBe(path);
});

test("OpenCode's .jsonc file is used where there is one", () => {
  const home = scratchFolder();
  const path = putFile(join(home, '.config/opencode/opencode.jsonc'), '{}');
  expect(CLIENTS.opencode.file({}, home)).toBe(path);
});
