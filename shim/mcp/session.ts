import { randomUUID } from 'node:crypto';
import type { AgentFiles } from '../../protocol/agent-files.ts';
import { PortholeError } from '../../protocol/errors.ts';
import type { JoinRequest } from '../../protocol/requests.ts';
import { modelSettings, sessionSettings } from '../../protocol/settings.ts';
import { AgentSession, type Connection } from '../../protocol/client/agent-session.ts';
import { hasDesktop, runOpen } from '../../protocol/client/desktop.ts';
import { connectAgent, connectEmbeddedAgent } from '../../protocol/client/find-host.ts';
import { homeFolder } from '../../protocol/config/home.ts';
import { startFolder } from '../../protocol/config/project-folder.ts';
import { loadSettings, readSavedSettings } from '../../protocol/config/settings-file.ts';
import { systemClock } from '../../protocol/transport/system-clock.ts';
import { hostLocationOf, type BROWSERS } from './browsers.ts';
import { DownloadStore } from './download-store.ts';
import { placeAgent } from './placement.ts';
import { workspaceFiles } from './workspace-files.ts';

export interface SessionOptions {
  workspace?: string;
  folder?: string;
  /** A named session keeps its tab between connections. */
  session?: string;
  browser?: (typeof BROWSERS)[number];
  /** Joins only a host that runs inside an app, and starts none. */
  embedded?: boolean;
  /** Set when the server listens for HTTP clients. A port can be forwarded, so their people may be anywhere. */
  http?: string;
}

/** What is known of an agent's MCP client, once it has initialized. */
export interface ClientInfo {
  name: () => string | undefined;
  /** The folders of its roots. Never rejects. */
  roots?: () => Promise<string[]>;
}

const CONNECTORS = {
  local: (home, joinRequest) => connectAgent(home, process.env, joinRequest),
  embedded: connectEmbeddedAgent,
  desktop: async (home, joinRequest) => (await import('../relay/session.ts')).connectDesktop(home, joinRequest),
  fleet: async (_, joinRequest) =>
    (await import('../../protocol/client/find-in-fleet.ts')).connectFleetAgent(process.env, joinRequest),
} satisfies Record<string, (home: string, joinRequest: JoinRequest) => Promise<Connection>>;

/** Creates an agent's session, for the current home and project. */
export function openSession(options: SessionOptions, client: ClientInfo): AgentSession {
  const [home, start, env] = [homeFolder(), startFolder(), process.env];
  const location = hostLocationOf(options.browser);
  const connect = CONNECTORS[location === 'local' && options.embedded ? 'embedded' : location];
  const { folder, session = randomUUID() } = options;
  if ([options.workspace, folder, session].includes(''))
    throw new PortholeError(
      'INVALID_ARGUMENT',
      '--workspace, --folder or --session is empty. Fill it in, or leave it out.',
    );

  const isOnDesktop = location === 'local' && !options.http && hasDesktop(env);
  const downloads = new DownloadStore(home).pruneRegularly();
  // The project is decided once, so that a session never changes browsers.
  let placed: { workspace: string; files: AgentFiles } | undefined;
  async function place() {
    if (placed) return placed;
    // The settings say which folders are workspaces, so a damaged file must not decide.
    readSavedSettings(home);
    const roots = (options.workspace ?? folder) ? [] : await client.roots?.();
    const label = options.session ?? session.slice(0, 8);
    const { workspace, ...folders } = placeAgent({ home, env, start, folder, roots }, label, options.workspace);
    return (placed = { workspace, files: workspaceFiles({ ...folders, home }, downloads) });
  }

  return new AgentSession({
    clock: systemClock,
    staysConnected: location !== 'local',
    openWindow: isOnDesktop
      ? async (signal) => runOpen({ home, env, workspace: (await place()).workspace, session }, signal)
      : undefined,
    files: {
      read: async (...args) => (await place()).files.read(...args),
      list: async (...args) => (await place()).files.list(...args),
      save: async (...args) => (await place()).files.save(...args),
      keepDownload: async (...args) => (await place()).files.keepDownload(...args),
      hasDownload: async (...args) => (await place()).files.hasDownload(...args),
    },
    // Settings are read on connecting, so that an invalid one is reported as a call's error, and fixing it needs no
    // restart.
    connect: async (memo) => {
      const { workspace } = await place();
      const settings = loadSettings(home, env, workspace);
      return connect(home, {
        workspace,
        session,
        durable: options.session !== undefined,
        agent: client.name()?.slice(0, 100),
        settings: sessionSettings.parse(settings),
        browser: options.browser === 'mine' ? 'mine' : undefined,
        // The model's key is sent only to a host on this machine.
        model: location === 'local' ? modelSettings.parse(settings) : undefined,
        opensWindow: isOnDesktop && settings.openWindow !== 'never' ? settings.openWindow : undefined,
        memo,
      });
    },
  });
}
