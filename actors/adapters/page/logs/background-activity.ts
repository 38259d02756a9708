const MAX_KINDS = 200;

/** What has not recurred for this long has stopped. */
const STOPPED_AFTER_MS = 15_000;

/** Occurrences this close together count as one, as when React runs an effect twice. */
const SAME_BURST_MS = 15;

/** How late a busy page's timer may be. */
const LATE_MS = 500;

interface History {
  lastAt: number;
  gapMs?: number;
  /** How often the event has occurred with no action in progress. */
  unprompted: number;
  /** The latest action during which the event occurred, and how often it did. */
  prompt?: { action: object; times: number };
}

const isInRhythm = ({ lastAt, gapMs = Infinity }: History, now: number) =>
  now - lastAt < Math.min(3 * gapMs + LATE_MS, STOPPED_AFTER_MS);

/** Learns what a page does over and over by itself, such as a poll, so that an action is not blamed for it. */
export class BackgroundActivity {
  readonly #seen = new Map<string, History>();

  /**
   * Counts one occurrence, and returns a function that says whether the kind has proved to be background activity.
   * Once is not enough: the same code fetches a list when the page loads and when its Next button is clicked.
   */
  note(kind: string, action: object | undefined): () => boolean {
    const now = performance.now();
    const known = this.#seen.get(kind);
    const history: History = known && isInRhythm(known, now) ? known : { lastAt: -Infinity, unprompted: 0 };
    const step = Number(now - history.lastAt > SAME_BURST_MS);
    const times = action && history.prompt?.action === action ? history.prompt.times : 0;
    if (action) history.prompt = { action, times: times + step };
    else history.unprompted += step;
    if (step && history === known) history.gapMs = Math.max(now - history.lastAt, (history.gapMs ?? 0) / 2);
    history.lastAt = now;
    if (!known && this.#seen.size >= MAX_KINDS) this.#seen.clear();
    this.#seen.set(kind, history);
    const { unprompted } = history;
    return () => unprompted >= 2 || (unprompted === 1 && (history.prompt?.times ?? 0) >= 2);
  }

  forget(): void {
    this.#seen.clear();
  }
}
