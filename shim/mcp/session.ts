import { randomUUID } from 'node:crypto';
import type { AgentFiles } from '../../protocol/agent-files.ts';
import type { JoinRequest } from '../../protocol/requests.ts';
import type { Settings } from '../../protocol/settings.ts';
import { AgentSession, type Connection } from '../../protocol/client/agent-session.ts';
import { hostLocationOf } from '../../protocol/client/browsers.ts';
import { runOpen } from '../../protocol/client/desktop.ts';
import { connectAgent, connectEmbeddedAgent } from '../../protocol/client/find-host.ts';
import { placeAgent } from '../../protocol/client/placement.ts';
import { checkSessionOptions, joinRequestOf, type SessionOptions } from '../../protocol/client/session-options.ts';
import { hasDesktop } from '../../protocol/config/has-desktop.ts';
import { homeFolder, type Environment } from '../../protocol/config/home.ts';
import { startFolder } from '../../protocol/config/project-folder.ts';
import { loadSettings, readSavedSettings } from '../../protocol/config/settings-file.ts';
import { systemClock } from '../../protocol/transport/system-clock.ts';
import { DownloadStore } from './download-store.ts';
import { workspaceFiles } from './workspace-files.ts';

/** What is known of an agent's MCP client, once it has initialized. */
export interface ClientInfo {
  name: () => string | undefined;
  /** The folders of its roots. Never rejects. */
  roots?: () => Promise<string[]>;
}

/** Where a session runs: in a command of its own, or inside a host app. */
export interface SessionContext {
  home: string;
  env: Environment;
  /** Overrides for the environment and the settings file. */
  settings?: Partial<Settings>;
  /** The session's workspace and files. Gives the same each time, so that a session never changes browsers. */
  place: () => Promise<{ workspace: string; files: AgentFiles }>;
  /** A connection that was made for this session beforehand. */
  admitted?: Connection;
}

const CONNECTORS = {
  local: ({ home, env }, joinRequest) => connectAgent(home, env, joinRequest),
  embedded: ({ home }, joinRequest) => connectEmbeddedAgent(home, joinRequest),
  desktop: async ({ home }, joinRequest) => (await import('../relay/session.ts')).connectDesktop(home, joinRequest),
  fleet: async ({ env }, joinRequest) =>
    (await import('../../protocol/client/find-in-fleet.ts')).connectFleetAgent(env, joinRequest),
} satisfies Record<string, (context: SessionContext, joinRequest: JoinRequest) => Promise<Connection>>;

/** Creates an agent's session, for the current home and project. */
export function openSession(options: SessionOptions, client: ClientInfo, admitted?: Connection): AgentSession {
  const [home, start, env] = [homeFolder(), startFolder(), process.env];
  const { folder, session = randomUUID() } = options;
  checkSessionOptions(options);

  const downloads = new DownloadStore(home).pruneRegularly();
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

  return sessionIn({ home, env, place, admitted }, session, options, client);
}

/** Creates the session with this name. It connects on its first call. */
export function sessionIn(
  context: SessionContext,
  session: string,
  options: SessionOptions,
  client: ClientInfo,
): AgentSession {
  const { home, env, place } = context;
  const location = hostLocationOf(options.browser, env);
  const connect = CONNECTORS[location === 'local' && options.embedded ? 'embedded' : location];
  const isOnDesktop = location === 'local' && !options.http && hasDesktop(env);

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
      if (context.admitted) return context.admitted;
      const { workspace } = await place();
      const settings = { ...loadSettings(home, env, workspace), ...context.settings };
      const agent = client.name();
      return connect(context, joinRequestOf(options, { workspace, session, agent, memo, env, settings, isOnDesktop }));
    },
  });
}
