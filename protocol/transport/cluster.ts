// The connection to a NATS cluster that somebody else runs. Its secrets come from the environment, never from a setting.
import { readFileSync } from 'node:fs';
import { connect, credsAuthenticator, nkeyAuthenticator, type ConnectionOptions, type NatsConnection } from 'nats';
import { messageOf, PortholeError } from '../errors.ts';
import type { Environment } from '../config/home.ts';
import { parseJsonBytes } from './framing.ts';

const CONNECT_TIMEOUT_MS = 5_000;
const RECONNECT_WAIT_MS = 200;
/**
 * With the NATS default of two minutes, a node that died silently would be noticed only after every lease had expired.
 */
const PING_EVERY_MS = 1_500;

const URL_ADVICE = 'Give nats://[USER:PASSWORD@]HOST:PORT, or tls://, and put commas between several.';

function parseServers(list: string): URL[] {
  return list.split(',').map((typed) => {
    const address = typed.includes('://') ? typed.trim() : `nats://${typed.trim()}`;
    const url = URL.canParse(address) ? new URL(address) : undefined;
    if (url?.hostname && ['nats:', 'tls:'].includes(url.protocol)) return url;
    throw new PortholeError('INVALID_ARGUMENT', `PORTHOLE_NATS_URL is not an address. ${URL_ADVICE}`);
  });
}

export function clusterOptions(env: Environment): ConnectionOptions {
  const read = (variable: string) => {
    try {
      return env[variable] ? readFileSync(env[variable], 'utf8') : undefined;
    } catch (error) {
      throw new PortholeError('INVALID_ARGUMENT', `${variable} cannot be read: ${messageOf(error)}. Check its path.`);
    }
  };
  const servers = parseServers(env.PORTHOLE_NATS_URL ?? '');
  const signedIn = servers.find(({ username }) => username);
  const [user, pass] = [signedIn?.username, signedIn?.password].map((part) => decodeURIComponent(part ?? ''));
  const creds = read('PORTHOLE_NATS_CREDS')?.trim();
  const authenticate = creds?.startsWith('SU') ? nkeyAuthenticator : credsAuthenticator;
  const tls = { ca: read('PORTHOLE_NATS_CA'), cert: read('PORTHOLE_NATS_CERT'), key: read('PORTHOLE_NATS_KEY') };
  const isSecure = servers.some(({ protocol }) => protocol === 'tls:') || Object.values(tls).some(Boolean);
  return {
    servers: servers.map(({ host }) => host),
    ...(user && (pass ? { user, pass } : { token: user })),
    ...(creds && { authenticator: authenticate(Buffer.from(`${creds}\n`.replace(/^(SU\w+)\s+$/, '$1'))) }),
    ...(isSecure && { tls }),
  };
}

export async function connectCluster(env: Environment, inboxPrefix?: string): Promise<NatsConnection> {
  const options = clusterOptions(env);
  return connect({
    ...options,
    ...(inboxPrefix && { inboxPrefix }),
    name: 'porthole',
    timeout: CONNECT_TIMEOUT_MS,
    maxReconnectAttempts: -1,
    reconnectTimeWait: RECONNECT_WAIT_MS,
    reconnectJitterTLS: RECONNECT_WAIT_MS,
    pingInterval: PING_EVERY_MS,
    noAsyncTraces: true,
  }).catch((error: unknown) => {
    const problem = `The NATS cluster at ${String(options.servers)} cannot be joined (${messageOf(error)}), and nothing was done.`;
    throw new PortholeError('HOST_UNAVAILABLE', `${problem} Check PORTHOLE_NATS_URL, and its credentials.`);
  });
}

/** Returns undefined if the message is not JSON. */
export const jsonOf = ({ data }: { data: Uint8Array }): unknown => parseJsonBytes(data);
