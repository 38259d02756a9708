import { setTimeout as sleep } from 'node:timers/promises';
import { connect, type NatsConnection } from 'nats';
import type { Bus } from '../bus.ts';
import type { Credential } from '../control-messages.ts';

const CONNECT_TIMEOUT_MS = 10_000;
const HANDSHAKE_MS = 1_000;
const RECONNECT_WAIT_MS = 50;

/**
 * Reconnects until closed, as the host restarts its nats-server on the same port. The first connection is retried too:
 * a server may be restarting, and one that is reloading to add a user drops every client that is in the middle of its
 * handshake. `hostGone` ends the retries.
 */
export async function connectNats(credential: Credential, hostGone?: AbortSignal): Promise<NatsConnection> {
  const deadline = Date.now() + CONNECT_TIMEOUT_MS;
  for (let attempt = 1; ; attempt += 1) {
    try {
      return await connectOnce(credential, attempt * HANDSHAKE_MS);
    } catch (error) {
      if (Date.now() > deadline || hostGone?.aborted) throw error;
      await sleep(Math.random() * RECONNECT_WAIT_MS);
    }
  }
}

const connectOnce = ({ url, user, password }: Credential, timeout: number): Promise<NatsConnection> =>
  connect({
    servers: url,
    user,
    pass: password,
    timeout,
    maxReconnectAttempts: -1,
    reconnectTimeWait: RECONNECT_WAIT_MS,
    reconnectJitter: RECONNECT_WAIT_MS,
    ignoreAuthErrorAbort: true,
    noAsyncTraces: true,
  });

export function natsBus(nats: NatsConnection): Bus {
  return {
    publish(subject, message) {
      if (!nats.isClosed()) nats.publish(subject, message);
    },
    subscribe(pattern, receive) {
      const subscription = nats.subscribe(pattern, {
        callback: (error, message) => {
          if (!error) receive(message.data, message.subject);
        },
      });
      return () => subscription.unsubscribe();
    },
  };
}
