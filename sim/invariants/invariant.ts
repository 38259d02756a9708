import type { Fact } from '../world/facts.ts';
import type { World } from '../world/world.ts';

/** Each method throws to report that the invariant is broken. */
export interface Watcher {
  /** Time has moved on to `world.now`, and nothing has happened yet. */
  onTime?(): void;
  /** Called for each fact of a step, in order, once the step is over. */
  onFact?(fact: Fact): void;
  afterStep?(): void;
  /** Faults have stopped, the people have left, and all has had time to settle. The agents are still connected. */
  onSettled?(): void;
  /** The agents have left too, and time has run until nothing was due. */
  onEnd?(): void;
}

export interface Invariant {
  name: string;
  /** Called at the start of each run, so that a watcher can keep its own notes. */
  watch(world: World): Watcher;
}

/** Asserts `holds`. The message is built lazily, because this runs at every step. */
export function must(holds: unknown, otherwise: () => string): asserts holds {
  if (!holds) throw new Error(otherwise());
}
