// Passes a call that the launcher has sent to the whole command, which can serve the host's requests for files, and word a
// failure. Its session sends the same request again, under the same id, and the host runs a request only once.
import type { Socket } from 'node:net';
import type { Connection } from '../../../protocol/client/agent-session.ts';
import { sendMessage } from '../../../protocol/transport/framing.ts';

/** The launcher is bundled apart from the command, and has its own copy of this module. */
const shared: typeof globalThis & { portholeSentCall?: Connection } = globalThis;

export const sentCall = (): Connection | undefined => shared.portholeSentCall;

/** Returns the function that takes the socket's further messages. */
export function handOver(
  socket: Socket,
  admission: Pick<Connection, 'workspace' | 'client'>,
  unread: Uint8Array[],
): (message: Uint8Array) => void {
  // If the command fails before its session subscribes, nothing closes the socket.
  socket.unref();
  let deliver = (message: Uint8Array): void => void unread.push(message);
  shared.portholeSentCall = {
    ...admission,
    bus: {
      publish: (_subject, message) => sendMessage(socket, message),
      subscribe(subject, receive) {
        socket.ref();
        deliver = (message) => receive(message, subject);
        // By then the session has made its request, and expects an answer.
        setImmediate(() => unread.forEach(deliver));
        return () => socket.destroy();
      },
    },
    closed: new Promise((resolve) => (socket.closed ? resolve() : socket.once('close', () => resolve()))),
    // The call may have run, so it must never go to another host.
    isAlive: () => Promise.resolve(true),
    close: () => socket.destroy(),
  };
  return (message) => deliver(message);
}
