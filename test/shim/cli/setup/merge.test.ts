import { expect, test } from 'vitest';
import { DESKTOP_VARIABLES } from '../../../../protocol/client/desktop.ts';
import { CLIENT_NAMES } from '../../../../shim/cli/setup/client-names.ts';
import { CLIENTS } from '../../../../shim/cli/setup/clients.ts';
import { withoutPorthole, withPorthole } from '../../../../shim/cli/setup/merge.ts';

const env = { PORTHOLE_HOME: '/data' };
const entry = {
  name: 'porthole',
  start: ['/bin/node', '/p/porthole.js'],
  options: {},
  variables: env,
  namedVariables: {},
};
const start = { command: '/bin/node', args: ['/p/porthole.js', 'mcp'], env };

const EXPECTED = {
  claude: { mcpServers: { porthole: { type: 'stdio', ...start, timeout: 720_000 } } },
  codex: {
    mcp_servers: {
      porthole: {
        ...start,
        env_vars: DESKTOP_VARIABLES,
        startup_timeout_sec: 60,
        tool_timeout_sec: 720,
        required: true,
      },
    },
  },
  cursor: { mcpServers: { porthole: { type: 'stdio', ...start } } },
  gemini: { mcpServers: { porthole: { ...start, timeout: 720_000 } } },
  vscode: { servers: { porthole: { type: 'stdio', ...start } } },
  windsurf: { mcpServers: { porthole: start } },
  'claude-desktop': { mcpServers: { porthole: start } },
  opencode: {
    mcp: { porthole: { type: 'local', command: [start.command, ...start.args], environment: env, timeout: 720_000 } },
  },
  openclaw: { mcp: { servers: { porthole: { ...start, connectionTimeoutMs: 60_000, requestTimeoutMs: 720_000 } } } },
  lmstudio: { mcpServers: { porthole: { ...start, timeout: 720_000 } } },
};

test.each(CLIENT_NAMES)('%s gets its own form, and a second merge changes nothing', (name) => {
  const { text } = withPorthole('', CLIENTS[name], entry);
  expect(CLIENTS[name].format.parse(text)).toEqual(EXPECTED[name]);
  expect(withPorthole(text, CLIENTS[name], entry).text).toBe(text);
});

test("an old entry gets the new paths, and keeps the person's options, variables and longer timeout", () => {
  const codex = (command: string, args: string, startSeconds: number) => `[mcp_servers.porthole]
command = "${command}" # mine
args = [${args}, "--workspace", "shop"]
startup_timeout_sec = ${startSeconds}
tool_timeout_sec = 900
required = false
env = { PORTHOLE_ISOLATION = "sandbox", PORTHOLE_HOME = "/theirs" }
env_vars = ${JSON.stringify(DESKTOP_VARIABLES)}
`;
  expect(withPorthole(codex('porthole', '"mcp"', 10), CLIENTS.codex, entry).text).toBe(
    codex('/bin/node', '"/p/porthole.js", "mcp"', 60),
  );
});

test.each([
  '[mcp_servers.porthole]\nenv = { A = "1" }\n',
  '[mcp_servers.porthole]\n\n[mcp_servers.porthole.env]\nA = "1"\nPORTHOLE_HOME = "/old"\n',
])("a home that the person named joins the entry's variables in %j", (text) => {
  const merged = withPorthole(text, CLIENTS.codex, { ...entry, namedVariables: env }).text;
  expect(CLIENTS.codex.format.parse(merged)).toMatchObject({ mcp_servers: { porthole: { env: { A: '1', ...env } } } });
});

test.each([
  ['cursor', '{"mcpServers": []}', 'mcpServers should hold named entries'],
  ['cursor', '[]', 'does not hold an object'],
  ['cursor', '{"mcpServers": {"porthole": {"url": "http://localhost"}}}', 'another server'],
  ['windsurf', '{"mcpServers": {"porthole": {"serverUrl": "http://localhost"}}}', 'another server'],
  ['codex', 'mcp_servers = 1', 'mcp_servers should hold named entries'],
  ['codex', '\n[broken', '(2:'],
] as const)('for %s, %j is refused', (name, text, reason) => {
  expect(() => withPorthole(text, CLIENTS[name], entry)).toThrow(reason);
  expect(() => withoutPorthole(text, CLIENTS[name], 'porthole')).toThrow(reason);
});

function mergedCommand(saved: string, options = {}) {
  const before = JSON.stringify({ mcp: { porthole: { command: saved.split(' ') } } });
  const { text, wrapper } = withPorthole(before, CLIENTS.opencode, { ...entry, options });
  return [JSON.parse(text).mcp.porthole.command.join(' '), wrapper];
}

test.each([
  [
    'C:\\node.exe C:\\old\\porthole.js mcp --tools=web --session s',
    '/bin/node /p/porthole.js mcp --tools all --session s',
  ],
  ['porthole mcp --workspace mcp', '/bin/node /p/porthole.js mcp --workspace mcp --tools all'],
  ['env A=1 porthole mcp --tools web', 'env A=1 porthole mcp --tools all', 'env'],
  ['docker exec -i mcp porthole mcp', 'docker exec -i mcp porthole mcp --tools all', 'docker'],
  ['node --use-system-ca /old/porthole.js mcp', 'node --use-system-ca /old/porthole.js mcp --tools all', 'node'],
  ['/bin/porthole-in-jail mcp', '/bin/porthole-in-jail mcp --tools all', '/bin/porthole-in-jail'],
])('with --tools all, %s becomes %s', (saved, merged, wrapper = undefined) => {
  expect(mergedCommand(saved, { '--tools': 'all' })).toEqual([merged, wrapper]);
});

test('a script that hides the server is kept, and takes no options', () => {
  expect(mergedCommand('sh browser.sh')).toEqual(['sh browser.sh', 'sh']);
  expect(() => mergedCommand('sh browser.sh', { '--tools': 'all' })).toThrow('to add --tools to');
});

test.each([
  ['vscode', '{\r\n\t// mine\r\n\t"servers": {\r\n\t\t"docs": {} // why\r\n\t},\r\n\t"inputs": [],\r\n}\r\n'],
  ['codex', '# mine\r\n[mcp_servers.docs]\r\ncommand = "x" # why\r\n'],
] as const)("removing the entry gives back %s's file %j", (name, text) => {
  expect(withoutPorthole(withPorthole(text, CLIENTS[name], entry).text, CLIENTS[name]).text).toBe(text);
});

test('with no name, every entry that would break without Porthole is removed', () => {
  const mcpServers = {
    mine: start,
    far: { command: 'ssh', args: ['box', 'porthole', 'mcp'] },
    docs: { command: 'node', args: ['docs.js', 'mcp'] },
    porthole: { command: 'browser.sh' },
  };
  const text = JSON.stringify({ mcpServers });
  expect(withoutPorthole(text, CLIENTS.claude, 'far').removed).toEqual(['far']);
  expect(Object.keys(JSON.parse(withoutPorthole(text, CLIENTS.claude).text).mcpServers)).toEqual(['far', 'docs']);
});
