import { tryWithin } from '../cdp/waiting.ts';
import type { Tab } from '../tab/tab.ts';

const PAGE_TIMEOUT_MS = 300;

/** How long after an error or a hot update a page may take to draw an overlay, or to go blank. */
const AFTERMATH_MS = 5_000;

/** Looks for an error overlay or a page that has gone blank, but only after a sign of trouble: a quiet page is not asked. */
export class SymptomCheck {
  #troubleAt = -Infinity;
  #lookedAt = 0;
  /** What the latest look found, so that a symptom which stays is logged once. */
  #found: string | undefined;

  constructor(private readonly tab: Pick<Tab, 'log' | 'frames' | 'dialogs' | 'crashed' | 'network'>) {
    tab.log.onAppend((observation) => {
      const { kind, at } = observation;
      if (kind === 'console.error' || kind === 'request.failed' || kind === 'hotUpdate') this.#troubleAt = at;
      if (kind === 'navigation' && !observation.isSameDocument) this.#found = undefined;
    });
  }

  /** Logs what it finds. */
  async run(): Promise<void> {
    const { log, frames, dialogs, crashed, network } = this.tab;
    const now = performance.now();
    const isQuiet = this.#lookedAt >= this.#troubleAt + AFTERMATH_MS && this.#lookedAt >= network.pushedAt;
    if (isQuiet || crashed || dialogs.open || frames.main.pending) return;
    this.#lookedAt = now;
    const looking = frames.main.world().then((world) => world.call('symptoms'));
    const seen = await tryWithin(PAGE_TIMEOUT_MS, looking);
    if (!seen) return;
    const found = seen.overlay ?? (seen.hasGoneBlank ? '' : undefined);
    if (found !== this.#found && found !== undefined)
      log.append(found ? { kind: 'overlay', text: found } : { kind: 'blanked' });
    this.#found = found;
  }
}
