import { ignore, onAbort, untilAborted } from './abort.ts';
import type { Clock } from './clock.ts';

/** `setTimeout` takes nothing longer. */
export const MAX_DELAY_MS = 2 ** 31 - 1;

/** A time limit, and the error to abort with when it is reached. */
interface Limit {
  afterMs: number;
  error?: () => Error;
}

/**
 * The time limit and the cancellation of a piece of work, in one value that is handed down to everything it waits on.
 * A child ends no later than its parent, and is cancelled with it.
 */
export class Deadline {
  readonly #controller = new AbortController();
  readonly #stopListening: () => void;
  #cancelTimer: () => void = ignore;
  #expiresAt = Infinity;

  /** A deadline with no time limit yet, which only `cancellation` or `abort` ends. */
  constructor(
    private readonly clock: Clock,
    cancellation?: AbortSignal,
  ) {
    this.#stopListening = onAbort(cancellation, (reason) => this.abort(reason));
  }

  /** Aborts on cancellation or when the time is up, with the error to report. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  get remainingMs(): number {
    return Math.max(0, this.#expiresAt - this.clock.now());
  }

  abort(reason?: Error): void {
    this.#cancelTimer();
    this.#controller.abort(reason);
  }

  /** The caller must `dispose` of the child. `within` does that by itself. */
  child(limit?: Limit): Deadline {
    const child = new Deadline(this.clock, this.signal);
    child.#expiresAt = this.#expiresAt;
    if (!limit || this.signal.aborted) return child;
    const afterMs = Math.min(limit.afterMs, MAX_DELAY_MS);
    child.#expiresAt = Math.min(this.#expiresAt, this.clock.now() + afterMs);
    child.#cancelTimer = this.clock.after(afterMs, () => child.abort(limit.error?.()));
    return child;
  }

  /** Stops the timer and detaches from the parent, without aborting. */
  dispose(): void {
    this.#cancelTimer();
    this.#stopListening();
  }

  /** Runs `work` under a child deadline. */
  async within<Value>(limit: Limit, work: (deadline: Deadline) => Promise<Value>): Promise<Value> {
    const child = this.child(limit);
    try {
      return await work(child);
    } finally {
      child.dispose();
    }
  }

  /** Returns undefined if `wait` fails or takes longer than `afterMs`. Throws only if this deadline itself ends. */
  async waitAtMost<Value>(afterMs: number, wait: (deadline: Deadline) => Promise<Value>): Promise<Value | undefined> {
    const value = await this.within({ afterMs }, wait).catch(ignore);
    this.signal.throwIfAborted();
    return value;
  }

  /** Rejects when this deadline ends. `work` itself is not cancelled. */
  race<Value>(work: Promise<Value>): Promise<Value> {
    return untilAborted(work, this.signal);
  }
}
