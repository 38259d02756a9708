/** Separate from clients.ts, so that `--help` can list the names without loading any parser. */
export const CLIENT_NAMES = [
  'claude',
  'codex',
  'gemini',
  'opencode',
  'cursor',
  'vscode',
  'windsurf',
  'claude-desktop',
  'openclaw',
  'lmstudio',
] as const;
export type ClientName = (typeof CLIENT_NAMES)[number];
