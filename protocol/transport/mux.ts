// Multiplexes byte streams over one connection, between peers that need not trust each other. A frame is its kind (1
// byte), its channel (4) and its payload's length (4), big-endian, then the payload. The VM's agent runs this file too,
// so it must work on Node 18.
import { Duplex } from 'node:stream';

const [OPEN, ANSWER, DATA, CREDIT, END, RESET, HEARTBEAT] = [1, 2, 3, 4, 5, 6, 7];
/** Set in the kind by the end that opened the channel, so that both can number theirs from 1. */
const BY_OPENER = 0x80;
const HEADER_BYTES = 9;
const MAX_PAYLOAD_BYTES = 64 * 1024;
/** The flow-control window: how much a channel may send ahead of its reader. */
const WINDOW_BYTES = 256 * 1024;
const MAX_CHANNELS = 2_048;
const MAX_UNSENT_FRAMES = 16_384;
const HEARTBEAT_MS = 2_000;
const MAX_MISSED_HEARTBEATS = 4;
const EMPTY: Buffer = Buffer.alloc(0);

type Send = (kind: number, payload?: Buffer, sent?: () => void) => void;

const encodeJson = (value: unknown) => Buffer.from(JSON.stringify(value));
const peerError = (code: string) => Object.assign(new Error(`the other end broke off (${code})`), { code });

/** One multiplexed stream. Destroying it with a system error destroys the peer's end with the same `code`. */
export class Channel extends Duplex {
  /** Resolves with the value that the peer passed to `accept`. Rejects if the channel closes first. */
  readonly answer: Promise<unknown>;
  #answered: (value: unknown) => void = () => undefined;
  #credit = WINDOW_BYTES;
  #uncreditedBytes = 0;
  #onCredit: (() => void) | undefined;
  #hasEnded = false;
  #isAbandoned = false;

  constructor(private readonly send: Send) {
    super();
    this.answer = new Promise((resolve, reject) => {
      this.#answered = resolve;
      this.on('error', reject).once('close', () => reject(peerError('ECONNRESET')));
    });
    this.answer.catch(() => undefined);
  }

  accept(answer: unknown = {}): void {
    this.send(ANSWER, encodeJson(answer));
  }

  /** Called by `Mux` for each frame of this channel. Throws if the peer violates the protocol. */
  receive(kind: number, payload: Buffer): void {
    if (kind === ANSWER) return this.#answered(JSON.parse(payload.toString()));
    if (kind === DATA) {
      if ((this.#uncreditedBytes += payload.length) > WINDOW_BYTES) throw new Error('it sent more than it was allowed');
      if (!this.#hasEnded && payload.length > 0) this.push(Buffer.from(payload));
    } else if (kind === CREDIT) {
      this.#credit = Math.min(WINDOW_BYTES, this.#credit + payload.readUInt32BE());
      this.#onCredit?.();
    } else if (kind === END) {
      this.#hasEnded = true;
      this.push(null);
    } else this.abandon(/^\w{1,40}$/.exec(payload.toString())?.[0] ?? 'ECONNRESET');
  }

  /** Called by `Mux` when the peer has gone. If the peer had ended the stream, its data can still be read. */
  abandon(code: string): void {
    this.#isAbandoned = true;
    if (!this.#hasEnded) return void this.destroy(peerError(code));
    this.#onCredit?.();
    if (this.readableEnded) this.destroy();
    else this.once('end', () => this.destroy());
  }

  override _read(): void {
    if (this.#uncreditedBytes < WINDOW_BYTES / 4) return;
    const payload = Buffer.alloc(4);
    payload.writeUInt32BE(this.#uncreditedBytes);
    this.#uncreditedBytes = 0;
    this.send(CREDIT, payload);
  }

  override _write(chunk: Buffer, encoding: BufferEncoding, done: () => void): void {
    this.#onCredit = undefined;
    if (chunk.length === 0 || this.#isAbandoned || this.destroyed) return done();
    if (this.#credit === 0) return void (this.#onCredit = () => this._write(chunk, encoding, done));
    const piece = chunk.subarray(0, Math.min(this.#credit, MAX_PAYLOAD_BYTES));
    this.#credit -= piece.length;
    this.send(DATA, piece, () => this._write(chunk.subarray(piece.length), encoding, done));
  }

  override _final(done: () => void): void {
    this.send(END, EMPTY, done);
  }

  override _destroy(error: NodeJS.ErrnoException | null, done: (error: Error | null) => void): void {
    if (!this.#isAbandoned) this.send(RESET, Buffer.from(error?.code ?? ''));
    done(error);
  }
}

interface MuxOptions {
  /** Called when the peer opens a channel. Destroy an unwanted one. Throwing closes the whole connection. */
  onChannel: (purpose: unknown, channel: Channel) => void;
  /** Closes the connection after 8 to 10 s of silence. Both peers must enable it. */
  heartbeat?: boolean;
}

export class Mux {
  /** Resolves with the reason why the connection closed. */
  readonly closed: Promise<string>;
  /** Channels that we opened are keyed by their number, and the peer's by its negative. */
  readonly #channels = new Map<number, Channel>();
  #resolveClosed: (reason: string) => void = () => undefined;
  #isOpen = true;
  #lastNumber = 0;
  #unread = EMPTY;
  #unsentFrames = 0;
  #missedHeartbeats = 0;

  constructor(
    private readonly stream: Duplex,
    private readonly options: MuxOptions,
  ) {
    this.closed = new Promise((resolve) => (this.#resolveClosed = resolve));
    const ended = () => this.close('the connection closed');
    stream.on('error', (error) => this.close(error.message));
    stream.once('end', ended).once('close', ended);
    stream.on('data', (chunk: Buffer) => this.#receive(chunk)).resume();
    if (stream.destroyed) ended();
    if (!options.heartbeat) return;
    const timer = setInterval(() => {
      if ((this.#missedHeartbeats += 1) > MAX_MISSED_HEARTBEATS) this.close('the other end fell silent');
      this.#send(HEARTBEAT, 0, EMPTY);
    }, HEARTBEAT_MS).unref();
    void this.closed.then(() => clearInterval(timer));
  }

  get isOpen(): boolean {
    return this.#isOpen;
  }

  /** The channel can be written to at once. If it cannot be opened, it is destroyed with an error. */
  open(purpose: unknown): Channel {
    const number = (this.#lastNumber += 1);
    const channel = this.#add(number);
    if (!channel.destroyed) this.#send(OPEN | BY_OPENER, number, encodeJson(purpose));
    return channel;
  }

  close(reason = 'it was closed'): void {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    this.#resolveClosed(reason);
    this.stream.destroy();
    for (const channel of this.#channels.values()) channel.abandon('ECONNRESET');
  }

  #add(key: number): Channel {
    const channel = new Channel((kind, payload = EMPTY, sent) =>
      this.#send(key > 0 ? kind | BY_OPENER : kind, Math.abs(key), payload, sent),
    );
    if (!this.#isOpen) return channel.destroy(peerError('ECONNRESET'));
    if (this.#channels.size >= MAX_CHANNELS) return channel.destroy(peerError('EMFILE'));
    this.#channels.set(
      key,
      channel.once('close', () => this.#channels.delete(key)),
    );
    return channel;
  }

  #send(kind: number, number: number, payload: Buffer, sent?: () => void): void {
    if (this.#unsentFrames >= MAX_UNSENT_FRAMES) this.close('the other end does not read');
    if (!this.#isOpen) return sent && process.nextTick(sent);
    const frame = Buffer.allocUnsafe(HEADER_BYTES + payload.length);
    frame.writeUInt32BE(payload.length, frame.writeUInt32BE(number, frame.writeUInt8(kind)));
    payload.copy(frame, HEADER_BYTES);
    this.#unsentFrames += 1;
    this.stream.write(frame, () => {
      this.#unsentFrames -= 1;
      sent?.();
    });
  }

  #receive(chunk: Buffer): void {
    this.#missedHeartbeats = 0;
    let bytes = this.#unread.length > 0 ? Buffer.concat([this.#unread, chunk]) : chunk;
    try {
      while (this.#isOpen && bytes.length >= HEADER_BYTES) {
        const [kind, end] = [bytes.readUInt8(), HEADER_BYTES + bytes.readUInt32BE(5)];
        if (end > HEADER_BYTES + MAX_PAYLOAD_BYTES) throw new Error("it is not Porthole's protocol");
        if (end > bytes.length) break;
        const number = bytes.readUInt32BE(1);
        this.#dispatch(kind & ~BY_OPENER, kind & BY_OPENER ? -number : number, bytes.subarray(HEADER_BYTES, end));
        bytes = bytes.subarray(end);
      }
      this.#unread = bytes;
    } catch (error) {
      this.close(`the other end cannot be understood: ${error instanceof Error ? error.message : String(error)}`);
    }
  }

  #dispatch(kind: number, key: number, payload: Buffer): void {
    if (kind === HEARTBEAT) return;
    if (kind > OPEN && kind <= RESET) return this.#channels.get(key)?.receive(kind, payload);
    if (kind !== OPEN || key >= 0 || this.#channels.has(key)) throw new Error("it is not Porthole's protocol");
    const purpose: unknown = JSON.parse(payload.toString());
    const channel = this.#add(key);
    if (!channel.destroyed) this.options.onChannel(purpose, channel);
  }
}

/** Pipes two streams into each other, until both have ended or one fails. */
export function splice(one: Duplex, other: Duplex): void {
  const join = (from: Duplex, to: Duplex) => {
    from.on('error', (error) => to.destroy(error)).pipe(to);
    const closed = () => (from.readableEnded ? to.end(() => to.destroy()) : to.destroy());
    if (from.destroyed) closed();
    else from.once('close', closed);
  };
  join(one, other);
  join(other, one);
}
