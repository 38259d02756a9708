import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLIENTS } from '../../../../shim/cli/setup/clients.ts';
import { putFile, scratchFolder } from '../../../support/files.ts';

const DESKTOP = 'Claude/claude_desktop_config.json';
const PACKAGED = `AppData/Local/Packages/Claude_x1/LocalCache/Roaming/${DESKTOP}`;

test.each([
  ['claude', 'own/.claude.json', { variable: 'CLAUDE_CONFIG_DIR' }],
  ['codex', 'own/config.toml', { variable: 'CODEX_HOME' }],
  ['codex', '.codex/config.toml', {}],
  ['gemini', 'own/.gemini/settings.json', { variable: 'GEMINI_CLI_HOME' }],
  ['opencode', 'own/opencode/opencode.json', { variable: 'XDG_CONFIG_HOME' }],
  ['opencode', '.config/opencode/opencode.jsonc', { has: '.config/opencode/opencode.jsonc' }],
  ['openclaw', 'own/openclaw.json', { variable: 'OPENCLAW_STATE_DIR' }],
  ['vscode', '.config/Code/User/mcp.json', {}],
  ['vscode', 'Library/Application Support/Code/User/mcp.json', { platform: 'darwin' }],
  ['vscode', 'own/Code/User/mcp.json', { platform: 'win32', variable: 'APPDATA' }],
  ['claude-desktop', `AppData/Roaming/${DESKTOP}`, { platform: 'win32' }],
  ['claude-desktop', PACKAGED, { platform: 'win32', has: PACKAGED }],
  ['windsurf', '.config/devin/mcp_config.json', { platform: 'darwin' }],
  ['windsurf', '.codeium/windsurf/mcp_config.json', { has: '.codeium/windsurf/other' }],
  ['lmstudio', '.lmstudio/mcp.json', {}],
  ['lmstudio', '.cache/lm-studio/mcp.json', { has: '.cache/lm-studio/other' }],
  ['lmstudio', 'pointed/mcp.json', { has: '.lmstudio-home-pointer' }],
  ['lmstudio', 'own/mcp.json', { has: '.lmstudio-home-pointer', variable: 'LMSTUDIO_HOME' }],
])('%s keeps its servers in %s, given %j', (name, path, { platform = 'linux', variable, has }) => {
  const home = scratchFolder();
  if (has) putFile(join(home, has), `${join(home, 'pointed')}\r\n`);
  const env = variable ? { [variable]: join(home, 'own') } : { CODEX_HOME: '' };
  expect(CLIENTS[name].file({ env, home, platform })).toBe(join(home, path));
});
