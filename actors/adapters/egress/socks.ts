// The server's side of SOCKS5 (RFC 1928), as far as Chromium uses it: no authentication, and CONNECT to a name.
import { once } from 'node:events';
import type { Duplex } from 'node:stream';
import { ignore } from '../../../protocol/abort.ts';
import { hostOf } from './addresses.ts';

export const VERSION = 5;
export const NO_AUTHENTICATION = 0;
export const CONNECT = 1;
export const BY_NAME = 3;

const reply = (status: number) => Uint8Array.of(VERSION, status, 0, 1, 0, 0, 0, 0, 0, 0);
export const CONNECTED = reply(0);
export const REFUSED = reply(5);

export interface Destination {
  /** A name in lower case, or an address without brackets. */
  host: string;
  port: number;
}

export function destinationOf(url: URL): Destination {
  const port = Number(url.port || (['https:', 'wss:'].includes(url.protocol) ? 443 : 80));
  return { host: hostOf(url.hostname), port };
}

export const authorityOf = ({ host, port }: Destination): string =>
  `${host.includes(':') ? `[${host}]` : host}:${port}`;

type Take = (count: number) => Promise<Buffer>;

/** Runs `read` with a function that takes exactly so many bytes from the socket. */
export async function readingFields<Result>(
  socket: Duplex,
  signal: AbortSignal,
  read: (take: Take) => Promise<Result>,
): Promise<Result> {
  async function take(count: number): Promise<Buffer> {
    if (count === 0) throw new Error('A SOCKS field is empty');
    for (;;) {
      const bytes: unknown = socket.read(count);
      if (Buffer.isBuffer(bytes) && bytes.length === count) return bytes;
      if (bytes || socket.destroyed || socket.readableEnded) throw new Error('The SOCKS message was cut short');
      await once(socket, 'readable', { signal });
    }
  }

  // A stream that holds part of a field emits `readable` at once for its first listener, which would loop for ever.
  socket.on('readable', ignore);
  try {
    return await read(take);
  } finally {
    socket.off('readable', ignore);
  }
}

export const readRequest = (socket: Duplex, signal: AbortSignal): Promise<Destination> =>
  readingFields(socket, signal, (take) => negotiate(socket, take));

async function negotiate(socket: Duplex, take: Take): Promise<Destination> {
  const greeting = await take(2);
  if (greeting[0] !== VERSION || !(await take(greeting.readUInt8(1))).includes(NO_AUTHENTICATION)) {
    throw new Error('This is not a SOCKS5 greeting');
  }
  socket.write(Uint8Array.of(VERSION, NO_AUTHENTICATION));

  const head = await take(5);
  if (head[0] !== VERSION || head[1] !== CONNECT || head[3] !== BY_NAME)
    throw new Error('Only CONNECT to a name is served');
  const host = (await take(head.readUInt8(4))).toString('latin1').toLowerCase();
  // Validate the name, because it is put into URLs and into requests to the upstream proxy.
  if (!/^([\w.*-]+|\[?[\da-f:.]+\]?)$/.test(host)) throw new Error('This is not the name of a host');
  return { host: hostOf(host), port: (await take(2)).readUInt16BE() };
}
