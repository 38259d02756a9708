import pLimit from 'p-limit';
import { lineageOf } from '../../../machines/projections/workspace-model.ts';
import type { LivePage } from '../../adapters/page/live.ts';
import { tryWithin } from '../../adapters/page/cdp/waiting.ts';
import { handlePersonCommand } from '../../workspace/person-commands.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { allowAddress } from './address-bar.ts';
import { openTab, type TabOptions } from './browse.ts';

/** How long reopening waits for a tab that is still closing. */
const CLOSING_TIMEOUT_MS = 3_000;

/** Opens, closes and reopens tabs for one viewer. */
export class TabCommands {
  readonly #oneNewTabAtATime = pLimit(1);
  #closing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly workspace: Workspace,
    private readonly pages: () => LivePage[],
  ) {}

  /** Serialized, so that an address typed just after opening a new tab goes to that tab. */
  open(options: TabOptions = {}): Promise<void> {
    return this.#oneNewTabAtATime(() => openTab(this.workspace, options));
  }

  async close(tab: string): Promise<void> {
    await (this.#closing = this.#close(tab));
  }

  /** Loads the address with a GET. The address is not permitted anew: a page, and not the person, may have chosen it. */
  async reopenTab(): Promise<void> {
    await tryWithin(CLOSING_TIMEOUT_MS, this.#closing);
    const closed = this.workspace.tabStrip.takeLastClosed();
    if (closed) await this.open(closed);
  }

  /** Opens one page of the browser that was closed, or all of them. */
  async reopenPages(only: string | undefined): Promise<void> {
    const { workspace } = this;
    const open = this.pages().map(({ state }) => state.url);
    const urls = workspace.closedBrowsers.take(only).filter((url) => !open.includes(url));
    for (const [index, url] of urls.entries())
      await this.open({ url: await allowAddress(workspace, url), reuseBlank: index === 0 });
  }

  async #close(tab: string): Promise<void> {
    const { workspace } = this;
    const show = () => handlePersonCommand(workspace, { type: 'tab.show', tab });
    const live = this.pages().find(({ id }) => id === tab);
    if ((await live?.mayClose(show)) === false) return;
    const page = workspace.browser?.tabs.get(tab);
    if (!page) return;
    // A panel always has a tab, so that there is an address field to type in.
    if (workspace.model.tabs.length === 1) await this.open();
    const stop = this.#followClosing(tab);
    try {
      await page.close();
      await workspace.runtime.events.flush();
    } finally {
      stop();
    }
  }

  /** Acts as the model loses the tab, so that no panel shows another tab in between. Returns a function that cancels. */
  #followClosing(tab: string): () => void {
    const { workspace } = this;
    const { tabStrip, browser } = workspace;
    const page = browser?.tabs.get(tab);
    let [{ model }, { order }] = [workspace, tabStrip];
    const stop = workspace.watch(() => {
      if (workspace.model.tabs.some(({ id }) => id === tab))
        return void ([model, order] = [workspace.model, tabStrip.order]);
      stop();
      if (!page || workspace.browser !== browser) return;
      const index = order.indexOf(tab);
      tabStrip.noteClosed({ url: page.url, user: page.user, index });
      const next = lineageOf(model, tab)[1] ?? order[index + 1] ?? order[index - 1];
      // The tab that takes its place is there by the person's own doing, so it takes their keys.
      if (next && model.onShow === tab)
        queueMicrotask(() => handlePersonCommand(workspace, { type: 'tab.show', tab: next }));
    });
    return stop;
  }
}
