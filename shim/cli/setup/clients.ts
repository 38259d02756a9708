import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../../../protocol/config/home.ts';
import type { Format, Value } from '../../../protocol/config/file-format.ts';
import { json5, jsonc } from '../../../protocol/config/json-format.ts';
import { toml } from './toml-format.ts';
import type { ClientName } from './client-names.ts';

/** Long enough for a slow browser start and then a full 60 s of `browser_pick_element`. */
const TOOL_TIMEOUT_MS = 180_000;
const START_TIMEOUT_MS = 60_000;

export interface Client {
  title: string;
  format: Format;
  /** The person's own file, which applies to all of their projects. */
  file(env: Environment, home: string): string;
  /** Where the servers are listed in that file. */
  servers: string[];
  /** The keys that say how to start a server. */
  launch(command: string, args: string[]): Record<string, Value>;
  /** The key of the entry's environment variables, if it is not `env`. */
  envKey?: string;
  /** Whether the client is known to pass the shell's variables on to a server. */
  inheritsEnv?: boolean;
  /** The key that lists the variables which the client is to pass on, if it has one. */
  passedEnvKey?: string;
  timeouts: Record<string, number>;
}

const plain = (command: string, args: string[]) => ({ command, args });
const typed = (command: string, args: string[]) => ({ type: 'stdio', command, args });

export const CLIENTS: Record<ClientName, Client> = {
  claude: {
    title: 'Claude Code',
    format: jsonc,
    file: (env, home) => join(env.CLAUDE_CONFIG_DIR || home, '.claude.json'),
    servers: ['mcpServers'],
    launch: typed,
    inheritsEnv: true,
    timeouts: { timeout: TOOL_TIMEOUT_MS },
  },
  codex: {
    title: 'Codex',
    format: toml,
    file: (env, home) => join(env.CODEX_HOME || join(home, '.codex'), 'config.toml'),
    servers: ['mcp_servers'],
    launch: plain,
    passedEnvKey: 'env_vars',
    timeouts: { startup_timeout_sec: START_TIMEOUT_MS / 1000, tool_timeout_sec: TOOL_TIMEOUT_MS / 1000 },
  },
  cursor: {
    title: 'Cursor',
    format: jsonc,
    file: (_env, home) => join(home, '.cursor', 'mcp.json'),
    servers: ['mcpServers'],
    launch: typed,
    timeouts: {},
  },
  opencode: {
    title: 'OpenCode',
    format: jsonc,
    file(env, home) {
      const json = join(env.XDG_CONFIG_HOME || join(home, '.config'), 'opencode', 'opencode.json');
      return env.OPENCODE_CONFIG || (existsSync(`${json}c`) ? `${json}c` : json);
    },
    servers: ['mcp'],
    launch: (command, args) => ({ type: 'local', command: [command, ...args] }),
    envKey: 'environment',
    inheritsEnv: true,
    timeouts: { timeout: TOOL_TIMEOUT_MS },
  },
  openclaw: {
    title: 'OpenClaw',
    format: json5,
    file(env, home) {
      const state = env.OPENCLAW_STATE_DIR || join(env.OPENCLAW_HOME || home, '.openclaw');
      return env.OPENCLAW_CONFIG_PATH || join(state, 'openclaw.json');
    },
    servers: ['mcp', 'servers'],
    launch: plain,
    timeouts: { connectionTimeoutMs: START_TIMEOUT_MS, requestTimeoutMs: TOOL_TIMEOUT_MS },
  },
  lmstudio: {
    title: 'LM Studio',
    format: jsonc,
    file: (_env, home) => join(home, '.lmstudio', 'mcp.json'),
    servers: ['mcpServers'],
    launch: plain,
    timeouts: { timeout: TOOL_TIMEOUT_MS },
  },
};
