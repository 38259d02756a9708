// The relay's server, which runs on the remote machine. It needs no host or browser: it only forwards agents to the
// desktop.
import { createServer } from 'node:net';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import manifest from '../../package.json' with { type: 'json' };
import { PROTOCOL } from '../../protocol/control-messages.ts';
import type { RelayGreeting } from '../../protocol/relay.ts';
import { claimControlSocket } from '../../protocol/client/control-socket.ts';
import { writeJsonLine } from '../../protocol/transport/framing.ts';
import { Mux, splice } from '../../protocol/transport/mux.ts';

export const MAX_RELAYED_AGENTS = 256;

/**
 * Agents find the relay by a control socket in this folder, as they would a host. The socket is also the relay's lock.
 */
export const relayFolderOf = (home: string): string => join(home, 'relay');

/** Serves the desktop at the other end of `stream`. Resolves with the reason why the connection ended. */
export async function serveDesktop(home: string, stream: Duplex): Promise<string> {
  let mux: Mux | undefined = undefined;
  const server = createServer((agent) => (mux ? splice(agent, mux.open({})) : agent.destroy()));
  server.maxConnections = MAX_RELAYED_AGENTS;
  const isTaken = !(await claimControlSocket(relayFolderOf(home), server));
  const greeting: RelayGreeting = { porthole: 'relay', protocol: PROTOCOL, version: manifest.version, isTaken };
  const greeted = writeJsonLine(stream, greeting);
  if (isTaken) {
    await greeted;
    stream.end(() => stream.destroy());
    return 'another desktop is connected';
  }
  mux = new Mux(stream, { heartbeat: true, onChannel: (_, channel) => channel.destroy() });
  return mux.closed.finally(() => server.close());
}
