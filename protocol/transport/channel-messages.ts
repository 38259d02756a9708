// A link's messages over a byte stream: each is its length, in four bytes, and then itself.
import type { Duplex } from 'node:stream';
import { CHUNK_BYTES } from './streams.ts';

const MAX_MESSAGE_BYTES = 2 * CHUNK_BYTES + 1_024;
/** Streams wait for their readers, so only an end that asks and never reads comes near this. */
const MAX_UNSENT_BYTES = 32 * 1024 ** 2;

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
