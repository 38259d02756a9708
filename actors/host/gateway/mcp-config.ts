import { ownScript } from '../../../protocol/config/own-command.ts';
import type { McpConfig } from '../../../protocol/embedding.ts';
import { sessionSettings, settings as settingsSchema, VARIABLES } from '../../../protocol/settings.ts';
import type { GatewayDeps } from './gateway-deps.ts';

/** An agent brings its own settings, so it is given those in which this host differs from the defaults. */
export function mcpConfigFor(
  { home, supervisor, isEmbedded }: GatewayDeps,
  { workspace, session }: { workspace: string; session: string },
  isForOwnApp: boolean,
): McpConfig {
  const [usual, own] = [settingsSchema.parse({}), supervisor.workspace(workspace).settings];
  const differing = sessionSettings.keyof().options.filter((key) => own[key] !== usual[key]);
  return {
    command: process.execPath,
    args: [
      ownScript(),
      'mcp',
      `--workspace=${workspace}`,
      `--session=${session}`,
      ...(isEmbedded ? ['--embedded'] : []),
    ],
    env: {
      PORTHOLE_HOME: home,
      ...Object.fromEntries(differing.map((key) => [VARIABLES[key], String(own[key])])),
      // A host app shows the panel itself, even where it shares the person's host.
      ...(!isForOwnApp && !isEmbedded && { [VARIABLES.openWindow]: 'never' }),
      ...(process.versions.electron && { ELECTRON_RUN_AS_NODE: '1' }),
    },
  };
}
