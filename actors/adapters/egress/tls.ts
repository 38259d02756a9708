import type { KeyPairKeyObjectResult } from 'node:crypto';
import { once } from 'node:events';
import type { Duplex } from 'node:stream';
import { connect, createSecureContext, TLSSocket, type SecureContext } from 'node:tls';
import { isOwnAddress, literalOf } from './addresses.ts';
import { certificateFor } from './certificate.ts';
import { isPrivateName, type CheckedDestination } from './egress-policy.ts';

const contexts = new WeakMap<KeyPairKeyObjectResult, SecureContext>();

/** Answers the browser's handshake as the server would, with the key that only this browser trusts. */
export function terminate(browser: Duplex, key: KeyPairKeyObjectResult): Duplex {
  const secureContext =
    contexts.get(key) ??
    createSecureContext({ key: key.privateKey.export({ type: 'pkcs8', format: 'pem' }), cert: certificateFor(key) });
  contexts.set(key, secureContext);
  return new TLSSocket(browser, { isServer: true, secureContext });
}

/**
 * A dev server's certificate is self-signed. A public name on the local network may be a bank behind a forged DNS
 * answer, so it must prove itself as it would anywhere, unless the person has listed it.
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
