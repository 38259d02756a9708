import { json, type Block } from '../../../../protocol/result.ts';
import type { Tab } from '../tab/tab.ts';
import { clip } from '../../../../protocol/quote.ts';
import { originOfFrame } from '../frames/origins.ts';

const MAX_LISTED = 100;

const SAVED = "left to the person's browser, which keeps it with their downloads";
const STOPPED =
  'stopped, as it was not permitted then. The action that began it did happen: look for a link to the file before you repeat that';

/** The downloads of the person's own browser. The extension pauses each until its permission has been checked. */
export class HeldDownloads {
  readonly #all: { name: string; path: null; state: string }[] = [];
  readonly #policies = new WeakMap<Tab, (origin: string) => boolean>();

  /** A download can begin after the call that caused it has returned, so the last call's policy stays in force. */
  setPolicy(tab: Tab, mayDownload: (origin: string) => boolean): void {
    this.#policies.set(tab, mayDownload);
  }

  decide(tab: Tab, frameId: string, named: string): boolean {
    const allowed = this.#policies.get(tab)?.(originOfFrame(tab.frames.get(frameId) ?? tab.frames.main)) ?? false;
    const name = clip(named, 200);
    if (this.#all.push({ name, path: null, state: allowed ? SAVED : STOPPED }) > MAX_LISTED) this.#all.shift();
    tab.observe({ kind: 'download', name });
    return allowed;
  }

  /** Returns undefined if there are none, as in every browser but the person's own. */
  list(): Block[] | undefined {
    return this.#all.length ? [json(this.#all)] : undefined;
  }
}
