import type { Clock } from '../../protocol/clock.ts';

interface Timer {
  at: number;
  fire: () => void;
  owner: object | undefined;
}

/** A manual clock that advances one timer at a time, so that chained delays never drift. */
export class VirtualClock implements Clock {
  #now = 0;
  /** Sorted with the next timer last. Of two timers that are due together, the older fires first. */
  #timers: Timer[] = [];
  readonly #dead = new WeakSet();

  now(): number {
    return this.#now;
  }

  after(delayMs: number, fire: () => void, owner?: object): () => void {
    const timer = { at: this.#now + delayMs, fire, owner };
    if (!owner || !this.#dead.has(owner))
      this.#timers.splice(this.#timers.findLastIndex(({ at }) => at > timer.at) + 1, 0, timer);
    return () => {
      const index = this.#timers.indexOf(timer);
      if (index >= 0) this.#timers.splice(index, 1);
    };
  }

  /** The clock of one process. After `kill`, none of its timers ever fires. */
  forProcess(): Clock & { kill(): void } {
    const owner = {};
    return {
      now: () => this.#now,
      after: (delayMs, fire) => this.after(delayMs, fire, owner),
      kill: () => {
        this.#dead.add(owner);
        this.#timers = this.#timers.filter((timer) => timer.owner !== owner);
      },
    };
  }

  /** When the next timer is due, or Infinity. */
  get nextDeadline(): number {
    return this.#timers.at(-1)?.at ?? Infinity;
  }

  /** Every time at which something is due, soonest first. */
  deadlines(): number[] {
    return [...new Set(this.#timers.map(({ at }) => at))].reverse();
  }

  /** `time` must not be later than `nextDeadline`. */
  moveTo(time: number): void {
    this.#now = time;
  }

  fireNext(): void {
    this.#timers.pop()?.fire();
  }
}
