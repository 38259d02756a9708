import type { TimelineBreak, TimelineEntry, TimelineUpdate } from '../../../protocol/timeline.ts';

export const isFailure = ({ status }: TimelineEntry): boolean => status === 'failed' || status === 'troubled';

/** One workspace's timeline, and how the person has narrowed it. */
export class Timeline {
  /** Oldest first. */
  entries: TimelineEntry[] = [];
  breaks: readonly TimelineBreak[] = [];
  isCut = false;
  /** Whether the host has sent it yet. */
  isLoaded = false;
  #view: { session?: string; onlyFailures: boolean; asksToClear: boolean } = {
    onlyFailures: false,
    asksToClear: false,
  };

  constructor(
    readonly workspace: string,
    private readonly changed: () => void,
  ) {}

  get view(): Readonly<{ session?: string; onlyFailures: boolean; asksToClear: boolean }> {
    return this.#view;
  }

  /** The entries of the session that it is narrowed to, or all. */
  get ofSession(): TimelineEntry[] {
    const { session } = this.#view;
    return session === undefined ? this.entries : this.entries.filter((entry) => entry.session === session);
  }

  setView(changes: Partial<Timeline['view']>): void {
    this.#view = { ...this.#view, ...changes };
    this.changed();
  }

  apply({ isFirst, entries, removed, breaks, isCut }: TimelineUpdate): void {
    const byNumber = new Map([...(isFirst ? [] : this.entries), ...entries].map((entry) => [entry.n, entry]));
    for (const n of removed) byNumber.delete(n);
    [this.entries, this.breaks, this.isCut, this.isLoaded] = [[...byNumber.values()], breaks, isCut, true];
    this.setView(byNumber.size > 0 ? {} : { session: undefined, onlyFailures: false, asksToClear: false });
  }
}
