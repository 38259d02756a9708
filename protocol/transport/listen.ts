import { once } from 'node:events';
import type { Server } from 'node:net';
import { messageOf, PortholeError, systemCodeOf } from '../errors.ts';
import { portOf } from './port.ts';

export interface ListenAddress {
  host: string;
  port: number;
}

export const isLoopbackName = (host: string): boolean => /^(localhost|127(\.\d+){3}|::1|\[::1\])$/i.test(host);

/** Parses `PORT` (on loopback) or `HOST:PORT`. Port 0 takes any free port. */
export function parseListenAddress(typed: string, flag: string): ListenAddress {
  const [, host = '127.0.0.1', port] = /^(?:([\w.-]+|\[[\da-f:]+\]):)?(\d{1,5})$/i.exec(typed.trim()) ?? [];
  if (Number(port) <= 65_535) return { host: host.replace(/[[\]]/g, ''), port: Number(port) };
  throw new PortholeError('INVALID_ARGUMENT', `${flag} cannot be ${JSON.stringify(typed)}. Give PORT, or HOST:PORT.`);
}

export async function listenAt<Listener extends Server>(
  server: Listener,
  { host, port }: ListenAddress,
): Promise<Listener> {
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    const problem = `Cannot listen on ${host}:${port} (${messageOf(error)}).`;
    throw new PortholeError('INVALID_ARGUMENT', `${problem} Choose another address or port.`);
  });
  return server;
}

/** Returns the server's `HOST:PORT`, as written in a URL. */
export const authorityOfListener = (server: Server, { host }: ListenAddress): string =>
  `${host.includes(':') ? `[${host}]` : host}:${portOf(server)}`;

const MAX_LOCALHOST_TRIES = 10;

/**
 * Listens on one free port of both `127.0.0.1` and `::1`, and returns it. A browser tries `::1` first for `localhost`, so
 * another program could otherwise answer in this one's place. Without IPv6, `ipv6` stays closed.
 */
export async function listenOnLocalhost(ipv4: Server, ipv6: Server): Promise<number> {
  for (let tries = 1; ; tries += 1) {
    const port = portOf(await listenAt(ipv4, { host: '127.0.0.1', port: 0 }));
    try {
      await once(ipv6.listen(port, '::1'), 'listening');
      return port;
    } catch (error) {
      if (systemCodeOf(error) !== 'EADDRINUSE') return port;
      await once(ipv4.close(), 'close');
      if (tries === MAX_LOCALHOST_TRIES) throw error;
    }
  }
}
