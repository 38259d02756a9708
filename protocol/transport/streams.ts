import type { Bytes } from '../agent-files.ts';
import type { Clock } from '../clock.ts';
import { PortholeError, problemOf } from '../errors.ts';
import { CHUNK_BYTES } from './framing.ts';
import type { Frame } from './rpc-frames.ts';

const WINDOW_CHUNKS = 8;
const STALL_MS = 30_000;

type StreamFrame = Extract<Frame, { type: 'pull' | 'stop' | 'chunk' | 'end' }>;

interface End {
  wake?: () => void;
}
interface Writer extends End {
  upTo: number;
  stopped: boolean;
}
interface Reader extends End {
  arrived: Map<number, Uint8Array>;
  upTo: number;
  end?: Extract<Frame, { type: 'end' }>;
}

/**
 * Byte streams of any length over small messages. The reader applies backpressure, so neither peer buffers more than
 * one window.
 */
export class Streams {
  readonly #writers = new Map<number, Writer>();
  readonly #readers = new Map<number, Reader>();
  #lastId = 0;
  #closed: PortholeError | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly send: (frame: Frame, bytes?: Uint8Array) => void,
  ) {}

  /** Returns the id with which the other peer can `read` these bytes, once. */
  offer(bytes: Bytes): number {
    const stream = (this.#lastId += 1);
    void this.#write(stream, bytes);
    return stream;
  }

  async *read(stream: number): AsyncGenerator<Uint8Array> {
    const reader: Reader = { arrived: new Map(), upTo: 0 };
    this.#readers.set(stream, reader);
    try {
      for (let n = 0; ; n += 1) {
        if (reader.upTo - n <= WINDOW_CHUNKS / 2)
          this.send({ type: 'pull', stream, upTo: (reader.upTo = n + WINDOW_CHUNKS) });
        await this.#until(reader, () => reader.arrived.has(n) || reader.end?.n === n);
        const chunk = reader.arrived.get(n);
        if (!chunk) break;
        yield chunk;
        for (const taken of reader.arrived.keys()) if (taken <= n) reader.arrived.delete(taken);
      }
      const problem = reader.end?.problem;
      if (problem) throw new PortholeError(problem.code, problem.message);
    } finally {
      this.#readers.delete(stream);
      if (!reader.end) this.send({ type: 'stop', stream });
    }
  }

  isReading(stream: number): boolean {
    return this.#readers.has(stream);
  }

  receive(frame: StreamFrame, bytes: Uint8Array): void {
    const [writer, reader] = [this.#writers.get(frame.stream), this.#readers.get(frame.stream)];
    if (writer && frame.type === 'pull') writer.upTo = Math.max(writer.upTo, frame.upTo);
    if (writer && frame.type === 'stop') writer.stopped = true;
    if (reader && frame.type === 'chunk' && frame.n < reader.upTo) reader.arrived.set(frame.n, bytes);
    if (reader && frame.type === 'end') reader.end = frame;
    writer?.wake?.();
    reader?.wake?.();
  }

  close(reason: PortholeError): void {
    this.#closed = reason;
    for (const end of [...this.#writers.values(), ...this.#readers.values()]) end.wake?.();
  }

  async #write(stream: number, bytes: Bytes): Promise<void> {
    const writer: Writer = { upTo: 0, stopped: false };
    this.#writers.set(stream, writer);
    let n = 0;
    const mayWrite = () => this.#until(writer, () => n < writer.upTo || writer.stopped);
    try {
      for await (const piece of bytes) {
        for (let at = 0; at < piece.length; at += CHUNK_BYTES, n += 1) {
          await mayWrite();
          if (writer.stopped) return;
          this.send({ type: 'chunk', stream, n }, piece.subarray(at, at + CHUNK_BYTES));
        }
      }
      await mayWrite();
      this.send({ type: 'end', stream, n });
    } catch (error) {
      const problem = problemOf(error);
      // An `end` frame that arrived before the reader existed would be dropped.
      const tell = () => this.send({ type: 'end', stream, n, problem });
      if (writer.upTo > 0) tell();
      else if (problem.code !== 'TIMEOUT') await mayWrite().then(tell, tell);
    } finally {
      this.#writers.delete(stream);
    }
  }

  async #until(end: End, ready: () => boolean): Promise<void> {
    if (!ready() && !this.#closed) {
      await new Promise<void>((resolve) => {
        const cancel = this.clock.after(STALL_MS, resolve);
        end.wake = () => {
          if (!ready() && !this.#closed) return;
          cancel();
          resolve();
        };
      });
    }
    if (this.#closed) throw this.#closed;
    if (!ready())
      throw new PortholeError('TIMEOUT', `A transfer made no progress for ${STALL_MS / 1000} s. Try again.`);
  }
}

export async function collect(bytes: AsyncIterable<Uint8Array>, maxBytes: number): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of bytes) {
    if ((length += chunk.length) > maxBytes) {
      throw new PortholeError('LIMIT_REACHED', `That is more than ${maxBytes} bytes. Ask for less at a time.`);
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
