import { connect, type NatsConnection } from 'nats';
import type { Bus } from '../bus.ts';
import type { Credential } from '../door.ts';

const CONNECT_TIMEOUT_MS = 10_000;
const RECONNECT_WAIT_MS = 50;

/** Reconnects for as long as it is open: the host brings its server back on the same port. */
export const connectNats = ({ url, user, password }: Credential): Promise<NatsConnection> =>
  connect({
    servers: url,
    user,
    pass: password,
    timeout: CONNECT_TIMEOUT_MS,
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
