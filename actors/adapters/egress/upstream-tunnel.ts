import { once } from 'node:events';
import { IncomingMessage, request } from 'node:http';
import { Duplex, pipeline, Transform } from 'node:stream';
import { ignore } from '../../../protocol/abort.ts';
import { messageOf, systemCodeOf } from '../../../protocol/errors.ts';
import { literalOf } from './addresses.ts';
import type { Outbound } from './outbound.ts';
import { requestReader } from './request-reader.ts';
import { authorityOf, destinationOf, type Destination } from './socks.ts';
import { secure } from './tls.ts';
import { socksConnect } from './upstream-socks.ts';

/** The statuses with which proxies refuse CONNECT to a port that they do not tunnel. */
const NO_TUNNEL = [403, 405];
const SOCKS_PORT = 1080;

type Way = Pick<Outbound, 'dialer' | 'extraRoots'>;

const isSocks = ({ protocol }: URL) => protocol.startsWith('socks');

/** Connects to `destination` through an upstream HTTP or SOCKS5 proxy. */
export async function tunnelThrough(
  proxy: URL,
  destination: Destination,
  way: Way,
  signal: AbortSignal,
): Promise<Duplex> {
  const socket = await dialProxy(proxy, way, signal);
  if (isSocks(proxy)) {
    await socksConnect(socket.on('error', ignore), proxy, destination, signal).catch((error: unknown) => {
      socket.destroy();
      throw error;
    });
    return socket;
  }
  const authority = authorityOf(destination);
  const headers = { host: authority, ...credentialOf(proxy) };
  const asked = request({ method: 'CONNECT', path: authority, headers, createConnection: () => socket, signal });
  const answer: unknown[] = await once(asked.on('error', () => socket.destroy()).end(), 'connect');
  const [response, , early] = answer;
  const status = (response instanceof IncomingMessage && response.statusCode) || 0;
  if (status >= 200 && status < 300) {
    if (Buffer.isBuffer(early)) socket.unshift(early);
    return socket;
  }
  socket.destroy();
  if (destination.port !== 80 || !NO_TUNNEL.includes(status)) throw new Error(`the machine's proxy answered ${status}`);
  return withWholeUrls(await dialProxy(proxy, way, signal), authority, proxy);
}

async function dialProxy(proxy: URL, { dialer, extraRoots }: Way, signal: AbortSignal): Promise<Duplex> {
  const { host, port } = { ...destinationOf(proxy), ...(isSocks(proxy) && !proxy.port && { port: SOCKS_PORT }) };
  try {
    const socket = await dialer.dial(literalOf(host) ? [host] : await dialer.resolve(host), port, signal);
    return proxy.protocol === 'https:' ? await secure(socket, host, { verify: true, extraRoots }, signal) : socket;
  } catch (cause) {
    throw new Error(`the machine's proxy cannot be reached (${systemCodeOf(cause) ?? messageOf(cause)})`, { cause });
  }
}

function credentialOf({ username, password }: URL): Record<string, string> {
  const pair = Buffer.from(`${decodeURIComponent(username)}:${decodeURIComponent(password)}`);
  return username ? { 'proxy-authorization': `Basic ${pair.toString('base64')}` } : {};
}

/** Rewrites requests to absolute form (`GET http://host/path`), which a proxy accepts without a tunnel. */
function withWholeUrls(socket: Duplex, authority: string, proxy: URL): Duplex {
  const read = requestReader();
  const credential = Object.entries(credentialOf(proxy)).map(([name, value]) => `${name}: ${value}\r\n`);
  const rewrite = (head: string) =>
    head.replace(
      /^(\S+) (.*\r\n)/,
      (_, method: string, rest: string) => `${method} http://${authority}${rest}${credential.join('')}`,
    );
  const requests = new Transform({
    transform(chunk: Buffer, _, done) {
      try {
        for (const { bytes, head } of read(chunk))
          this.push(head ? rewrite(bytes.toString('latin1')) : bytes, 'latin1');
        done();
      } catch (cause) {
        done(new Error(messageOf(cause), { cause }));
      }
    },
  });
  pipeline(requests, socket, ignore);
  return Duplex.from({ writable: requests, readable: socket });
}
