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
import { whereIs, type BROWSERS } from './browsers.ts';
import { workspaceFiles } from './workspace-files.ts';

export interface SessionOptions {
  workspace?: string;
  /** A named session keeps its tab between connections. */
  session?: string;
  browser?: (typeof BROWSERS)[number];
}

const WAYS = {
  here: (home, introduction) => connectAgent(home, process.env, introduction),
  desktop: async (home, introduction) => (await import('../relay/session.ts')).connectDesktop(home, introduction),
  fleet: async (_, introduction) =>
    (await import('../../protocol/client/find-in-fleet.ts')).connectFleetAgent(process.env, introduction),
} satisfies Record<string, (home: string, introduction: JoinRequest) => Promise<Connection>>;

/** One agent's session with the host of this environment's home, in the project folder that it was started in. */
export function openSession(options: SessionOptions, agent: () => string | undefined): AgentSession {
  const [home, folder] = [homeFolder(), projectFolder()];
  const browserIsAt = whereIs(options.browser);
  const { workspace = defaultWorkspace(), session = randomUUID() } = options;
  if (!workspace || !session)
    throw new PortholeError('INVALID_ARGUMENT', '--workspace or --session is empty. Give a name, or leave it out.');
  return new AgentSession({
    clock: systemClock,
    staysConnected: browserIsAt !== 'here',
    files: workspaceFiles({ folder, home }),
    // Settings are read here, so that a mistake in them is the answer to a call, and mending it needs no restart.
    connect: async (memo) => {
      const settings = loadSettings(home, process.env, workspace);
      return WAYS[browserIsAt](home, {
        workspace,
        session,
        durable: options.session !== undefined,
        agent: agent()?.slice(0, 100),
        settings: sessionSettings.parse(settings),
        browser: options.browser === 'mine' ? 'mine' : undefined,
        // The key never leaves this machine.
        model: browserIsAt === 'here' ? modelSettings.parse(settings) : undefined,
        memo,
      });
    },
  });
}
