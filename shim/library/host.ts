import { connectHost as connect } from '../../actors/host/connect.ts';
import { checkHostOptions, type HostOptions } from '../../actors/host/host-options.ts';
import { createHost as create } from '../../actors/host/host.ts';
import type * as base from '../../protocol/embedding.ts';
import type { Host, HostConnection } from './api.ts';
import { Sessions, type AppContext } from './sessions.ts';

/** Starts a host inside this process. */
export async function createHost(options: HostOptions = {}): Promise<Host> {
  const { env = process.env, settings } = checkHostOptions(options);
  const host = await create(options);
  return { ...host, ...withTools(host, { home: host.home, env, settings, embedded: true }) };
}

/** Connects to the host of a home, starting one if none runs. That host stays for as long as the connection does. */
export async function connectHost(options: Pick<HostOptions, 'home' | 'env'> = {}): Promise<HostConnection> {
  const host = await connect(options);
  return { ...host, ...withTools(host, { home: host.home, env: options.env ?? process.env, embedded: false }) };
}

function withTools(host: base.HostConnection, context: AppContext): Pick<Host, 'workspace' | 'close' | 'closed'> {
  const sessions = new Sessions(context);
  const closed = host.closed.then(() => sessions.close());
  return {
    workspace(name) {
      const workspace = host.workspace(name);
      return { ...workspace, session: (session, options) => sessions.get(name, workspace.session(session), options) };
    },
    async close() {
      await Promise.all([host.close(), sessions.close()]);
    },
    closed,
  };
}
