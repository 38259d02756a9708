// A byte stream over a bus that loses, delays and repeats messages. A message is its kind (1 byte) and a number (4).
import { Duplex } from 'node:stream';
import type { Clock } from '../clock.ts';

const [SEGMENT, RECEIPT, RESET] = [1, 2, 3];
const HEAD_BYTES = 5;
const SEGMENT_BYTES = 64 * 1024;
const WINDOW_BYTES = 1024 * 1024;
const RESEND_MS = 300;
const STALLED_AFTER_RESENDS = 2;
const MAX_RESENDS = 50;
const NOTHING = Buffer.alloc(0);

function messageOf(kind: number, number: number, payload: Buffer = NOTHING): Buffer {
  const message = Buffer.allocUnsafe(HEAD_BYTES + payload.length);
  payload.copy(message, message.writeUInt32BE(number, message.writeUInt8(kind)));
  return message;
}

/**
 * Segments are numbered, and sent until there is a receipt for them; it emits `stall` when one is late. It ends by being
 * destroyed, at either end.
 */
export class ReliableStream extends Duplex {
  readonly #unconfirmed = new Map<number, { message: Buffer; settle?: (arrived: boolean) => void }>();
  #unconfirmedBytes = 0;
  #sent = 0;
  #received = 0;
  #onRoom: (() => void) | undefined;
  #cancelResend: (() => void) | undefined;

  /** Whether this is what a new stream says first, when it is asked if it has `arrived`. */
  static opens = (message: Uint8Array): boolean => messageOf(SEGMENT, 1).equals(message);

  /** The answer to a message for a stream that does not exist, if it needs one. */
  static refusalOf = (message: Uint8Array): Buffer | undefined =>
    message[0] === SEGMENT ? messageOf(RESET, 0) : undefined;

  constructor(
    private readonly clock: Clock,
    private readonly send: (message: Uint8Array) => void,
  ) {
    super();
  }

  /** Whether the other end is there, and has all that was written. It is false if the stream ends first. */
  arrived(): Promise<boolean> {
    return new Promise((resolve) => (this.destroyed ? resolve(false) : this.#post(NOTHING, resolve)));
  }

  receive(bytes: Uint8Array): void {
    if (this.destroyed || bytes.length < HEAD_BYTES) return;
    const message = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    const [kind, number] = [message.readUInt8(), message.readUInt32BE(1)];
    if (kind === RESET) return void this.destroy();
    if (kind === RECEIPT) return this.#confirm(number);
    const isNext = number === this.#received + 1 && this.readableLength < WINDOW_BYTES;
    if (isNext) this.#received = number;
    this.send(messageOf(RECEIPT, this.#received));
    if (isNext && message.length > HEAD_BYTES) this.push(message.subarray(HEAD_BYTES));
  }

  override _read(): void {
    // A segment for which there was no room comes again by itself.
  }

  override _write(chunk: Buffer, _: BufferEncoding, done: () => void): void {
    for (let at = 0; at < chunk.length; at += SEGMENT_BYTES) this.#post(chunk.subarray(at, at + SEGMENT_BYTES));
    if (this.#unconfirmedBytes < WINDOW_BYTES) done();
    else this.#onRoom = done;
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#cancelResend?.();
    this.send(messageOf(RESET, 0));
    for (const { settle } of this.#unconfirmed.values()) settle?.(false);
    this.#unconfirmed.clear();
    done(error);
  }

  #post(payload: Buffer, settle?: (arrived: boolean) => void): void {
    const message = messageOf(SEGMENT, (this.#sent += 1), payload);
    this.#unconfirmed.set(this.#sent, { message, settle });
    this.#unconfirmedBytes += message.length;
    if (this.#unconfirmed.size === 1) this.#resendLater(0);
    this.send(message);
  }

  #confirm(upTo: number): void {
    if (!this.#unconfirmed.has(upTo)) return;
    for (const [number, { message, settle }] of this.#unconfirmed) {
      if (number > upTo) break;
      this.#unconfirmed.delete(number);
      this.#unconfirmedBytes -= message.length;
      settle?.(true);
    }
    this.#cancelResend?.();
    if (this.#unconfirmed.size > 0) this.#resendLater(0);
    if (this.#unconfirmedBytes >= WINDOW_BYTES) return;
    const resume = this.#onRoom;
    this.#onRoom = undefined;
    resume?.();
  }

  #resendLater(resends: number): void {
    this.#cancelResend = this.clock.after(RESEND_MS, () => {
      if (resends >= MAX_RESENDS) return void this.destroy();
      if (resends === STALLED_AFTER_RESENDS) this.emit('stall');
      this.#resendLater(resends + 1);
      for (const { message } of this.#unconfirmed.values()) this.send(message);
    });
  }
}
