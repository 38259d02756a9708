import type { KeyPairKeyObjectResult, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { Duplex } from 'node:stream';
import {
  connect,
  createSecureContext,
  createServer,
  rootCertificates,
  type SecureContext,
  type TLSSocket,
} from 'node:tls';
import { isOwnAddress, literalOf } from './addresses.ts';
import { certificateFor } from './certificate.ts';
import { isPrivateName, type CheckedDestination } from './egress-policy.ts';
import type { HttpVersion } from './server-protocols.ts';

const HANDSHAKE_TIMEOUT_MS = 10 * 60_000;

const credentials = new WeakMap<KeyPairKeyObjectResult, { key: string | Buffer; cert: string }>();
const contexts = new WeakMap<X509Certificate[], SecureContext>();

/**
 * Keeps TLS from taking over a socket's native handle. Node's HTTP/2 ignores a failed write on such a handle, and then
 * neither reads nor closes. Through a stream, the failure is an ordinary error.
 */
const asStream = (socket: Duplex): Duplex =>
  socket instanceof Socket ? Duplex.from({ readable: socket, writable: socket }) : socket;

/**
 * Terminates the browser's TLS connection, with a key that only this browser trusts. The handshake picks the
 * `preferred` HTTP version if the browser offers it. Its timeout is long, as the browser may be suspended meanwhile.
 */
export function terminate(
  browser: Duplex,
  key: KeyPairKeyObjectResult,
  preferred: () => HttpVersion,
  onSecure: (client: Duplex, offersHttp2: boolean) => void,
): void {
  const own = credentials.get(key) ?? {
    key: key.privateKey.export({ type: 'pkcs8', format: 'pem' }),
    cert: certificateFor(key),
  };
  credentials.set(key, own);
  const stream = asStream(browser);
  // Otherwise a connection that Chromium abandons during the handshake would stay open until the timeout.
  stream.allowHalfOpen = false;
  let offersHttp2 = false;
  const ALPNCallback = ({ protocols }: { protocols: string[] }) => {
    offersHttp2 = protocols.includes('h2');
    return [preferred(), 'http/1.1'].find((version) => protocols.includes(version));
  };
  createServer({ ...own, ALPNCallback, handshakeTimeout: HANDSHAKE_TIMEOUT_MS })
    .on('secureConnection', (client) => onSecure(client, offersHttp2))
    .on('tlsClientError', () => browser.destroy())
    .emit('connection', stream);
}

/**
 * Whether to verify the server's certificate. A dev server's is self-signed. But a public name on a private address may
 * be a forged DNS answer, so it is verified unless it is in `allowHosts`.
 */
export function mustVerify({ scope, host, addresses, isAllowListed }: CheckedDestination): boolean {
  if (scope !== 'private') return scope === 'public';
  return !(isAllowListed || literalOf(host) || isPrivateName(host) || addresses.every(isOwnAddress));
}

/** A list of authorities replaces all of Node's own, so those are listed too. Parsing them is slow. */
function trustingAlso(extraRoots: X509Certificate[]): SecureContext {
  const known = contexts.get(extraRoots);
  if (known) return known;
  const { NODE_EXTRA_CA_CERTS: path = '' } = process.env;
  const nodes = [...rootCertificates, ...(existsSync(path) ? [readFileSync(path)] : [])];
  const context = createSecureContext({ ca: [...nodes, ...extraRoots.map(String)] });
  contexts.set(extraRoots, context);
  return context;
}

export async function secure(
  socket: Duplex,
  host: string,
  { verify, alpn, extraRoots = [] }: { verify: boolean; alpn?: HttpVersion[]; extraRoots?: X509Certificate[] },
  signal: AbortSignal,
): Promise<TLSSocket> {
  const secured = connect({
    socket: alpn?.includes('h2') ? asStream(socket) : socket,
    host,
    servername: literalOf(host) ? '' : host,
    rejectUnauthorized: verify,
    secureContext: extraRoots.length > 0 ? trustingAlso(extraRoots) : undefined,
    ALPNProtocols: alpn,
  });
  // Closing the stream underneath may report one more error.
  secured.on('error', () => secured.destroy());
  try {
    await once(secured, 'secureConnect', { signal });
    return secured;
  } catch (error) {
    secured.destroy();
    socket.destroy();
    throw error;
  }
}
