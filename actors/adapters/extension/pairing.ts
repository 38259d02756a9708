import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import type { RawData, WebSocket } from 'ws';
import {
  BRIDGE_PROTOCOL,
  CLOSED,
  extensionProof,
  PAIRING_MS,
  parseMessage,
  statementOf,
} from '../../../protocol/extension.ts';

export interface Paired {
  /** The key that both sides have shown that they hold. */
  key: string;
  version: string;
}

export interface PairingTerms {
  port: number;
  key: () => string | undefined;
  withinMs?: number;
}

/** The socket is configured to deliver each message as one buffer. */
export const textIn = (data: RawData): string => (Buffer.isBuffer(data) ? data.toString() : '');

/**
 * The host's half of pairing. A socket gets one nonce and one try. Calls `done` once: with the code for closing the
 * socket, or with the extension and the host's own proof, which is not yet sent.
 */
export function pair(
  socket: WebSocket,
  { port, key: currentKey, withinMs = PAIRING_MS }: PairingTerms,
  done: (outcome: number | (Paired & { proof: string })) => void,
): void {
  const hostNonce = randomBytes(32).toString('hex');
  const end: typeof done = (outcome) => {
    clearTimeout(timer);
    socket.off('message', verify).off('close', end);
    done(outcome);
  };
  const timer = setTimeout(() => end(CLOSED.silent), withinMs);

  function verify(data: RawData): void {
    const theirs = parseMessage(extensionProof, textIn(data));
    if (!theirs) return end(CLOSED.malformed);
    const key = currentKey();
    if (!key) return end(CLOSED.wrongKey);
    const pairing = { port, hostNonce, extensionNonce: theirs.nonce };
    const macOf = (side: 'host' | 'extension') => createHmac('sha256', key).update(statementOf(side, pairing)).digest();
    if (!timingSafeEqual(macOf('extension'), Buffer.from(theirs.mac, 'hex'))) return end(CLOSED.wrongKey);
    end({ key, version: theirs.version, proof: JSON.stringify({ type: 'proof', mac: macOf('host').toString('hex') }) });
  }

  socket.on('message', verify).on('close', end);
  socket.send(JSON.stringify({ type: 'challenge', protocol: BRIDGE_PROTOCOL, nonce: hostNonce }));
}
