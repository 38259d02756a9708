import { optional } from '../cdp/session.ts';
import type { Tab } from '../tab/tab.ts';

/** Loads an address that the person entered. The address field shows it meanwhile, but never one that a page chose. */
export class EnteredAddress {
  #entry: { url: string; reply?: { loaderId?: string } } | undefined;

  constructor(
    private readonly tab: Pick<Tab, 'session' | 'frames'>,
    private readonly changed: () => void,
  ) {}

  /** Chromium replies to `Page.navigate` once the server has answered, which is a little before the page commits. */
  get url(): string | undefined {
    const { url, reply } = this.#entry ?? {};
    const { pending } = this.tab.frames.main;
    return !reply || (pending && pending.loaderId === reply.loaderId) ? url : undefined;
  }

  /** Asks for the navigation once `ready` resolves, unless it has been abandoned or replaced by then. */
  async load(url: string, ready: Promise<void>): Promise<void> {
    const entry = (this.#entry = { url });
    this.changed();
    await optional(ready);
    if (this.#entry !== entry) return;
    void optional(this.tab.session.send('Page.navigate', { url })).then((reply) => {
      if (this.#entry === entry) this.#entry = { url, reply: reply ?? {} };
      this.changed();
    });
  }

  abandon(): void {
    this.#entry = undefined;
    this.changed();
  }
}
