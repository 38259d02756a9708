// The agent's side of a remote connection to the host: from a guest, through a relay, or in a fleet.
import type { Duplex } from 'node:stream';
import manifest from '../../package.json' with { type: 'json' };
import type { Bus } from '../bus.ts';
import { problemReply, PROTOCOL } from '../control-messages.ts';
import { PortholeError } from '../errors.ts';
import { dialRequest, welcome, type Hello, type DialRequest } from '../remote.ts';
import type { Connection } from './agent-session.ts';
import { onMessage, sendMessage } from '../transport/framing.ts';
import { localDialer, type Dialer } from '../transport/dialer.ts';
import { Mux, splice, type Channel } from '../transport/mux.ts';

interface RemoteAgentOptions {
  hello: Omit<Hello, 'protocol' | 'version'>;
  /** The error for a stream that ends before the host has answered. */
  unreachable: (reason: string) => PortholeError;
  /** This machine's network, which the workspace's browser uses for local addresses. */
  dialer?: Dialer;
}

/**
 * Joins the host at the other end of `stream`, and takes ownership of the stream. Throws the host's own error if it
 * refuses.
 */
export async function connectOver(stream: Duplex, options: RemoteAgentOptions): Promise<Connection> {
  const { hello, unreachable, dialer = localDialer } = options;
  const mux = new Mux(stream, {
    heartbeat: true,
    onChannel: (purpose, channel) =>
      void serveDialRequest(dialRequest.parse(purpose), channel, dialer).catch((error: unknown) =>
        channel.destroy(error instanceof Error ? error : undefined),
      ),
  });
  const session = mux.open({ ...hello, protocol: PROTOCOL, version: manifest.version } satisfies Hello);
  session.once('close', () => mux.close());
  const answer = await session.answer.catch(async () => Promise.reject(unreachable(await mux.closed)));
  const admission = welcome.safeParse(answer).data;
  if (!admission) {
    mux.close();
    const problem = problemReply.safeParse(answer).data?.problem;
    throw problem ? new PortholeError(problem.code, problem.message) : unreachable('its answer cannot be understood');
  }
  return {
    ...admission,
    bus: busOver(session),
    closed: mux.closed.then(() => undefined),
    // The heartbeat detects a dead host, so a call needs no round trip first.
    isAlive: () => Promise.resolve(mux.isOpen),
    close: () => mux.close(),
  };
}

/** Subjects are not sent: there is one in each direction, and the host knows both from the handshake. */
function busOver(session: Channel): Bus {
  return {
    publish: (_subject, message) => sendMessage(session, message),
    subscribe(subject, receive) {
      onMessage(session, (message) => receive(message, subject));
      return () => session.destroy();
    },
  };
}

async function serveDialRequest(request: DialRequest, channel: Channel, dialer: Dialer): Promise<void> {
  if (request.type === 'resolve') return channel.accept({ addresses: await dialer.resolve(request.name) });
  const cancellation = new AbortController();
  channel.once('close', () => cancellation.abort());
  const socket = await dialer.dial(request.addresses, request.port, cancellation.signal);
  channel.accept();
  splice(channel, socket);
}
