import type { Observation, ObservationKind, PageEvent } from '../../../../protocol/observations.ts';
import { ofKind } from '../../../../protocol/observations.ts';

export const MAX_REQUESTS = 1_000;
export const MAX_CONSOLE_MESSAGES = 1_000;
const MAX_EVENTS = 500;
const MAX_CHATTER = 50;

/** A flood of console errors leaves this many other messages in place. */
const RESERVED_CONSOLE_MESSAGES = MAX_CONSOLE_MESSAGES / 10;

/** Each kind has its own bound, so that a flood of one kind cannot evict another. The two console kinds share one. */
const BOUNDS: Record<ObservationKind, number> = {
  'request.began': MAX_REQUESTS,
  'request.ended': MAX_REQUESTS,
  'request.failed': MAX_EVENTS,
  'cookie.refused': MAX_EVENTS,
  'route.skipped': MAX_EVENTS,
  'socket.message': MAX_EVENTS,
  'socket.chatter': MAX_CHATTER,
  'socket.closed': MAX_EVENTS,
  hotUpdate: MAX_EVENTS,
  overlay: MAX_EVENTS,
  blanked: MAX_EVENTS,
  paused: MAX_EVENTS,
  'console.error': MAX_CONSOLE_MESSAGES,
  'console.message': MAX_CONSOLE_MESSAGES,
  navigation: MAX_EVENTS,
  'popup.requested': MAX_EVENTS,
  'popup.opened': MAX_EVENTS,
  'popup.blocked': MAX_EVENTS,
  download: MAX_EVENTS,
  'dialog.opened': MAX_EVENTS,
  'dialog.closed': MAX_EVENTS,
  'dialog.suppressed': MAX_EVENTS,
  fileChooser: MAX_EVENTS,
  'prompt.refused': MAX_EVENTS,
};

type Listener = (observation: Observation) => void;

/** Everything that was observed in one tab, numbered in order. A reader keeps a cursor: the last `seq` that it saw. */
export class ObservationLog {
  #cursor = 0;
  readonly #byKind = new Map<ObservationKind, Observation[]>();
  readonly #appendListeners: Listener[] = [];
  readonly #evictListeners: Listener[] = [];

  /** The `seq` of the latest observation, or 0. */
  get cursor(): number {
    return this.#cursor;
  }

  append(event: PageEvent): Observation {
    const observation = { ...event, seq: (this.#cursor += 1), at: performance.now() };
    this.#kept(event.kind).push(observation);
    const evicted = this.#overflowing(event.kind)?.shift();
    if (evicted) for (const listener of this.#evictListeners) listener(evicted);
    for (const listener of this.#appendListeners) listener(observation);
    return observation;
  }

  /** Moves an observation to the end under a new number, so that a repeat takes no room but readers still see it. */
  repeat(observation: Observation): Observation {
    const kept = this.#kept(observation.kind);
    const index = kept.lastIndexOf(observation);
    if (index >= 0) kept.splice(index, 1);
    return this.append(observation);
  }

  /** The observations of these kinds that came after `cursor`, oldest first. */
  since<Kind extends ObservationKind>(cursor: number, ...kinds: Kind[]): Observation<Kind>[] {
    const found = kinds.flatMap((kind) => {
      const kept = this.#kept(kind);
      return kept.slice(kept.findLastIndex(({ seq }) => seq <= cursor) + 1);
    });
    return ofKind(found, ...kinds).sort((one, other) => one.seq - other.seq);
  }

  /** Forgets these kinds. Numbering goes on, so cursors stay valid. */
  clear(...kinds: ObservationKind[]): void {
    for (const kind of kinds) this.#byKind.delete(kind);
  }

  onAppend(listener: Listener): void {
    this.#appendListeners.push(listener);
  }

  onEvict(listener: Listener): void {
    this.#evictListeners.push(listener);
  }

  #kept(kind: ObservationKind): Observation[] {
    const kept = this.#byKind.get(kind) ?? [];
    this.#byKind.set(kind, kept);
    return kept;
  }

  /** The list that must lose its oldest entry, now that `kind` has grown. */
  #overflowing(kind: ObservationKind): Observation[] | undefined {
    if (kind !== 'console.error' && kind !== 'console.message')
      return this.#kept(kind).length > BOUNDS[kind] ? this.#kept(kind) : undefined;
    const [errors, others] = [this.#kept('console.error'), this.#kept('console.message')];
    if (errors.length + others.length <= BOUNDS[kind]) return undefined;
    return others.length > RESERVED_CONSOLE_MESSAGES ? others : errors;
  }
}
