// A document's first snapshot takes several times as long as its next: its listeners are not known, and its helpers have
// never run. So that work is done while the agent thinks about the page that it has opened.
import { optional } from '../cdp/session.ts';
import { hasAskedForListeners, learnListeners } from '../frames/listeners.ts';
import type { Tab } from '../tab/tab.ts';

/** The next step of a batch or a script comes sooner than this, and must not wait behind the warm-up. */
const IDLE_MS = 30;

export class WarmUp {
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly tab: Tab) {}

  /** Call when a navigation has been answered. */
  schedule(): void {
    this.cancel();
    const timer = (this.#timer = setTimeout(() => void optional(this.#run(() => this.#timer === timer)), IDLE_MS));
    timer.unref();
  }

  cancel(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  async #run(isWanted: () => boolean): Promise<void> {
    const { frames, dialogs, crashed, privacy } = this.tab;
    if (crashed || dialogs.open || privacy.isPrivate || frames.main.pending) return;
    const world = await frames.main.world();
    if (hasAskedForListeners(world)) return;
    if ((await world.call('rehearseOutline')) && isWanted()) await learnListeners(world);
  }
}
