import { BoundedMap } from '../../protocol/bounded-map.ts';
import type { Clock } from '../../protocol/clock.ts';
import { mapText } from '../../protocol/map-text.ts';
import { clip } from '../../protocol/quote.ts';
import { EnteredSecrets } from '../../protocol/redaction/entered-secrets.ts';
import { Redactor } from '../../protocol/redaction/redactor.ts';
import type { LateObservation, Step, StepOutcome } from '../../protocol/steps.ts';
import { Listeners } from './listeners.ts';

export const MAX_STEPS = 1_000;
/** For the text of all of a workspace's steps together. */
export const MAX_STEP_LOG_CHARS = 4_000_000;
/** For any one text in a step, such as a `data:` address. What replays a step is of no use in part, so it stays whole. */
const MAX_TEXT_CHARS = 4_000;
const MAX_LATE_PER_STEP = 10;

/** The fields of an observation in which a page words an error, and may repeat what was typed into it. */
const PAGE_ERROR_FIELDS = /\b(message\.text|responseExcerpt|bodyError\.message)$/;

type StepStart = Pick<Step, 'by' | 'tool' | 'tab' | 'target' | 'prompt' | 'condition' | 'effect' | 'result'>;
export type StepDetails = Partial<Omit<Step, 'n' | 'by' | 'beganAt' | 'tookMs' | 'outcome'>>;

/** `amended`: the step has found its tab, or has gained a late failure. */
export type StepChange = 'began' | 'ended' | 'amended';

/** A step that is running. Once it has ended, these methods do nothing. */
export interface OpenStep {
  readonly n: number;
  /** Records the tab that the step has come to work in. */
  setTab(tab: string): void;
  end(outcome: Exclude<StepOutcome, { status: 'running' }>, details?: StepDetails): void;
  /** Returns a new handle and disables this one, for work that goes on after its call has been answered. */
  handOver(): OpenStep;
}

interface Entry {
  /** Not yet masked for the secrets of the present browser, which change with each key that the person presses. */
  held: Step;
  chars: number;
  shown?: { step: Step; redactor: Redactor };
  /** The redactors of browsers that went while the step was running, as its end may still quote them. */
  outlived: Redactor[];
  /** A browser has gone since the step began, so what it still reports can no longer be masked. */
  isSealed: boolean;
}

/**
 * A workspace's latest steps, in memory only. They outlive its browser. Every step that leaves here is a copy, masked
 * for all secrets known by then, so a reader that keeps steps for later should keep their numbers and read them again.
 */
export class StepLog {
  readonly #entries = new Map<number, Entry>();
  readonly #changes = new Listeners<[change: StepChange, n: number]>();
  readonly #sessionsWithDrops = new BoundedMap<string, true>(MAX_STEPS);
  readonly #anyChanges = new Listeners();
  readonly #amendments = new Set<Promise<void>>();
  /** What agents have typed into the present browser. */
  #typed = new EnteredSecrets();
  #lastNumber = 0;
  #chars = 0;
  #hasOverflowed = false;

  constructor(
    private readonly clock: Pick<Clock, 'now'>,
    /** Returns the redactor of the workspace's browser, if it has one. */
    private readonly redactor: () => Redactor | undefined,
  ) {}

  /** The number of the latest step, or 0. */
  get lastNumber(): number {
    return this.#lastNumber;
  }

  /** How many steps have been dropped, for room or because the person cleared them. */
  get dropped(): number {
    return this.#lastNumber - this.#entries.size;
  }

  /** Whether any of those was this session's. */
  hasDropped(session: string): boolean {
    return this.#sessionsWithDrops.has(session);
  }

  /** Whether steps have been dropped for room since the person last cleared them. */
  get hasOverflowed(): boolean {
    return this.#hasOverflowed;
  }

  get isEmpty(): boolean {
    return this.#entries.size === 0;
  }

  get(n: number): Step | undefined {
    const entry = this.#entries.get(n);
    return entry && this.#show(entry);
  }

  /** Oldest first. */
  all(): Step[] {
    return [...this.#entries.values()].map((entry) => this.#show(entry));
  }

  /** The latest step that `matches`, which is given steps that are not masked yet. */
  findLast(matches: (step: Step) => boolean): Step | undefined {
    const entry = [...this.#entries.values()].findLast(({ held }) => matches(held));
    return entry && this.#show(entry);
  }

  /** The steps of a session, by whichever author, from number `from` on, oldest first. */
  of(session: string, from = 1): Step[] {
    return [...this.#entries.values()]
      .filter(({ held: { n, by } }) => n >= from && by.session === session)
      .map((entry) => this.#show(entry));
  }

  /** Calls `listener` synchronously at each change of a step. Returns a function that unsubscribes. */
  watch(listener: (change: StepChange, step: Step) => void): () => void {
    return this.#changes.watch((change, n) => {
      const step = this.get(n);
      if (step) listener(change, step);
    });
  }

  /** Calls its listener whenever `all` may have changed, but for a secret that is entered. It masks nothing by itself. */
  readonly watchAll = this.#anyChanges.watch;

  begin(start: StepStart): OpenStep {
    const n = (this.#lastNumber += 1);
    const held: Step = {
      n,
      by: start.by,
      tool: start.tool,
      beganAt: this.clock.now(),
      tookMs: 0,
      outcome: { status: 'running' },
    };
    const entry: Entry = { held, chars: 0, outlived: [], isSealed: false };
    this.#entries.set(n, entry);
    this.#update(entry, start, 'began');
    return this.#handleFor(entry);
  }

  /** Changes a step, even one that has ended, unless its browser has gone. */
  amend(n: number, details: StepDetails): void {
    const entry = this.#entries.get(n);
    if (entry && !entry.isSealed) this.#update(entry, details, 'amended');
  }

  /** `details` must settle soon, and never reject. */
  amendLater(n: number, details: Promise<StepDetails>): void {
    const amendment = details.then((known) => {
      this.#amendments.delete(amendment);
      this.amend(n, known);
    });
    this.#amendments.add(amendment);
  }

  /** Resolves once the steps that have ended so far have all their details. */
  async amended(): Promise<void> {
    await Promise.all(this.#amendments);
  }

  addLate(n: number, found: LateObservation[]): void {
    const { late = [] } = this.#entries.get(n)?.held ?? {};
    if (late.length < MAX_LATE_PER_STEP) this.amend(n, { late: [...late, ...found].slice(0, MAX_LATE_PER_STEP) });
  }

  /** Keeps a text that step `n` types out of the errors that a page words from now on. It may be a password. */
  noteTyped(n: number, text: string): void {
    this.#typed.enter(String(n), text);
  }

  /** Masks a browser's secrets for good. Call this as the browser goes, since its secrets go with it. */
  seal(redactor: Redactor): void {
    this.#typed = new EnteredSecrets();
    for (const entry of this.#entries.values()) {
      entry.isSealed = true;
      if (redactor === Redactor.withoutSecrets) continue;
      entry.held = entry.shown?.redactor === redactor ? entry.shown.step : masked(entry.held, redactor);
      entry.shown = undefined;
      if (isRunning(entry)) entry.outlived.push(redactor);
    }
    this.#anyChanges.emit();
  }

  /** Forgets every step that has ended. */
  clear(): void {
    this.#hasOverflowed = false;
    for (const entry of this.#entries.values()) if (!isRunning(entry)) this.#drop(entry);
    this.#anyChanges.emit();
  }

  #handleFor(entry: Entry): OpenStep {
    let isHandedOver = false;
    const isOpen = () => !isHandedOver && isRunning(entry);
    return {
      n: entry.held.n,
      setTab: (tab) => {
        if (isOpen() && entry.held.tab !== tab) this.#update(entry, { tab }, 'amended');
      },
      end: (outcome, details) => {
        if (!isOpen()) return;
        this.#update(entry, { ...details, outcome, tookMs: this.clock.now() - entry.held.beganAt }, 'ended');
        entry.outlived = [];
      },
      handOver: () => {
        isHandedOver = true;
        return this.#handleFor(entry);
      },
    };
  }

  #update(entry: Entry, details: Partial<Step>, change: StepChange): void {
    let chars = 0;
    const step = { ...entry.held, ...entry.outlived.reduce(masked, details) };
    entry.held = mapText(step, (text, path) => {
      const short = path.includes('replay') ? text : clip(text, MAX_TEXT_CHARS);
      const kept = PAGE_ERROR_FIELDS.test(path.slice(-2).join('.')) ? this.#typed.redactor.content(short) : short;
      chars += kept.length;
      return kept;
    });
    entry.shown = undefined;
    this.#chars += chars - entry.chars;
    entry.chars = chars;
    this.#makeRoom(entry);
    this.#changes.emit(change, entry.held.n);
    this.#anyChanges.emit();
  }

  /** Running steps stay: the limits on calls and tasks bound them. */
  #makeRoom(latest: Entry): void {
    for (const entry of this.#entries.values()) {
      if (this.#entries.size <= MAX_STEPS && this.#chars <= MAX_STEP_LOG_CHARS) return;
      if (entry === latest || isRunning(entry)) continue;
      this.#drop(entry);
      this.#hasOverflowed = true;
    }
  }

  #drop({ held, chars }: Entry): void {
    this.#entries.delete(held.n);
    this.#sessionsWithDrops.set(held.by.session, true);
    this.#chars -= chars;
  }

  #show(entry: Entry): Step {
    const redactor = this.redactor() ?? Redactor.withoutSecrets;
    if (entry.shown?.redactor !== redactor) entry.shown = { step: masked(entry.held, redactor), redactor };
    return entry.shown.step;
  }
}

const isRunning = ({ held }: Entry) => held.outcome.status === 'running';

const masked = <Data>(data: Data, redactor: Redactor): Data => mapText(data, (text) => redactor.report(text));
