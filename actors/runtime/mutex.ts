import { untilAborted } from '../../protocol/abort.ts';

/** A first-in, first-out lock whose waiters can be cancelled. */
export class Mutex {
  #last: Promise<unknown> = Promise.resolve();

  /** Joins the queue at once. `release` must be called whether or not `acquired` resolves, and is idempotent. */
  lock(signal: AbortSignal): { acquired: Promise<unknown>; release: () => void } {
    const ahead = this.#last;
    let release: () => void;
    this.#last = new Promise<void>((resolve) => (release = resolve)).then(() => ahead);
    return { acquired: untilAborted(ahead, signal), release: () => release() };
  }
}
