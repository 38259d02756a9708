/** Apart from the clients themselves, so that the command line can list them without loading any parser. */
export const CLIENT_NAMES = ['claude', 'codex', 'cursor', 'opencode', 'openclaw', 'lmstudio'] as const;
export type ClientName = (typeof CLIENT_NAMES)[number];
