import { ignore } from '../../../protocol/abort.ts';
import type { LiveBrowser, LivePage } from '../../adapters/page/live.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** One viewer's references to the workspace's current browser and its pages. */
export class Tabs {
  browser: LiveBrowser | undefined;
  pages: LivePage[] = [];
  #browserId: string | undefined;
  readonly #watched = new Map<LivePage | LiveBrowser, () => void>();

  constructor(
    private readonly workspace: Workspace,
    private readonly changed: () => void,
  ) {}

  /** Pages are queried only while `watched`, so a hidden panel costs the browser nothing. */
  follow(watched: boolean): void {
    const { tabStrip, source } = this.workspace;
    const running = source.isShownInPanel ? this.workspace.browser : undefined;
    if (running?.id !== this.#browserId) {
      [this.#browserId, this.browser] = [running?.id, undefined];
      running?.started
        .then((pages) => pages.live?.())
        .then((live) => {
          live?.recordPerson(this.workspace.personLogs.of(running));
          if (this.#browserId === running.id) this.browser = live;
          this.changed();
        }, ignore);
    }
    const { browser } = this;
    this.pages = tabStrip.order.flatMap((id) => {
      const page = running?.tabs.get(id);
      return page && browser ? browser.page(page) : [];
    });
    this.#watch(watched && browser ? [browser, ...this.pages] : []);
  }

  close(): void {
    this.#watch([]);
  }

  #watch(wanted: (LivePage | LiveBrowser)[]): void {
    for (const [subject, stop] of this.#watched) if (!wanted.includes(subject) && this.#watched.delete(subject)) stop();
    for (const subject of wanted) {
      if (this.#watched.has(subject)) continue;
      this.#watched.set(subject, 'id' in subject ? subject.watch(this.changed) : subject.watchDownloads(this.changed));
    }
  }
}
