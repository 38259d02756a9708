// Splits a byte stream into messages: as JSON Lines on the control socket, and by length prefixes for RPC.
import type { Duplex } from 'node:stream';

/** The size of a stream's chunks, well under the 1 MB that a NATS server takes by default. */
export const CHUNK_BYTES = 256 * 1024;
const MAX_LINE_CHARS = 16 * 1024 * 1024;
const MAX_FIRST_LINE_BYTES = 64 * 1024;
const MAX_MESSAGE_BYTES = 2 * CHUNK_BYTES + 1_024;
/** RPC streams have backpressure, so only a peer that sends requests and never reads the replies comes near this. */
const MAX_UNSENT_BYTES = 32 * 1024 ** 2;

/** Returns undefined if the bytes are not JSON. */
export function parseJsonBytes(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(Buffer.from(bytes).toString());
  } catch {
    return undefined;
  }
}

/** Yields each line of a socket as JSON. A socket error or a malformed line ends the iteration without throwing. */
export async function* jsonLines(socket: Duplex): AsyncGenerator<unknown, void> {
  let partial = '';
  try {
    for await (const chunk of socket.setEncoding('utf8')) {
      const lines = (partial + String(chunk)).split('\n');
      partial = lines.pop() ?? '';
      if (partial.length > MAX_LINE_CHARS) return;
      for (const line of lines) yield JSON.parse(line);
    }
  } catch {
    socket.destroy();
  }
}

/** Resolves once the line is flushed or the socket has closed, so that awaiting it applies backpressure. */
export const writeJsonLine = (socket: Duplex, value: object): Promise<void> =>
  new Promise((resolve) => socket.write(`${JSON.stringify(value)}\n`, () => resolve()));

/**
 * Consumes a stream's first line if `parse` accepts its JSON, and leaves all other bytes unread. Returns undefined if
 * `parse` does, or if the stream closes first.
 */
export function takeFirstLine<Value>(
  stream: Duplex,
  parse: (line: unknown) => Value | undefined,
): Promise<Value | undefined> {
  return new Promise((resolve) => {
    let seen: Buffer = Buffer.alloc(0);
    const closed = () => resolve(undefined);
    function look(chunk: Buffer): void {
      seen = Buffer.concat([seen, chunk]);
      const end = seen.indexOf('\n') + 1;
      if (end === 0 && seen.length < MAX_FIRST_LINE_BYTES) return;
      const value = parse(parseJsonBytes(seen.subarray(0, end)));
      stream.off('data', look).off('close', closed).pause();
      stream.unshift(value === undefined ? seen : seen.subarray(end));
      resolve(value);
    }
    if (stream.destroyed) closed();
    else stream.on('data', look).once('close', closed);
  });
}

/** Writes the message's length, as four big-endian bytes, and then the message. */
export function sendMessage(channel: Duplex, message: Uint8Array): void {
  if (channel.writableLength > MAX_UNSENT_BYTES) channel.destroy();
  if (!channel.writable) return;
  const length = Buffer.alloc(4);
  length.writeUInt32BE(message.length);
  channel.write(Buffer.concat([length, message]));
}

export function onMessage(channel: Duplex, receive: (message: Uint8Array) => void): void {
  let unread: Buffer = Buffer.alloc(0);
  channel.on('data', (chunk: Buffer) => {
    unread = Buffer.concat([unread, chunk]);
    while (unread.length >= 4) {
      const end = 4 + unread.readUInt32BE();
      if (end > MAX_MESSAGE_BYTES) return void channel.destroy();
      if (end > unread.length) return;
      receive(unread.subarray(4, end));
      unread = unread.subarray(end);
    }
  });
}
