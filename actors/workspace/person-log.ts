import type { PersonLog, PersonStep } from '../adapters/page/live.ts';
import type { Recordings } from '../recording/recordings.ts';
import type { StepLog } from '../runtime/step-log.ts';
import type { Browser } from '../vm/browser.ts';

/** Takes what the person does in the panel into the step log, for the session whose recording it belongs to. */
export class PersonLogs {
  /** Each ends a step that is still open. */
  readonly #flushes = new Set<() => Promise<void>>();

  constructor(
    private readonly steps: StepLog,
    private readonly recordings: Pick<Recordings, 'sessionRecording' | 'beforeReading'>,
  ) {
    recordings.beforeReading(() => Promise.all([...this.#flushes].map((flush) => flush())));
  }

  /** A browser that is ending begins no step, as its secrets can no longer be masked. */
  of(browser: Pick<Browser, 'isEnding'>): PersonLog {
    const sessionOf = (tab: string) => (browser.isEnding ? undefined : this.recordings.sessionRecording(tab));
    return {
      isRecording: (tab) => sessionOf(tab) !== undefined,
      begin: (tab, tool, flush) => {
        const session = sessionOf(tab);
        if (session === undefined) return undefined;
        const open = this.steps.begin({ by: { kind: 'person', session }, tool, tab });
        return this.#stepOf(open.n, flush, (details) => open.end({ status: 'done' }, details));
      },
    };
  }

  #stepOf(n: number, flush: () => Promise<void>, end: PersonStep['end']): PersonStep {
    const { steps } = this;
    this.#flushes.add(flush);
    return {
      end: (details) => {
        this.#flushes.delete(flush);
        end(details);
      },
      addLate: (found) => steps.addLate(n, found),
      resume: (next) =>
        steps.lastNumber === n && steps.get(n)
          ? this.#stepOf(n, next, (details) => steps.amend(n, details))
          : undefined,
    };
  }
}
