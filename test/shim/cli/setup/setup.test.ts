import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lastingNode, ownScript } from '../../../../protocol/config/own-command.ts';
import { newUser } from '../../../support/command.ts';
import { putFile, putProgram } from '../../../support/files.ts';

test('stdout holds only the configuration, and no file is touched', () => {
  const { porthole, home } = newUser();
  const { stdout, stderr } = porthole(['setup', 'claude']);
  expect(JSON.parse(stdout).mcpServers.porthole).toMatchObject({
    command: lastingNode(),
    args: [ownScript(), 'mcp'],
  });
  expect(stderr).toContain('add --write');
  expect(readdirSync(home)).toEqual([]);
});

test('the entry names the folders that XDG variables led to, since clients drop those', { tags: 'linux' }, () => {
  const { porthole, home } = newUser();
  const { stdout } = porthole(['setup', 'cursor'], {
    PORTHOLE_HOME: '',
    PORTHOLE_CACHE: '',
    XDG_DATA_HOME: join(home, 'data'),
    XDG_CACHE_HOME: join(home, 'cache'),
  });
  expect(JSON.parse(stdout).mcpServers.porthole.env).toEqual({
    PORTHOLE_HOME: join(home, 'data', 'porthole'),
    PORTHOLE_CACHE: join(home, 'cache', 'porthole'),
  });
});

test('only variables that the client may drop are warned of', () => {
  const { porthole } = newUser();
  expect(porthole(['setup', 'codex']).stderr).toContain('may not pass on PORTHOLE_NETWORK, PORTHOLE_OPEN_WINDOW from');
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

test('with no name, the installed clients are listed, set up, and removed again', { tags: 'posix' }, () => {
  const { porthole, home } = newUser();
  const env = { PATH: join(home, 'bin') };
  expect(porthole(['setup'], env)).toMatchObject({ status: 1, stderr: expect.stringContaining('No client was found') });

  putProgram(join(home, 'bin/gemini'));
  const theirs = '# mine\nmodel = "x"\n';
  const codex = putFile(join(home, '.codex/config.toml'), theirs);
  const broken = putFile(join(home, '.claude.json'), '{');
  expect(porthole(['setup'], env).stdout.match(/^\S+/gm)).toEqual(['claude', 'codex', 'gemini']);
  expect(readFileSync(codex, 'utf8')).toBe(theirs);

  const written = porthole(['setup', '--write', '--tools', 'all'], env);
  expect(written).toMatchObject({ status: 1, stderr: expect.stringContaining(`${broken} was left as it is`) });
  for (const path of [codex, join(home, '.gemini/settings.json')])
    expect(readFileSync(path, 'utf8')).toMatch(/"mcp",\s+"--tools",\s+"all"/);

  porthole(['setup', '--remove', '--write'], env);
  expect(readFileSync(codex, 'utf8')).toBe(theirs);
  expect(readFileSync(join(home, '.gemini/settings.json'), 'utf8')).not.toContain('porthole');
});

test("a project's entry has no path of this machine, where none is needed", { tags: 'posix' }, () => {
  const { porthole, home } = newUser();
  for (const folder of ['bin', 'shop']) mkdirSync(join(home, folder));
  symlinkSync(ownScript(), join(home, 'bin/porthole'));
  const args = ['setup', 'cursor', '--project', '--folder', 'shop'];
  const { stderr } = porthole([...args, '--write'], { PATH: join(home, 'bin'), PORTHOLE_HOME: '', PORTHOLE_CACHE: '' });
  expect(JSON.parse(readFileSync(join(home, 'shop/.cursor/mcp.json'), 'utf8')).mcpServers).toEqual({
    porthole: { type: 'stdio', command: 'porthole', args: ['mcp', '--folder', '${workspaceFolder}'] },
  });
  expect(stderr).not.toContain('version control');
  expect(porthole(args).stderr).toContain('keep it out of version control');
});

test.each([
  ['claude --project', 'is no project'],
  ['windsurf --project', '--folder PATH'],
  ['claude --tools nope', '--tools cannot be'],
  ['claude --folder nowhere', 'is not a folder'],
  ['codex --name a.b', '--name takes only'],
  ['skill --browser mine', 'takes no --browser'],
])('setup %s is refused, and writes nothing', (words, reason) => {
  const { porthole, home } = newUser();
  const refusal = porthole(['setup', ...words.split(' '), '--write']);
  expect(refusal).toMatchObject({ status: 1, stderr: expect.stringContaining(reason) });
  expect(readdirSync(home)).toEqual([]);
});

test("the entry takes Node's link on PATH, unless that lasts only for one shell", { tags: 'posix' }, () => {
  const { home } = newUser();
  const [passing, lasting] = ['fnm_multishells/1/bin', 'brew/bin'].map((folder) => {
    mkdirSync(join(home, folder), { recursive: true });
    symlinkSync(process.execPath, join(home, folder, 'node'));
    return join(home, folder);
  });
  putProgram(join(home, 'other/node'));
  expect(lastingNode({ PATH: `${passing}:${home}/other:${lasting}` })).toBe(join(lasting, 'node'));
  expect(lastingNode({ PATH: passing })).toBe(process.execPath);
});

test("the skill goes where the clients look, and the person's edits of it are kept", () => {
  const { porthole, home } = newUser();
  putFile(join(home, '.claude.json'), '{}');
  const paths = ['.agents', '.claude'].map((folder) => join(home, folder, 'skills/porthole/SKILL.md'));
  putFile(paths[1], 'mine');
  porthole(['setup', 'skill', '--write']);
  for (const path of paths) expect(readFileSync(path, 'utf8')).toMatch(/^---\r?\nname: porthole\r?\ndescription: /);
  porthole(['setup', 'skill', '--remove']);
  expect(paths.filter(existsSync)).toEqual([]);
  expect(readFileSync(`${paths[1]}.old`, 'utf8')).toBe('mine');
});

test('a command that is replaced is named, as it may be a script of the same name', () => {
  const { porthole, home } = newUser();
  putFile(join(home, '.claude.json'), '{"mcpServers": {"porthole": {"command": "/own/porthole", "args": ["mcp"]}}}');
  expect(porthole(['setup', 'claude', '--write']).stderr).toContain('in place of /own/porthole');
});
