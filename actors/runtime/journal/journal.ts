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
/** How many ended actors of each kind are remembered. */
export const MAX_ENDED_ACTORS = 200;
/** After a failed write, a checkpoint is tried this much later. The pause doubles while the store keeps failing. */
const RETRY_MS = 1_000;
const MAX_RETRY_MS = 60_000;

/** The `lifecycle` and `activity` streams. Appends are stored in the order in which they are made. */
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

/** Appends one actor's records to the journal. */
export interface Recorder {
  event(event: { type: string }, after: Snapshot): void;
  ended(last: Snapshot): void;
}

/** Records the events that charts receive. No call waits for a write; a failed one is followed by a gap and a checkpoint. */
export class Journal {
  /** The last `n` of each actor that the store holds. */
  readonly #positions = new Map<string, number>();
  readonly #ended = new Map<string, Set<string>>();
  readonly #pending = new Set<Promise<void>>();
  /** For each living actor, the function that writes a gap and a checkpoint. */
  readonly #living = new Set<() => void>();
  readonly #failureListeners = new Set<() => void>();
  #failing = false;

  constructor(
    private readonly store: JournalStore,
    private readonly clock: Clock,
    private readonly report: (what: string, error: unknown) => void,
  ) {}

  /**
   * Returns the state in which earlier hosts left each actor. An actor whose host died is replayed from its history,
   * and marked as ended. What cannot be read is dropped: a damaged journal must not keep a host from starting.
   */
  async recover(): Promise<{ actor: string; state: ActorState; crashed: boolean }[]> {
    const found = [];
    for (const line of await this.store.latest()) {
      let actor: string | undefined;
      try {
        const last = parseRecord(line);
        this.#positions.set((actor = last.actor), last.n);
        const state = last.type === 'ended' ? last.state : await this.#replay(actor);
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
    let cancelRetry: (() => void) | undefined;
    let ended = false;
    let pauseMs = RETRY_MS;
    const checkpoint = () => this.#append(actor, { type: 'checkpoint', state: stateOf(latest) }, retrySoon);
    const restate = () => {
      cancelRetry?.();
      cancelRetry = undefined;
      this.#append(actor, { type: 'gap' }, retrySoon);
      checkpoint();
    };
    const retrySoon = () => {
      if (ended || cancelRetry) return;
      cancelRetry = this.clock.after(pauseMs, () => {
        pauseMs = this.#failing ? Math.min(2 * pauseMs, MAX_RETRY_MS) : RETRY_MS;
        restate();
      });
    };

    this.#living.add(restate);
    this.#endedOfKind(actor).delete(actor);
    this.#append(actor, { type: 'started', input }, retrySoon);
    return {
      event: (event, after) => {
        latest = after;
        this.#append(actor, { type: 'event', event }, retrySoon);
        if (this.#isLong(actor)) checkpoint();
      },
      ended: (last) => {
        ended = true;
        this.#living.delete(restate);
        cancelRetry?.();
        this.#append(actor, { type: 'ended', state: stateOf(last) });
        this.#retire(actor);
      },
    };
  }

  /** Writes a gap and a checkpoint for every living actor. Call this when the store may have lost records. */
  checkpointAll(): void {
    for (const restate of this.#living) restate();
  }

  /** Calls `listener` when writes begin to fail. Returns a function that stops that. */
  watchFailures(listener: () => void): () => void {
    this.#failureListeners.add(listener);
    return () => this.#failureListeners.delete(listener);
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

  async #replay(actor: string): Promise<ActorState> {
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
        failed?.();
        if (this.#failing) return;
        this.#failing = true;
        this.report('The journal cannot be written', error);
        for (const listener of this.#failureListeners) listener();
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
