import { randomUUID } from 'node:crypto';
import { PortholeError } from '../../protocol/errors.ts';
import type { JoinRequest } from '../../protocol/requests.ts';
import { modelSettings, sessionSettings } from '../../protocol/settings.ts';
import { AgentSession, type Connection } from '../../protocol/client/agent-session.ts';
import { connectAgent } from '../../protocol/client/find-host.ts';
import { homeFolder } from '../../protocol/config/home.ts';
import { defaultWorkspace, projectFolder } from '../../protocol/config/project-folder.ts';
import { loadSettings } from '../../protocol/config/settings-file.ts';
import { systemClock } from '../../protocol/transport/system-clock.ts';
import { hostLocationOf, type BROWSERS } from './browsers.ts';
import { workspaceFiles } from './workspace-files.ts';

export interface SessionOptions {
  workspace?: string;
  /** A named session keeps its tab between connections. */
  session?: string;
  browser?: (typeof BROWSERS)[number];
}

const CONNECTORS = {
  local: (home, joinRequest) => connectAgent(home, process.env, joinRequest),
  desktop: async (home, joinRequest) => (await import('../relay/session.ts')).connectDesktop(home, joinRequest),
  fleet: async (_, joinRequest) =>
    (await import('../../protocol/client/find-in-fleet.ts')).connectFleetAgent(process.env, joinRequest),
} satisfies Record<string, (home: string, joinRequest: JoinRequest) => Promise<Connection>>;

/** Creates an agent's session, for the current home and project folder. `clientName` returns the MCP client's name. */
export function openSession(options: SessionOptions, clientName: () => string | undefined): AgentSession {
  const [home, folder] = [homeFolder(), projectFolder()];
  const location = hostLocationOf(options.browser);
  const { workspace = defaultWorkspace(), session = randomUUID() } = options;
  if (!workspace || !session)
    throw new PortholeError('INVALID_ARGUMENT', '--workspace or --session is empty. Give a name, or leave it out.');
  return new AgentSession({
    clock: systemClock,
    staysConnected: location !== 'local',
    files: workspaceFiles({ folder, home }),
    // Settings are read on connecting, so that an invalid one is reported as a call's error, and fixing it needs no
    // restart.
    connect: async (memo) => {
      const settings = loadSettings(home, process.env, workspace);
      return CONNECTORS[location](home, {
        workspace,
        session,
        durable: options.session !== undefined,
        agent: clientName()?.slice(0, 100),
        settings: sessionSettings.parse(settings),
        browser: options.browser === 'mine' ? 'mine' : undefined,
        // The model's key is sent only to a host on this machine.
        model: location === 'local' ? modelSettings.parse(settings) : undefined,
        memo,
      });
    },
  });
}
