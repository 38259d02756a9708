/** Longer than the usual limit between the clicks of a double click. */
const AFTER_PICK_MS = 600;

/** Keeps from the page the press that picks an element, and those that follow it too closely to be meant. */
export class PickGuard {
  #pickedAt = -Infinity;
  readonly #withheld = { pointer: false, enter: false };

  /** Whether a press now would follow a pick too closely. */
  get isTooSoon(): boolean {
    return performance.now() - this.#pickedAt < AFTER_PICK_MS;
  }

  notePick(): void {
    this.#pickedAt = performance.now();
  }

  /** Call when a press begins. `continues` is for the second click of a double click, or a key's auto-repeat. */
  notePress(kind: 'pointer' | 'enter', { isPicking, continues }: { isPicking: boolean; continues: boolean }): void {
    this.#withheld[kind] = isPicking || this.isTooSoon || (continues && this.#withheld[kind]);
  }

  /** Whether the page gets none of the current press, its release included. */
  withholds(kind: 'pointer' | 'enter'): boolean {
    return this.#withheld[kind];
  }
}
