// Many byte streams over one, between ends that need not trust each other. A frame is its kind (1 byte), its channel
// (4) and the length of its payload (4), high bytes first. The VM's agent runs this too, so it needs only Node 18.
import { Duplex } from 'node:stream';

const [OPEN, ANSWER, DATA, CREDIT, END, RESET, BEAT] = [1, 2, 3, 4, 5, 6, 7];
/** Set in the kind by the end that opened the channel, so that both can number theirs from 1. */
const BY_OPENER = 0x80;
const HEAD_BYTES = 9;
const MAX_PAYLOAD_BYTES = 64 * 1024;
/** How much a channel may send that its reader has not taken. */
const WINDOW_BYTES = 256 * 1024;
const MAX_CHANNELS = 2_048;
const MAX_UNSENT_FRAMES = 16_384;
const BEAT_MS = 2_000;
const MAX_SILENT_BEATS = 4;
const NOTHING: Buffer = Buffer.alloc(0);

type Send = (kind: number, payload?: Buffer, sent?: () => void) => void;

const jsonOf = (value: unknown) => Buffer.from(JSON.stringify(value));
const brokenBy = (code: string) => Object.assign(new Error(`the other end broke off (${code})`), { code });

/** One stream. If it is destroyed with a system error, the other end's is too, with the same `code`. */
export class Channel extends Duplex {
  /** What the other end gave to `accept`. It rejects if the channel closes first. */
  readonly answer: Promise<unknown>;
  #answered: (value: unknown) => void = () => undefined;
  #credit = WINDOW_BYTES;
  #owed = 0;
  #onCredit: (() => void) | undefined;
  #hasEnded = false;
  #isAbandoned = false;

  constructor(private readonly send: Send) {
    super();
    this.answer = new Promise((resolve, reject) => {
      this.#answered = resolve;
      this.on('error', reject).once('close', () => reject(brokenBy('ECONNRESET')));
    });
    this.answer.catch(() => undefined);
  }

  accept(answer: unknown = {}): void {
    this.send(ANSWER, jsonOf(answer));
  }

  /** For the `Mux`. Throws if the other end breaks the rules. */
  receive(kind: number, payload: Buffer): void {
    if (kind === ANSWER) return this.#answered(JSON.parse(payload.toString()));
    if (kind === DATA) {
      if ((this.#owed += payload.length) > WINDOW_BYTES) throw new Error('it sent more than it was allowed');
      if (!this.#hasEnded && payload.length > 0) this.push(Buffer.from(payload));
    } else if (kind === CREDIT) {
      this.#credit = Math.min(WINDOW_BYTES, this.#credit + payload.readUInt32BE());
      this.#onCredit?.();
    } else if (kind === END) {
      this.#hasEnded = true;
      this.push(null);
    } else this.abandon(/^\w{1,40}$/.exec(payload.toString())?.[0] ?? 'ECONNRESET');
  }

  /** For the `Mux`: the other end has gone. What it had finished sending can still be read. */
  abandon(code: string): void {
    this.#isAbandoned = true;
    if (!this.#hasEnded) return void this.destroy(brokenBy(code));
    this.#onCredit?.();
    if (this.readableEnded) this.destroy();
    else this.once('end', () => this.destroy());
  }

  override _read(): void {
    if (this.#owed < WINDOW_BYTES / 4) return;
    const payload = Buffer.alloc(4);
    payload.writeUInt32BE(this.#owed);
    this.#owed = 0;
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
    this.send(END, NOTHING, done);
  }

  override _destroy(error: NodeJS.ErrnoException | null, done: (error: Error | null) => void): void {
    if (!this.#isAbandoned) this.send(RESET, Buffer.from(error?.code ?? ''));
    done(error);
  }
}

export interface MuxOptions {
  /** The other end has opened a channel. Destroy one that is not wanted. If this throws, the whole stream ends. */
  onChannel: (purpose: unknown, channel: Channel) => void;
  /** Ends the stream after 8 to 10 s of silence. Both ends must ask for it. */
  heartbeat?: boolean;
}

export class Mux {
  /** Settles with why the stream ended. */
  readonly closed: Promise<string>;
  /** Ours by their numbers, and theirs by the negatives. */
  readonly #channels = new Map<number, Channel>();
  #noteClosed: (reason: string) => void = () => undefined;
  #isOpen = true;
  #lastNumber = 0;
  #unread = NOTHING;
  #unsentFrames = 0;
  #silentBeats = 0;

  constructor(
    private readonly stream: Duplex,
    private readonly options: MuxOptions,
  ) {
    this.closed = new Promise((resolve) => (this.#noteClosed = resolve));
    const ended = () => this.close('the connection closed');
    stream.on('error', (error) => this.close(error.message));
    stream.once('end', ended).once('close', ended);
    stream.on('data', (chunk: Buffer) => this.#take(chunk)).resume();
    if (stream.destroyed) ended();
    if (!options.heartbeat) return;
    const timer = setInterval(() => {
      if ((this.#silentBeats += 1) > MAX_SILENT_BEATS) this.close('the other end fell silent');
      this.#send(BEAT, 0, NOTHING);
    }, BEAT_MS).unref();
    void this.closed.then(() => clearInterval(timer));
  }

  get isOpen(): boolean {
    return this.#isOpen;
  }

  /** The channel can be written to at once. If it cannot be opened, it is destroyed with an error. */
  open(purpose: unknown): Channel {
    const number = (this.#lastNumber += 1);
    const channel = this.#add(number);
    if (!channel.destroyed) this.#send(OPEN | BY_OPENER, number, jsonOf(purpose));
    return channel;
  }

  close(reason = 'it was closed'): void {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    this.#noteClosed(reason);
    this.stream.destroy();
    for (const channel of this.#channels.values()) channel.abandon('ECONNRESET');
  }

  #add(key: number): Channel {
    const channel = new Channel((kind, payload = NOTHING, sent) =>
      this.#send(key > 0 ? kind | BY_OPENER : kind, Math.abs(key), payload, sent),
    );
    if (!this.#isOpen) return channel.destroy(brokenBy('ECONNRESET'));
    if (this.#channels.size >= MAX_CHANNELS) return channel.destroy(brokenBy('EMFILE'));
    this.#channels.set(
      key,
      channel.once('close', () => this.#channels.delete(key)),
    );
    return channel;
  }

  #send(kind: number, number: number, payload: Buffer, sent?: () => void): void {
    if (this.#unsentFrames >= MAX_UNSENT_FRAMES) this.close('the other end does not read');
    if (!this.#isOpen) return sent && process.nextTick(sent);
    const frame = Buffer.allocUnsafe(HEAD_BYTES + payload.length);
    frame.writeUInt32BE(payload.length, frame.writeUInt32BE(number, frame.writeUInt8(kind)));
    payload.copy(frame, HEAD_BYTES);
    this.#unsentFrames += 1;
    this.stream.write(frame, () => {
      this.#unsentFrames -= 1;
      sent?.();
    });
  }

  #take(chunk: Buffer): void {
    this.#silentBeats = 0;
    let bytes = this.#unread.length > 0 ? Buffer.concat([this.#unread, chunk]) : chunk;
    try {
      while (this.#isOpen && bytes.length >= HEAD_BYTES) {
        const [kind, end] = [bytes.readUInt8(), HEAD_BYTES + bytes.readUInt32BE(5)];
        if (end > HEAD_BYTES + MAX_PAYLOAD_BYTES) throw new Error("it is not Porthole's protocol");
        if (end > bytes.length) break;
        const number = bytes.readUInt32BE(1);
        this.#dispatch(kind & ~BY_OPENER, kind & BY_OPENER ? -number : number, bytes.subarray(HEAD_BYTES, end));
        bytes = bytes.subarray(end);
      }
      this.#unread = bytes;
    } catch (error) {
      this.close(`the other end cannot be understood: ${error instanceof Error ? error.message : String(error)}`);
    }
  }

  #dispatch(kind: number, key: number, payload: Buffer): void {
    if (kind === BEAT) return;
    if (kind > OPEN && kind <= RESET) return this.#channels.get(key)?.receive(kind, payload);
    if (kind !== OPEN || key >= 0 || this.#channels.has(key)) throw new Error("it is not Porthole's protocol");
    const purpose: unknown = JSON.parse(payload.toString());
    const channel = this.#add(key);
    if (!channel.destroyed) this.options.onChannel(purpose, channel);
  }
}

/** Joins two streams, each to the other, until both have ended or one breaks. */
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
