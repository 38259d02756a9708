import { ignore, onAbort } from '../abort.ts';
import type { Clock } from '../clock.ts';
import { PortholeError, problemOf } from '../errors.ts';
import { decode, encode, type Frame, type Message } from './rpc-frames.ts';
import { CHUNK_BYTES, collect, Streams } from './streams.ts';

const POLL_MS = 1_000;
const MAX_SILENT_POLLS = 10;
const MAX_OPEN_REQUESTS = 256;
const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;
const MAX_LARGE_ARRIVALS = 8;

export interface RpcPeerOptions {
  /** Both ends use the same one. */
  id: string;
  clock: Clock;
  publish: (message: Uint8Array) => void;
  /** Answers a request from the other end. `signal` aborts when nobody wants the answer any more. */
  serve: (body: unknown, signal: AbortSignal) => Promise<unknown>;
  /** The error for a request to which the other end says nothing at all. */
  silence: () => PortholeError;
}

interface Asked {
  body: unknown;
  silentPolls: number;
  settle: (outcome: { body: unknown } | Error) => void;
}

interface Served {
  work: AbortController;
  reply?: Frame;
}

/**
 * One end of a conversation over a bus that can lose, delay and repeat messages. Each request is served at most once
 * and settles exactly once: the asker polls while it waits, and a lost request or reply is sent again.
 */
export class RpcPeer {
  readonly streams: Streams;
  readonly #asked = new Map<number, Asked>();
  readonly #served = new Map<number, Served>();
  /** A large frame that is polled for again and again is held only once. */
  readonly #large = new WeakMap<Frame, Uint8Array>();
  #largeArrivals = 0;
  #lastId = 0;
  /** The other end's newest request, which says which of its older ones are still wanted. */
  #newest = { id: 0, open: new Array<number>() };
  #closed: PortholeError | undefined;

  constructor(private readonly options: RpcPeerOptions) {
    this.streams = new Streams(options.clock, (frame, bytes) => this.#send(frame, bytes));
  }

  request(body: unknown, signal?: AbortSignal): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.#closed) throw this.#closed;
      signal?.throwIfAborted();
      if (this.#asked.size >= MAX_OPEN_REQUESTS) {
        throw new PortholeError('LIMIT_REACHED', `${MAX_OPEN_REQUESTS} calls are running. Wait for some to end.`);
      }
      const id = (this.#lastId += 1);
      this.#send({ type: 'request', id, open: [...this.#asked.keys()], body });

      const giveUp = (reason: Error) => {
        this.#send({ type: 'cancel', id });
        asked.settle(reason);
      };
      const poll = () => {
        if ((asked.silentPolls += 1) > MAX_SILENT_POLLS) return giveUp(this.options.silence());
        this.#send({ type: 'poll', id });
        stopPolling = this.options.clock.after(POLL_MS, poll);
      };
      let stopPolling = this.options.clock.after(POLL_MS, poll);
      const stopListening = onAbort(signal, giveUp);
      const asked: Asked = {
        body,
        silentPolls: 0,
        settle: (outcome) => {
          this.#asked.delete(id);
          stopPolling();
          stopListening();
          if (outcome instanceof Error) reject(outcome);
          else resolve(outcome.body);
        },
      };
      this.#asked.set(id, asked);
    });
  }

  receive({ frame, bytes }: Message): void {
    if (this.#closed) return;
    switch (frame.type) {
      case 'request':
        return this.#serve(frame);
      case 'poll': {
        const served = this.#served.get(frame.id);
        return this.#send(served?.reply ?? { type: served ? 'working' : 'unknown', id: frame.id });
      }
      case 'cancel':
        return this.#cancel(frame.id);
      case 'reply':
      case 'working':
      case 'unknown':
        return this.#hear(frame);
      case 'large':
        // If this transfer breaks, the asker's next poll has the frame sent again.
        if (!this.streams.isReading(frame.stream)) this.#receiveLarge(frame.stream).catch(ignore);
        return;
      default:
        return this.streams.receive(frame, bytes);
    }
  }

  /** Fails every request in both directions with `reason`. */
  close(reason: PortholeError): void {
    this.#closed ??= reason;
    this.streams.close(reason);
    for (const { settle } of this.#asked.values()) settle(reason);
    for (const { work, reply } of this.#served.values()) if (!reply) work.abort(reason);
    this.#served.clear();
  }

  #hear(frame: Extract<Frame, { id: number }>): void {
    const { id } = frame;
    const asked = this.#asked.get(id);
    if (!asked) return;
    if (frame.type === 'working') asked.silentPolls = 0;
    if (frame.type === 'unknown') this.#send({ type: 'request', id, open: [...this.#asked.keys()], body: asked.body });
    if (frame.type === 'reply') {
      asked.settle(frame.problem ? new PortholeError(frame.problem.code, frame.problem.message) : { body: frame.body });
    }
  }

  #serve({ id, open, body }: Extract<Frame, { type: 'request' }>): void {
    if (id > this.#newest.id) this.#newest = { id, open };
    const isWanted = (request: number) => request >= this.#newest.id || this.#newest.open.includes(request);
    for (const old of this.#served.keys()) {
      if (isWanted(old)) continue;
      this.#cancel(old);
      this.#served.delete(old);
    }
    if (!isWanted(id) || this.#served.has(id) || this.#served.size >= 2 * MAX_OPEN_REQUESTS) return;

    const served: Served = { work: new AbortController() };
    this.#served.set(id, served);
    this.options
      .serve(body, served.work.signal)
      .then((answer) => this.#send((served.reply = { type: 'reply', id, body: answer })))
      .catch((error: unknown) => {
        this.#send((served.reply = { type: 'reply', id, problem: problemOf(error) }));
      });
  }

  /** A cancellation that overtakes its request is remembered, so that the request never runs. */
  #cancel(id: number): void {
    const served = this.#served.get(id) ?? { work: new AbortController() };
    if (this.#served.size < 2 * MAX_OPEN_REQUESTS) this.#served.set(id, served);
    if (!served.reply)
      served.work.abort(new PortholeError('CANCELLED', 'The call was cancelled. Make it again if you need it.'));
  }

  async #receiveLarge(stream: number): Promise<void> {
    if (this.#largeArrivals >= MAX_LARGE_ARRIVALS) return;
    this.#largeArrivals += 1;
    const arrival = collect(this.streams.read(stream), MAX_MESSAGE_BYTES).finally(() => (this.#largeArrivals -= 1));
    const message = decode(await arrival);
    if (message && message.frame.type !== 'large') this.receive(message);
  }

  #send(frame: Frame, bytes?: Uint8Array): void {
    if (this.#closed) return;
    const message = this.#large.get(frame) ?? encode(this.options.id, frame, bytes);
    if (bytes || message.length <= 2 * CHUNK_BYTES) return this.options.publish(message);
    if (message.length > MAX_MESSAGE_BYTES) {
      throw new PortholeError(
        'LIMIT_REACHED',
        'A call or its result is larger than 64 MB. Send or ask for less at a time.',
      );
    }
    this.#large.set(frame, message);
    this.#send({ type: 'large', stream: this.streams.offer([message]) });
  }
}
