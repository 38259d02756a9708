import { untilAborted } from '../../protocol/abort.ts';

/** Lets callers through one at a time, in the order in which they came. */
export class Mutex {
  #last: Promise<unknown> = Promise.resolve();

  /** `leave` lets the next one in. It must be called whether or not `entered` resolves. */
  join(signal: AbortSignal): { entered: Promise<unknown>; leave: () => void } {
    const ahead = this.#last;
    let left: () => void;
    this.#last = new Promise<void>((resolve) => (left = resolve)).then(() => ahead);
    return { entered: untilAborted(ahead, signal), leave: () => left() };
  }
}
