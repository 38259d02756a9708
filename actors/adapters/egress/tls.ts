import type { KeyPairKeyObjectResult } from 'node:crypto';
import { once } from 'node:events';
import type { Duplex } from 'node:stream';
import { connect, createServer, TLSSocket } from 'node:tls';
import { isOwnAddress, literalOf } from './addresses.ts';
import { certificateFor } from './certificate.ts';
import { isPrivateName, type CheckedDestination } from './egress-policy.ts';
import type { HttpVersion } from './server-protocols.ts';

const HANDSHAKE_TIMEOUT_MS = 10 * 60_000;

const credentials = new WeakMap<KeyPairKeyObjectResult, { key: string | Buffer; cert: string }>();

/**
 * Terminates the browser's TLS connection, with a key that only this browser trusts. The handshake picks the
 * `preferred` HTTP version if the browser offers it. Its timeout is long, as the browser may be suspended meanwhile.
 */
export function terminate(
  browser: Duplex,
  key: KeyPairKeyObjectResult,
  preferred: () => HttpVersion,
): Promise<{ client: Duplex; offersHttp2: boolean }> {
  const own = credentials.get(key) ?? {
    key: key.privateKey.export({ type: 'pkcs8', format: 'pem' }),
    cert: certificateFor(key),
  };
  credentials.set(key, own);
  // Otherwise a connection that Chromium abandons during the handshake would stay open until the timeout.
  browser.allowHalfOpen = false;
  let offersHttp2 = false;
  const ALPNCallback = ({ protocols }: { protocols: string[] }) => {
    offersHttp2 = protocols.includes('h2');
    return [preferred(), 'http/1.1'].find((version) => protocols.includes(version));
  };
  return new Promise((resolve, reject) => {
    createServer({ ...own, ALPNCallback, handshakeTimeout: HANDSHAKE_TIMEOUT_MS })
      .on('secureConnection', (client) => resolve({ client: client.on('error', () => client.destroy()), offersHttp2 }))
      .on('tlsClientError', reject)
      .emit('connection', browser);
  });
}

export const versionOf = (socket: Duplex): HttpVersion =>
  socket instanceof TLSSocket && socket.alpnProtocol === 'h2' ? 'h2' : 'http/1.1';

/**
 * Whether to verify the server's certificate. A dev server's is self-signed. But a public name on a private address may
 * be a forged DNS answer, so it is verified unless it is in `allowHosts`.
 */
export function mustVerify({ scope, host, addresses, isAllowListed }: CheckedDestination): boolean {
  if (scope !== 'private') return scope === 'public';
  return !(isAllowListed || literalOf(host) || isPrivateName(host) || addresses.every(isOwnAddress));
}

export async function secure(
  socket: Duplex,
  host: string,
  { verify, alpn }: { verify: boolean; alpn?: HttpVersion[] },
  signal: AbortSignal,
): Promise<Duplex> {
  const secured = connect({
    socket,
    host,
    servername: literalOf(host) ? '' : host,
    rejectUnauthorized: verify,
    ALPNProtocols: alpn,
  });
  try {
    await once(secured, 'secureConnect', { signal });
    return secured;
  } catch (error) {
    secured.destroy();
    socket.destroy();
    throw error;
  }
}
