import { randomUUID } from 'node:crypto';
import { PortholeError } from '../../protocol/errors.ts';
import { sessionSettings } from '../../protocol/settings.ts';
import { AgentSession } from '../../protocol/wire/agent-session.ts';
import { connectAgent } from '../../protocol/wire/find-host.ts';
import { homeFolder } from '../../protocol/wire/home.ts';
import { projectFolder } from '../../protocol/wire/project-folder.ts';
import { loadSettings } from '../../protocol/wire/settings-file.ts';
import { systemClock } from '../../protocol/wire/system-clock.ts';
import { workspaceFiles } from './workspace-files.ts';

export interface SessionOptions {
  workspace?: string;
  /** A named session keeps its tab between connections. */
  session?: string;
}

/** One agent's session with the host of this environment's home, in the project folder that it was started in. */
export function openSession(options: SessionOptions, agent: () => string | undefined): AgentSession {
  const [home, folder] = [homeFolder(), projectFolder()];
  const { workspace = folder, session = randomUUID() } = options;
  if (!workspace || !session)
    throw new PortholeError('INVALID_ARGUMENT', '--workspace or --session is empty. Give a name, or leave it out.');
  return new AgentSession({
    clock: systemClock,
    files: workspaceFiles({ folder, home }),
    // Settings are read here, so that a mistake in them is the answer to a call, and mending it needs no restart.
    connect: async (memo) =>
      connectAgent(home, process.env, {
        workspace,
        session,
        durable: options.session !== undefined,
        agent: agent()?.slice(0, 100),
        settings: sessionSettings.parse(loadSettings(home, process.env, workspace)),
        memo,
      }),
  });
}
