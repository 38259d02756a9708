import type { KeyPairKeyObjectResult } from 'node:crypto';
import { once } from 'node:events';
import type { Duplex } from 'node:stream';
import { connect, createSecureContext, TLSSocket, type SecureContext } from 'node:tls';
import { isOwnAddress, literalOf } from './addresses.ts';
import { certificateFor } from './certificate.ts';
import { isPrivateName, type CheckedDestination } from './egress-policy.ts';

const contexts = new WeakMap<KeyPairKeyObjectResult, SecureContext>();

/** Terminates the browser's TLS connection, with a key that only this browser trusts. */
export function terminate(browser: Duplex, key: KeyPairKeyObjectResult): Duplex {
  const secureContext =
    contexts.get(key) ??
    createSecureContext({ key: key.privateKey.export({ type: 'pkcs8', format: 'pem' }), cert: certificateFor(key) });
  contexts.set(key, secureContext);
  return new TLSSocket(browser, { isServer: true, secureContext });
}

/**
 * Whether to verify the server's certificate. A dev server's is self-signed. But a public name on a private address may
 * be a forged DNS answer, so it is verified unless it is in `allowHosts`.
 */
export function mustVerify({ scope, host, addresses, isAllowListed }: CheckedDestination): boolean {
  if (scope !== 'private') return scope === 'public';
  return !(isAllowListed || literalOf(host) || isPrivateName(host) || addresses.every(isOwnAddress));
}

export async function secure(socket: Duplex, host: string, verify: boolean, signal: AbortSignal): Promise<Duplex> {
  const secured = connect({ socket, host, servername: literalOf(host) ? '' : host, rejectUnauthorized: verify });
  try {
    await once(secured, 'secureConnect', { signal });
    return secured;
  } catch (error) {
    secured.destroy();
    socket.destroy();
    throw error;
  }
}
