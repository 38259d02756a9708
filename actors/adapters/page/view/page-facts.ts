import type { PageState } from '../../../../protocol/panel-state.ts';
import { optional } from '../cdp/session.ts';
import type { Tab } from '../tab/tab.ts';
import { clip } from '../../../../protocol/quote.ts';
import { loadIcon } from './favicon.ts';
import { challengeOf } from './sign-in.ts';

/** Chromium sends no event when a script changes the title. */
const POLL_MS = 1_000;
const MAX_TITLE_CHARS = 300;
const MAX_URL_CHARS = 8_000;

const NAVIGATION_EVENTS = [
  'Page.frameStartedNavigating',
  'Page.frameNavigated',
  'Page.navigatedWithinDocument',
  'Page.domContentEventFired',
  'Page.loadEventFired',
  'Page.frameStoppedLoading',
] as const;

/** The title, address, icon and load state that the panel shows for a tab. They are polled only while watched. */
export class PageFacts {
  icon: string | undefined;
  readonly #watchers = new Set<() => void>();
  #asked = { title: '', canGoBack: false, canGoForward: false };
  #asking: 'idle' | 'asking' | 'askAgain' = 'idle';
  #isEmpty = true;
  #isLookingInside = false;
  #poll: NodeJS.Timeout | undefined;
  #iconAddress: string | undefined;
  /** The document and stage of loading at which the icon was last looked for. */
  #iconSoughtAt = '';

  constructor(private readonly tab: Tab) {
    for (const name of NAVIGATION_EVENTS) tab.session.on(name, () => this.#refresh());
    tab.lifecycleListeners.add(this.announce);
    tab.session.onClose(() => clearInterval(this.#poll));
  }

  get current(): Omit<PageState, 'crashed' | 'pinned' | 'zoom'> {
    const { url, pending, stage } = this.tab.frames.main;
    // As in any browser, the address changes only once the page does, so that one site cannot pass for another.
    const shown = url === 'about:blank' && pending && !this.tab.target.openerId ? pending.url : url;
    const loading = !this.tab.crashed && (pending !== undefined || stage !== 'load');
    const blank = shown === 'about:blank' && this.#isEmpty;
    return { ...this.#asked, url: clip(shown, MAX_URL_CHARS), loading, blank, failure: this.#failure() };
  }

  readonly announce = (): void => {
    for (const changed of this.#watchers) changed();
  };

  watch(changed: () => void): () => void {
    this.#watchers.add(changed);
    this.#poll ??= setInterval(() => this.#refresh(), POLL_MS).unref();
    this.#refresh();
    return () => {
      if (!this.#watchers.delete(changed) || this.#watchers.size > 0) return;
      clearInterval(this.#poll);
      this.#poll = undefined;
    };
  }

  #failure(): string | undefined {
    const { unreachableUrl, loaderId } = this.tab.frames.main;
    if (!unreachableUrl) return undefined;
    if (challengeOf(this.tab)) return 'the site asks for a name and password';
    const { status = 0, failure = 'the request failed' } = this.tab.network.find(loaderId) ?? {};
    // Chromium's own page about a certificate explains it well, and offers a way on.
    if (failure.includes('ERR_CERT_')) return undefined;
    return status >= 400 ? `the server answered ${status}` : clip(failure, MAX_TITLE_CHARS);
  }

  #refresh(): void {
    if (this.#watchers.size === 0) return;
    this.announce();
    void optional(this.#seekIcon());
    void this.#lookInside();
    if (this.#asking !== 'idle') return void (this.#asking = 'askAgain');
    this.#asking = 'asking';
    void optional(this.#ask()).then(() => {
      const isStale = this.#asking === 'askAgain';
      this.#asking = 'idle';
      if (isStale) this.#refresh();
      else this.announce();
    });
  }

  /** The browser process replies to this, so the panel can describe a stuck page too. */
  async #ask(): Promise<void> {
    const { currentIndex, entries } = await this.tab.session.send('Page.getNavigationHistory');
    this.#asked = {
      title: clip(entries[currentIndex]?.title ?? '', MAX_TITLE_CHARS),
      canGoBack: currentIndex > 0,
      canGoForward: currentIndex < entries.length - 1,
    };
  }

  /** A pop-up's opener, or an agent, may draw a whole page in a blank tab. */
  async #lookInside(): Promise<void> {
    const { main } = this.tab.frames;
    if (main.url !== 'about:blank' || this.#isLookingInside) return;
    this.#isLookingInside = true;
    this.#isEmpty = (await optional(main.world().then((world) => world.call('isEmpty')))) ?? true;
    this.#isLookingInside = false;
    this.announce();
  }

  async #seekIcon(): Promise<void> {
    const { main } = this.tab.frames;
    const moment = `${main.loaderId} ${main.stage}`;
    if (main.stage === 'commit' || moment === this.#iconSoughtAt) return;
    this.#iconSoughtAt = moment;
    const address = (await (await main.world()).call('iconAddress')) ?? undefined;
    if (address === this.#iconAddress) return;
    this.#iconAddress = address;
    const icon = address && (await optional(loadIcon(this.tab, address)));
    if (address !== this.#iconAddress) return;
    this.icon = icon;
    this.announce();
  }
}
