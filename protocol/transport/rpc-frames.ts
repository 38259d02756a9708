import { z } from 'zod';
import { errorCode } from '../errors.ts';

const problem = z.object({ code: errorCode, message: z.string() });
const number = z.int().min(0);

const frame = z.discriminatedUnion('type', [
  /** `open` lists the sender's requests that still await an answer, so the rest can be forgotten. */
  z.object({ type: z.literal('request'), id: number, open: z.array(number), body: z.unknown().optional() }),
  z.object({ type: z.literal('reply'), id: number, body: z.unknown().optional(), problem: problem.optional() }),
  z.object({ type: z.enum(['poll', 'working', 'unknown', 'cancel']), id: number }),
  /** Replaces a frame that is too large for one message. The frame itself is read from `stream`. */
  z.object({ type: z.literal('large'), stream: number }),
  /** The reader can take the chunks before `upTo`. */
  z.object({ type: z.literal('pull'), stream: number, upTo: number }),
  z.object({ type: z.literal('stop'), stream: number }),
  z.object({ type: z.literal('chunk'), stream: number, n: number }),
  z.object({ type: z.literal('end'), stream: number, n: number, problem: problem.optional() }),
]);
export type Frame = z.infer<typeof frame>;

/** `link` is the id that the two `RpcPeer`s share. */
const header = z.object({ link: z.string(), frame });

/** A message is one line of JSON, followed by a chunk's bytes as they are. */
export interface Message extends z.infer<typeof header> {
  bytes: Uint8Array;
}

const NEWLINE = 10;

export function encode(rpcId: string, content: Frame, bytes?: Uint8Array): Uint8Array {
  const line = Buffer.from(`${JSON.stringify({ link: rpcId, frame: content })}\n`);
  return bytes ? Buffer.concat([line, bytes]) : line;
}

/** Returns undefined for a malformed message. */
export function decode(message: Uint8Array): Message | undefined {
  const end = message.indexOf(NEWLINE);
  if (end < 0) return undefined;
  try {
    const line = Buffer.from(message.buffer, message.byteOffset, end).toString();
    return { ...header.parse(JSON.parse(line)), bytes: message.subarray(end + 1) };
  } catch {
    return undefined;
  }
}
