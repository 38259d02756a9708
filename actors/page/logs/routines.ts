const MAX_KINDS = 200;

/** What has not recurred for this long has stopped. */
const STOPPED_AFTER_MS = 15_000;

/** Learns what a page does over and over by itself, such as a poll, so that an action is not blamed for it. */
export class Routines {
  readonly #seen = new Map<string, { times: number; lastAt: number }>();

  /** Notes one more of this kind, and tells whether it had already happened `times` times unprompted. */
  isRoutine(kind: string, prompted: boolean, times = 2): boolean {
    const now = performance.now();
    const known = this.#seen.get(kind);
    const before = known && now - known.lastAt < STOPPED_AFTER_MS ? known.times : 0;
    if (!prompted) {
      if (this.#seen.size >= MAX_KINDS) this.#seen.clear();
      this.#seen.set(kind, { times: before + 1, lastAt: now });
    }
    return before >= times;
  }

  forget(): void {
    this.#seen.clear();
  }
}
