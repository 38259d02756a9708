import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Format, Value } from '../../../protocol/config/file-format.ts';
import { json5, jsonc } from '../../../protocol/config/json-format.ts';
import { findOnPath } from '../../../protocol/config/search-path.ts';
import { MAX_TIMEOUT_MS } from '../../../protocol/tools/definition.ts';
import {
  appData,
  claudeDesktopFolder,
  lmStudioFolder,
  openCodeFile,
  windsurfFolder,
  xdgConfig,
  type Account,
} from './client-files.ts';
import type { ClientName } from './client-names.ts';
import { toml } from './toml-format.ts';

/** The longest wait that a tool takes, after a slow browser start. */
const TOOL_TIMEOUT_MS = MAX_TIMEOUT_MS + 120_000;
const START_TIMEOUT_MS = 60_000;

export interface Client {
  title: string;
  /** Its command, if it runs in a terminal. */
  program?: string;
  format: Format;
  /** The person's own file, which applies to all of their projects. */
  file(account: Account): string;
  /** A project's own file, if the client reads one. */
  projectFile?: (project: string) => string;
  /** What stands for the project's folder in that file, if the client does not start its servers there. */
  projectVariable?: string;
  /** Where the servers are listed in either file. */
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
  /** Keys that an entry gets unless the person has set them. */
  defaults?: Record<string, Value>;
  /** What the person needs to know of the entry that they get. */
  notes?: string[];
  /** Likewise, of a project's entry. */
  projectNote?: string;
}

const plain = (command: string, args: string[]) => ({ command, args });
const typed = (command: string, args: string[]) => ({ type: 'stdio', command, args });

export const CLIENTS: Record<ClientName, Client> = {
  claude: {
    title: 'Claude Code',
    program: 'claude',
    format: jsonc,
    file: ({ env, home }) => join(env.CLAUDE_CONFIG_DIR || home, '.claude.json'),
    projectFile: (project) => join(project, '.mcp.json'),
    servers: ['mcpServers'],
    launch: typed,
    inheritsEnv: true,
    timeouts: { timeout: TOOL_TIMEOUT_MS },
  },
  codex: {
    title: 'Codex',
    program: 'codex',
    format: toml,
    file: ({ env, home }) => join(env.CODEX_HOME || join(home, '.codex'), 'config.toml'),
    projectFile: (project) => join(project, '.codex', 'config.toml'),
    servers: ['mcp_servers'],
    launch: plain,
    passedEnvKey: 'env_vars',
    timeouts: { startup_timeout_sec: START_TIMEOUT_MS / 1000, tool_timeout_sec: TOOL_TIMEOUT_MS / 1000 },
    // Codex waits only a second for any other server, and then begins the turn without its tools.
    defaults: { required: true },
    notes: [
      'Codex asks before each action, and "codex exec" refuses them. To allow them all, add to the entry: default_tools_approval_mode = "approve"',
      'With required = true, Codex waits for Porthole and does not start without it, so remove the entry before you uninstall.',
    ],
    projectNote: "Codex reads a project's file only once you have trusted that project.",
  },
  gemini: {
    title: 'Gemini CLI',
    program: 'gemini',
    format: jsonc,
    file: ({ env, home }) => join(env.GEMINI_CLI_HOME || home, '.gemini', 'settings.json'),
    projectFile: (project) => join(project, '.gemini', 'settings.json'),
    servers: ['mcpServers'],
    launch: plain,
    inheritsEnv: true,
    timeouts: { timeout: TOOL_TIMEOUT_MS },
    projectNote: "Gemini CLI reads a project's file only when it starts in that folder, and you have trusted it.",
  },
  opencode: {
    title: 'OpenCode',
    program: 'opencode',
    format: jsonc,
    file: (account) => account.env.OPENCODE_CONFIG || openCodeFile(join(xdgConfig(account), 'opencode')),
    projectFile: openCodeFile,
    servers: ['mcp'],
    launch: (command, args) => ({ type: 'local', command: [command, ...args] }),
    envKey: 'environment',
    inheritsEnv: true,
    timeouts: { timeout: TOOL_TIMEOUT_MS },
  },
  cursor: {
    title: 'Cursor',
    format: jsonc,
    file: ({ home }) => join(home, '.cursor', 'mcp.json'),
    projectFile: (project) => join(project, '.cursor', 'mcp.json'),
    projectVariable: '${workspaceFolder}',
    servers: ['mcpServers'],
    launch: typed,
    timeouts: {},
  },
  vscode: {
    title: 'VS Code',
    format: jsonc,
    file: (account) => join(appData(account), 'Code', 'User', 'mcp.json'),
    projectFile: (project) => join(project, '.vscode', 'mcp.json'),
    servers: ['servers'],
    launch: typed,
    timeouts: {},
  },
  windsurf: {
    title: 'Windsurf',
    format: jsonc,
    file: (account) => join(windsurfFolder(account), 'mcp_config.json'),
    servers: ['mcpServers'],
    launch: plain,
    timeouts: {},
  },
  'claude-desktop': {
    title: 'Claude Desktop',
    format: jsonc,
    file: (account) => join(claudeDesktopFolder(account), 'claude_desktop_config.json'),
    servers: ['mcpServers'],
    launch: plain,
    timeouts: {},
  },
  openclaw: {
    title: 'OpenClaw',
    program: 'openclaw',
    format: json5,
    file({ env, home }) {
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
    file: (account) => join(lmStudioFolder(account), 'mcp.json'),
    servers: ['mcpServers'],
    launch: plain,
    timeouts: { timeout: TOOL_TIMEOUT_MS },
  },
};

/** An app makes its folder when it first runs, and a command may be on PATH before that. */
export function isInstalled(client: Client, account: Account): boolean {
  const file = client.file(account);
  if (existsSync(dirname(file) === account.home ? file : dirname(file))) return true;
  return client.program !== undefined && findOnPath(client.program, account.env) !== undefined;
}
