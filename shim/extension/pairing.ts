import {
  BRIDGE_PROTOCOL,
  challenge,
  CLOSED,
  hostProof,
  PAIRING_MS,
  parseMessage,
  statementOf,
} from '../../protocol/extension.ts';
import type { ConnectionStatus } from './state.ts';

const bytesOf = (text: string) => new TextEncoder().encode(text);
const toHex = (bytes: Uint8Array) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
const fromHex = (hex: string) => Uint8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16));

export const statusAfter = (code: number): ConnectionStatus =>
  code === CLOSED.wrongKey ? 'wrongKey' : code === CLOSED.busy ? 'busy' : 'waiting';

/**
 * The extension's side of the pairing handshake. `next` returns each message, and undefined once the socket has closed.
 * Returns `connected` only if the peer has proved that it holds the key, and undefined if the peer disconnected.
 */
export async function pair(
  socket: WebSocket,
  key: string,
  next: () => Promise<string | undefined>,
): Promise<ConnectionStatus | undefined> {
  const timeout = setTimeout(() => socket.close(CLOSED.silent), PAIRING_MS);
  const refuse = (code: number, status: ConnectionStatus) => {
    socket.close(code);
    return status;
  };
  try {
    const first = await next();
    if (first === undefined) return undefined;
    const asked = parseMessage(challenge, first);
    if (!asked) return refuse(CLOSED.malformed, 'impostor');
    if (asked.protocol !== BRIDGE_PROTOCOL) return refuse(CLOSED.otherVersion, 'otherVersion');

    const algorithm = { name: 'HMAC', hash: 'SHA-256' };
    const secret = await crypto.subtle.importKey('raw', bytesOf(key), algorithm, false, ['sign', 'verify']);
    const nonce = toHex(crypto.getRandomValues(new Uint8Array(32)));
    const pairing = { port: Number(new URL(socket.url).port || 80), hostNonce: asked.nonce, extensionNonce: nonce };
    const mac = await crypto.subtle.sign('HMAC', secret, bytesOf(statementOf('extension', pairing)));
    const { version } = chrome.runtime.getManifest();
    socket.send(JSON.stringify({ type: 'proof', nonce, mac: toHex(new Uint8Array(mac)), version }));

    const second = await next();
    if (second === undefined) return undefined;
    const theirs = parseMessage(hostProof, second);
    const statement = bytesOf(statementOf('host', pairing));
    const isHost = theirs && (await crypto.subtle.verify('HMAC', secret, fromHex(theirs.mac), statement));
    return isHost ? 'connected' : refuse(CLOSED.wrongKey, 'impostor');
  } finally {
    clearTimeout(timeout);
  }
}
