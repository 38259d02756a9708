// The messages between the host and the extension in the person's own browser, as JSON on a WebSocket.
import { z } from 'zod';
import { runBoard, runCommands } from './runs.ts';

/** Incremented on an incompatible change between host and extension. `challenge` never changes. */
export const BRIDGE_PROTOCOL = 1;

export const PAIRING_MS = 10_000;

/** A service worker that sends nothing for 30 s is ended. */
export const PING_EVERY_MS = 20_000;

/** The WebSocket close codes with which either end reports its reason. */
export const CLOSED = { wrongKey: 4001, busy: 4002, otherVersion: 4003, silent: 4004, malformed: 4005 } as const;

export const PAIRING_KEY = /^[\da-f]{64}$/;
const hex = z.string().regex(PAIRING_KEY);

/** The host sends a challenge, the extension proves that it has the key, and only then does the host prove the same. */
export const challenge = z.object({ type: z.literal('challenge'), protocol: z.int(), nonce: hex });
export const extensionProof = z.object({ type: z.literal('proof'), nonce: hex, mac: hex, version: z.string().max(40) });
export const hostProof = z.object({ type: z.literal('proof'), mac: hex });

interface Pairing {
  port: number;
  hostNonce: string;
  extensionNonce: string;
}

/**
 * The text that each side signs with HMAC-SHA-256. The side is included against reflection attacks, and the port so that a program which
 * has taken the extension's port cannot relay the proofs to a host on another port.
 */
export const statementOf = (side: 'host' | 'extension', { port, hostNonce, extensionNonce }: Pairing): string =>
  ['porthole-pairing', side, port, hostNonce, extensionNonce].join(' ');

export const cdpCommand = z.object({
  id: z.int(),
  method: z.string(),
  params: z.record(z.string(), z.unknown()).optional(),
  sessionId: z.string().optional(),
});
export type CdpCommand = z.infer<typeof cdpCommand>;

/** A generation number, incremented each time the host attaches, so that messages of an earlier attachment are ignored. */
const loan = z.int();

export const toExtension = z.discriminatedUnion('type', [
  /** Asks for the selected tab. */
  z.object({ type: z.literal('borrow'), loan, request: z.int() }),
  z.object({ type: z.literal('cdp'), loan, message: z.string() }),
  /** The extension detaches from every tab, and leaves each as it is. */
  z.object({ type: z.literal('return'), loan }),
  z.object({ type: z.literal('board'), board: runBoard }),
  z.object({ type: z.literal('download'), request: z.int(), allowed: z.boolean() }),
]);
export type ToExtension = z.infer<typeof toExtension>;

export const fromExtension = z.discriminatedUnion('type', [
  z.object({ type: z.literal('lent'), request: z.int(), target: z.string() }),
  z.object({ type: z.literal('refused'), request: z.int(), reason: z.string().max(500) }),
  z.object({ type: z.literal('cdp'), loan, message: z.string() }),
  /** An action has set off a download, which is held until the host answers. */
  z.object({ type: z.literal('download'), request: z.int(), target: z.string(), frame: z.string(), name: z.string() }),
  z.object({ type: z.literal('ping') }),
  ...runCommands,
]);
export type FromExtension = z.infer<typeof fromExtension>;

/** Returns undefined if the text is not such a message. */
export function parseMessage<Message>(schema: z.ZodType<Message>, text: unknown): Message | undefined {
  try {
    return schema.parse(JSON.parse(String(text)));
  } catch {
    return undefined;
  }
}
