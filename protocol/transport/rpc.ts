import { ignore, onAbort } from '../abort.ts';
import type { Clock } from '../clock.ts';
import { PortholeError, problemOf } from '../errors.ts';
import { CHUNK_BYTES } from './framing.ts';
import { decode, encode, type Frame, type Message } from './rpc-frames.ts';
import { collect, Streams } from './streams.ts';

const POLL_MS = 1_000;
const MAX_SILENT_POLLS = 10;
const MAX_OPEN_REQUESTS = 256;
const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;
const MAX_LARGE_ARRIVALS = 8;

interface RpcPeerOptions {
  /** Both peers use the same id. */
  id: string;
  clock: Clock;
  publish: (message: Uint8Array) => void;
  /** Handles a request from the other peer. `signal` aborts when the request is cancelled. */
  serve: (body: unknown, signal: AbortSignal) => Promise<unknown>;
  /** Returns the error for a request that times out because the other peer answers no poll. */
  silence: () => PortholeError;
}

interface OutgoingRequest {
  body: unknown;
  silentPolls: number;
  settle: (outcome: { body: unknown } | Error) => void;
}

interface IncomingRequest {
  work: AbortController;
  reply?: Frame;
}

/**
 * One peer of a two-way RPC connection, over a bus that can lose, delay and duplicate messages. Each request is handled
 * at most once and settles exactly once: the caller polls while it waits, and a lost request or reply is retransmitted.
 */
export class RpcPeer {
  readonly streams: Streams;
  readonly #outgoing = new Map<number, OutgoingRequest>();
  readonly #incoming = new Map<number, IncomingRequest>();
  /** Caches encoded large frames, so that retransmitting one does not copy it. */
  readonly #large = new WeakMap<Frame, Uint8Array>();
  #largeArrivals = 0;
  #lastId = 0;
  /** The other peer's newest request, which lists those of its older requests that still await a reply. */
  #newest = { id: 0, open: new Array<number>() };
  #closed: PortholeError | undefined;

  constructor(private readonly options: RpcPeerOptions) {
    this.streams = new Streams(options.clock, (frame, bytes) => this.#send(frame, bytes));
  }

  request(body: unknown, signal?: AbortSignal): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.#closed) throw this.#closed;
      signal?.throwIfAborted();
      if (this.#outgoing.size >= MAX_OPEN_REQUESTS) {
        throw new PortholeError('LIMIT_REACHED', `${MAX_OPEN_REQUESTS} calls are running. Wait for some to end.`);
      }
      const id = (this.#lastId += 1);
      this.#send({ type: 'request', id, open: [...this.#outgoing.keys()], body });

      const giveUp = (reason: Error) => {
        this.#send({ type: 'cancel', id });
        outgoing.settle(reason);
      };
      const poll = () => {
        if ((outgoing.silentPolls += 1) > MAX_SILENT_POLLS) return giveUp(this.options.silence());
        this.#send({ type: 'poll', id });
        stopPolling = this.options.clock.after(POLL_MS, poll);
      };
      let stopPolling = this.options.clock.after(POLL_MS, poll);
      const stopListening = onAbort(signal, giveUp);
      const outgoing: OutgoingRequest = {
        body,
        silentPolls: 0,
        settle: (outcome) => {
          this.#outgoing.delete(id);
          stopPolling();
          stopListening();
          if (outcome instanceof Error) reject(outcome);
          else resolve(outcome.body);
        },
      };
      this.#outgoing.set(id, outgoing);
    });
  }

  receive({ frame, bytes }: Message): void {
    if (this.#closed) return;
    switch (frame.type) {
      case 'request':
        return this.#serve(frame);
      case 'poll': {
        const incoming = this.#incoming.get(frame.id);
        return this.#send(incoming?.reply ?? { type: incoming ? 'working' : 'unknown', id: frame.id });
      }
      case 'cancel':
        return this.#cancel(frame.id);
      case 'reply':
      case 'working':
      case 'unknown':
        return this.#onResponse(frame);
      case 'large':
        // If this transfer fails, the caller's next poll causes a retransmit.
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
    for (const { settle } of this.#outgoing.values()) settle(reason);
    for (const { work, reply } of this.#incoming.values()) if (!reply) work.abort(reason);
    this.#incoming.clear();
  }

  #onResponse(frame: Extract<Frame, { id: number }>): void {
    const { id } = frame;
    const outgoing = this.#outgoing.get(id);
    if (!outgoing) return;
    if (frame.type === 'working') outgoing.silentPolls = 0;
    if (frame.type === 'unknown')
      this.#send({ type: 'request', id, open: [...this.#outgoing.keys()], body: outgoing.body });
    if (frame.type === 'reply') {
      outgoing.settle(
        frame.problem ? new PortholeError(frame.problem.code, frame.problem.message) : { body: frame.body },
      );
    }
  }

  #serve({ id, open, body }: Extract<Frame, { type: 'request' }>): void {
    if (id > this.#newest.id) this.#newest = { id, open };
    const isWanted = (request: number) => request >= this.#newest.id || this.#newest.open.includes(request);
    for (const old of this.#incoming.keys()) {
      if (isWanted(old)) continue;
      this.#cancel(old);
      this.#incoming.delete(old);
    }
    if (!isWanted(id) || this.#incoming.has(id) || this.#incoming.size >= 2 * MAX_OPEN_REQUESTS) return;

    const incoming: IncomingRequest = { work: new AbortController() };
    this.#incoming.set(id, incoming);
    this.options
      .serve(body, incoming.work.signal)
      .then((answer) => this.#send((incoming.reply = { type: 'reply', id, body: answer })))
      .catch((error: unknown) => {
        this.#send((incoming.reply = { type: 'reply', id, problem: problemOf(error) }));
      });
  }

  /** A cancellation that overtakes its request is remembered, so that the request never runs. */
  #cancel(id: number): void {
    const incoming = this.#incoming.get(id) ?? { work: new AbortController() };
    if (this.#incoming.size < 2 * MAX_OPEN_REQUESTS) this.#incoming.set(id, incoming);
    if (!incoming.reply)
      incoming.work.abort(
        new PortholeError('CANCELLED', 'The call was cancelled. Check what it did before you repeat it.'),
      );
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
