import { expect, test } from 'vitest';
import { DESKTOP_VARIABLES } from '../../../../protocol/client/desktop.ts';
import { CLIENT_NAMES } from '../../../../shim/cli/setup/client-names.ts';
import { CLIENTS } from '../../../../shim/cli/setup/clients.ts';
import { withPorthole } from '../../../../shim/cli/setup/merge.ts';

const launcher = { node: '/bin/node', script: '/p/porthole.js', home: '/data' };
const env = { PORTHOLE_HOME: '/data' };
const start = { command: '/bin/node', args: ['/p/porthole.js', 'mcp'], env };

const EXPECTED = {
  claude: { mcpServers: { porthole: { type: 'stdio', ...start, timeout: 180_000 } } },
  codex: {
    mcp_servers: {
      porthole: { ...start, env_vars: DESKTOP_VARIABLES, startup_timeout_sec: 60, tool_timeout_sec: 180 },
    },
  },
  cursor: { mcpServers: { porthole: { type: 'stdio', ...start } } },
  opencode: {
    mcp: { porthole: { type: 'local', command: [start.command, ...start.args], environment: env, timeout: 180_000 } },
  },
  openclaw: { mcp: { servers: { porthole: { ...start, connectionTimeoutMs: 60_000, requestTimeoutMs: 180_000 } } } },
  lmstudio: { mcpServers: { porthole: { ...start, timeout: 180_000 } } },
};

test.each(CLIENT_NAMES)('%s gets its own form, and a second merge changes nothing', (name) => {
  const text = withPorthole('', CLIENTS[name], launcher);
  expect(CLIENTS[name].format.parse(text)).toEqual(EXPECTED[name]);
  expect(withPorthole(text, CLIENTS[name], launcher)).toBe(text);
});

test("an old entry gets the new paths, and keeps the person's options, variables and longer timeout", () => {
  const codex = (command: string, args: string, startSeconds: number) => `[mcp_servers.porthole]
command = "${command}" # mine
args = [${args}, "--workspace", "shop"]
startup_timeout_sec = ${startSeconds}
tool_timeout_sec = 900
env = { PORTHOLE_ISOLATION = "sandbox", PORTHOLE_HOME = "/theirs" }
env_vars = ${JSON.stringify(DESKTOP_VARIABLES)}
`;
  expect(withPorthole(codex('porthole', '"mcp"', 10), CLIENTS.codex, launcher)).toBe(
    codex('/bin/node', '"/p/porthole.js", "mcp"', 60),
  );
});

test.each([
  '[mcp_servers.porthole]\nenv = { A = "1" }\n',
  '[mcp_servers.porthole]\n\n[mcp_servers.porthole.env]\nA = "1"\nPORTHOLE_HOME = "/old"\n',
])("a home that the person named joins the entry's variables in %j", (text) => {
  const merged = withPorthole(text, CLIENTS.codex, { ...launcher, isHomeNamed: true });
  expect(CLIENTS.codex.format.parse(merged)).toMatchObject({ mcp_servers: { porthole: { env: { A: '1', ...env } } } });
});

test.each([
  ['cursor', '{"mcpServers": []}', 'mcpServers should hold named entries'],
  ['cursor', '[]', 'does not hold an object'],
  ['cursor', '{"mcpServers": {"porthole": {"url": "http://localhost"}}}', 'another server'],
  ['codex', 'mcp_servers = 1', 'mcp_servers should hold named entries'],
  ['codex', '\n[broken', '(2:'],
] as const)('for %s, %j is refused', (name, text, reason) => {
  expect(() => withPorthole(text, CLIENTS[name], launcher)).toThrow(reason);
});
