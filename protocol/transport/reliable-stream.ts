// An ordered byte stream over a bus that can lose, delay and duplicate messages. A message is its kind (1 byte) and a
// sequence number (4), then any payload.
import { Duplex } from 'node:stream';
import type { Clock } from '../clock.ts';

const [SEGMENT, ACK, RESET] = [1, 2, 3];
const HEADER_BYTES = 5;
const SEGMENT_BYTES = 64 * 1024;
const WINDOW_BYTES = 1024 * 1024;
const RETRANSMIT_MS = 300;
const STALLED_AFTER_RETRANSMITS = 2;
const MAX_RETRANSMITS = 50;
const EMPTY = Buffer.alloc(0);

function encode(kind: number, number: number, payload: Buffer = EMPTY): Buffer {
  const message = Buffer.allocUnsafe(HEADER_BYTES + payload.length);
  payload.copy(message, message.writeUInt32BE(number, message.writeUInt8(kind)));
  return message;
}

/**
 * Retransmits each segment until it is acknowledged, and emits `stall` when an acknowledgement is late. There is no
 * half-close: the stream ends when either peer destroys it.
 */
export class ReliableStream extends Duplex {
  readonly #unacked = new Map<number, { message: Buffer; settle?: (arrived: boolean) => void }>();
  #unackedBytes = 0;
  #sent = 0;
  #received = 0;
  #onRoom: (() => void) | undefined;
  #cancelRetransmit: (() => void) | undefined;

  /** Whether `message` is the first of a new stream, which `arrived()` sends. */
  static opens = (message: Uint8Array): boolean => encode(SEGMENT, 1).equals(message);

  /** Returns the reset with which to answer a segment of an unknown stream. Other messages need no answer. */
  static refusalOf = (message: Uint8Array): Buffer | undefined =>
    message[0] === SEGMENT ? encode(RESET, 0) : undefined;

  constructor(
    private readonly clock: Clock,
    private readonly send: (message: Uint8Array) => void,
  ) {
    super();
  }

  /** Resolves true once the peer has acknowledged all that was written, or false if the stream ends first. */
  arrived(): Promise<boolean> {
    return new Promise((resolve) => (this.destroyed ? resolve(false) : this.#sendSegment(EMPTY, resolve)));
  }

  receive(bytes: Uint8Array): void {
    if (this.destroyed || bytes.length < HEADER_BYTES) return;
    const message = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    const [kind, number] = [message.readUInt8(), message.readUInt32BE(1)];
    if (kind === RESET) return void this.destroy();
    if (kind === ACK) return this.#onAck(number);
    const isNext = number === this.#received + 1 && this.readableLength < WINDOW_BYTES;
    if (isNext) this.#received = number;
    this.send(encode(ACK, this.#received));
    if (isNext && message.length > HEADER_BYTES) this.push(message.subarray(HEADER_BYTES));
  }

  override _read(): void {
    // Nothing to request: the peer retransmits any segment that was dropped for lack of room.
  }

  override _write(chunk: Buffer, _: BufferEncoding, done: () => void): void {
    for (let at = 0; at < chunk.length; at += SEGMENT_BYTES) this.#sendSegment(chunk.subarray(at, at + SEGMENT_BYTES));
    if (this.#unackedBytes < WINDOW_BYTES) done();
    else this.#onRoom = done;
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#cancelRetransmit?.();
    this.send(encode(RESET, 0));
    for (const { settle } of this.#unacked.values()) settle?.(false);
    this.#unacked.clear();
    done(error);
  }

  #sendSegment(payload: Buffer, settle?: (arrived: boolean) => void): void {
    const message = encode(SEGMENT, (this.#sent += 1), payload);
    this.#unacked.set(this.#sent, { message, settle });
    this.#unackedBytes += message.length;
    if (this.#unacked.size === 1) this.#retransmitLater(0);
    this.send(message);
  }

  #onAck(upTo: number): void {
    if (!this.#unacked.has(upTo)) return;
    for (const [number, { message, settle }] of this.#unacked) {
      if (number > upTo) break;
      this.#unacked.delete(number);
      this.#unackedBytes -= message.length;
      settle?.(true);
    }
    this.#cancelRetransmit?.();
    if (this.#unacked.size > 0) this.#retransmitLater(0);
    if (this.#unackedBytes >= WINDOW_BYTES) return;
    const resume = this.#onRoom;
    this.#onRoom = undefined;
    resume?.();
  }

  #retransmitLater(retransmits: number): void {
    this.#cancelRetransmit = this.clock.after(RETRANSMIT_MS, () => {
      if (retransmits >= MAX_RETRANSMITS) return void this.destroy();
      if (retransmits === STALLED_AFTER_RETRANSMITS) this.emit('stall');
      this.#retransmitLater(retransmits + 1);
      for (const { message } of this.#unacked.values()) this.send(message);
    });
  }
}
