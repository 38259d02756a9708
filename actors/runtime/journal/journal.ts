import { parseRecord, Replay, stateOf } from '../../../machines/replay.ts';
import type { Clock } from '../../../protocol/clock.ts';
import {
  JOURNAL_VERSION,
  type ActivityRecord,
  type ActorState,
  type JournalEntry,
  type JournalRecord,
} from '../../../protocol/journal.ts';

/** An actor's history is cut, at a checkpoint, when it reaches this length. */
export const MAX_HISTORY_RECORDS = 1_000;
/** Of each kind, this many actors that have ended are remembered. */
export const MAX_ENDED_ACTORS = 200;
/** A gap is mended after this long. The pause doubles for as long as the store refuses, as a full disk will. */
const MEND_AFTER_MS = 1_000;
const MAX_MEND_AFTER_MS = 60_000;

/** The two streams. Appends are stored in the order in which they are made. */
export interface JournalStore {
  /** With `cut`, this line replaces the actor's earlier ones. */
  append(actor: string, line: string, cut: boolean): Promise<void>;
  drop(actor: string): Promise<void>;
  /** The last line of each actor, oldest first. */
  latest(): Promise<string[]>;
  history(actor: string): Promise<string[]>;
  appendActivity(workspace: string, line: string): Promise<void>;
  purgeActivity(workspace: string): Promise<void>;
}

interface Snapshot {
  value: unknown;
  context: unknown;
}

/** One living actor's pen. */
export interface Recorder {
  event(event: { type: string }, after: Snapshot): void;
  ended(last: Snapshot): void;
}

/** Writes what the charts receive. Nobody waits for it; a record that fails to be stored becomes a gap and a checkpoint. */
export class Journal {
  /** The last `n` of each actor that the store holds. */
  readonly #positions = new Map<string, number>();
  readonly #ended = new Map<string, Set<string>>();
  readonly #pending = new Set<Promise<void>>();
  #failing = false;

  constructor(
    private readonly store: JournalStore,
    private readonly clock: Clock,
    private readonly report: (what: string, error: unknown) => void,
  ) {}

  /**
   * The state in which earlier hosts left each actor. One that never ended, because its host died, is folded from its
   * history, and ended now. What cannot be read is dropped: a damaged journal must not keep a host from starting.
   */
  async recover(): Promise<{ actor: string; state: ActorState; crashed: boolean }[]> {
    const found = [];
    for (const line of await this.store.latest()) {
      let actor: string | undefined;
      try {
        const last = parseRecord(line);
        this.#positions.set((actor = last.actor), last.n);
        const state = last.type === 'ended' ? last.state : await this.#fold(actor);
        if (last.type !== 'ended') this.#append(actor, { type: 'ended', state });
        this.#retire(actor);
        found.push({ actor, state, crashed: last.type !== 'ended' });
      } catch (error) {
        this.report('A history in the journal cannot be read', error);
        if (actor) this.#drop(actor);
      }
    }
    return found;
  }

  begin(actor: string, input: unknown, first: Snapshot): Recorder {
    let latest = first;
    let cancelMend: (() => void) | undefined;
    let ended = false;
    let pauseMs = MEND_AFTER_MS;
    const checkpoint = () => this.#append(actor, { type: 'checkpoint', state: stateOf(latest) }, mendSoon);
    const mendSoon = () => {
      if (ended || cancelMend) return;
      cancelMend = this.clock.after(pauseMs, () => {
        cancelMend = undefined;
        pauseMs = this.#failing ? Math.min(2 * pauseMs, MAX_MEND_AFTER_MS) : MEND_AFTER_MS;
        this.#append(actor, { type: 'gap' }, mendSoon);
        checkpoint();
      });
    };

    this.#endedOfKind(actor).delete(actor);
    this.#append(actor, { type: 'started', input }, mendSoon);
    return {
      event: (event, after) => {
        latest = after;
        this.#append(actor, { type: 'event', event }, mendSoon);
        if (this.#isLong(actor)) checkpoint();
      },
      ended: (last) => {
        ended = true;
        cancelMend?.();
        this.#append(actor, { type: 'ended', state: stateOf(last) });
        this.#retire(actor);
      },
    };
  }

  noteActivity(activity: Omit<ActivityRecord, 'v' | 'at'>): void {
    const record: ActivityRecord = { v: JOURNAL_VERSION, at: this.clock.now(), ...activity };
    this.#track(this.store.appendActivity(record.workspace, JSON.stringify(record)));
  }

  purgeActivity(workspace: string): void {
    this.#track(this.store.purgeActivity(workspace));
  }

  /** Resolves when all that was written so far has been stored, or has failed. */
  async flushed(): Promise<void> {
    await Promise.all(this.#pending);
  }

  async #fold(actor: string): Promise<ActorState> {
    const replay = new Replay();
    for (const line of await this.store.history(actor)) replay.addLine(line);
    const state = replay.states()[actor];
    if (!state) throw new Error(`The history of ${actor} is empty`);
    return stateOf(state);
  }

  #isLong(actor: string): boolean {
    return (this.#positions.get(actor) ?? 0) + 1 >= MAX_HISTORY_RECORDS;
  }

  #append(actor: string, entry: JournalEntry, failed?: () => void): void {
    const cut = (entry.type === 'checkpoint' || entry.type === 'started') && this.#isLong(actor);
    const n = cut ? 0 : (this.#positions.get(actor) ?? -1) + 1;
    this.#positions.set(actor, n);
    const record: JournalRecord = { v: JOURNAL_VERSION, at: this.clock.now(), actor, n, ...entry };
    this.#track(this.store.append(actor, JSON.stringify(record), cut), failed);
  }

  #track(write: Promise<void>, failed?: () => void): void {
    const tracked = write.then(
      () => {
        this.#pending.delete(tracked);
        this.#failing = false;
      },
      (error: unknown) => {
        this.#pending.delete(tracked);
        if (!this.#failing) this.report('The journal cannot be written', error);
        this.#failing = true;
        failed?.();
      },
    );
    this.#pending.add(tracked);
  }

  #endedOfKind(actor: string): Set<string> {
    const kind = actor.slice(0, actor.indexOf('.'));
    const ended = this.#ended.get(kind) ?? new Set();
    this.#ended.set(kind, ended);
    return ended;
  }

  #retire(actor: string): void {
    const ended = this.#endedOfKind(actor).add(actor);
    const [oldest] = ended;
    if (oldest && ended.size > MAX_ENDED_ACTORS && ended.delete(oldest)) this.#drop(oldest);
  }

  #drop(actor: string): void {
    this.#positions.delete(actor);
    this.#track(this.store.drop(actor));
  }
}
