import { PortholeError } from '../../protocol/errors.ts';
import type { JoinRequest } from '../../protocol/requests.ts';
import { UnansweredError, type Connection } from '../../protocol/client/agent-session.ts';
import { dialControlSocket } from '../../protocol/client/control-socket.ts';
import { connectOver } from '../../protocol/client/remote-agent.ts';
import { relayFolderOf } from './relay-server.ts';

const RELAY_ADVICE = 'Ask the person to run "porthole relay ssh://THIS_MACHINE" on their desktop, then call again.';

const noDesktop = (reason: string) =>
  new PortholeError(
    'CLIENT_DISCONNECTED',
    `No desktop is connected (${reason}), and nothing was done. ${RELAY_ADVICE}`,
  );

/** Joins the desktop whose relay serves this home. Of the agent's settings, only `network: loopback` is sent. */
export async function connectDesktop(home: string, { settings, ...hello }: JoinRequest): Promise<Connection> {
  const stream = await dialControlSocket(relayFolderOf(home));
  if (!stream) throw noDesktop('no relay runs');
  const connection = await connectOver(stream, {
    hello: { ...hello, loopbackOnly: settings.network === 'loopback' },
    unreachable: noDesktop,
  });
  const unanswered = (why: string) =>
    new UnansweredError(
      'CLIENT_DISCONNECTED',
      `The desktop ${why} before it answered`,
      ' Its tabs stay while the relay reconnects.',
    );
  return { ...connection, unanswered };
}
