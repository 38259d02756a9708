import { optional, type Session } from '../cdp/session.ts';
import type { BrowserServices } from '../tab/browser-services.ts';
import type { Tab } from '../tab/tab.ts';
import { tryWithin } from '../cdp/waiting.ts';

/** A density between 1 and 2 is drawn at 2, so that a CSS pixel is always a whole number of the screen's. */
const DENSE_FROM = 1.1;
/** How long a busy page may hold up the others. */
const BUSY_PAGE_TIMEOUT_MS = 1_000;

/**
 * A screencast has the pixels of the browser's screen, whatever a tab emulates. So while a dense panel shows any tab,
 * the headless screen itself is made dense. Scaling a tab into a larger window would misplace input to cross-site frames.
 */
export class Display {
  readonly #wanting = new Set<Tab>();
  /** The browser has real screens, or is too old to change its headless one. */
  #isFixed = false;

  constructor(
    private readonly browser: Pick<BrowserServices, 'screen' | 'isOwnBrowser'> & { session: Session; tabs: Tab[] },
  ) {}

  /** Records the density at which a panel shows a tab. Pass none when no panel shows it. */
  want(tab: Tab, density = 1): void {
    if (density >= DENSE_FROM) this.#wanting.add(tab);
    else this.#wanting.delete(tab);
    if (this.#needsChange) this.browser.screen.change ??= this.#change();
  }

  get #wanted(): number {
    return this.#wanting.size > 0 ? 2 : 1;
  }

  get #needsChange(): boolean {
    return !this.#isFixed && !this.browser.isOwnBrowser && this.#wanted !== this.browser.screen.density;
  }

  /** Clears viewport overrides first: a tab that has one while the screen changes keeps a wrong pixel ratio. */
  async #change(): Promise<void> {
    const { screen } = this.browser;
    const cleared = this.browser.tabs.map(({ session }) =>
      optional(session.send('Emulation.clearDeviceMetricsOverride')),
    );
    await tryWithin(BUSY_PAGE_TIMEOUT_MS, Promise.all(cleared));
    for (let density; (density = this.#wanted) !== screen.density && !this.#isFixed;) {
      if (await optional(this.#setDensity(density))) screen.density = density;
      else this.#isFixed = true;
    }
    screen.change = undefined;
    for (const { emulation } of this.browser.tabs) emulation.resize();
  }

  async #setDensity(density: number): Promise<boolean> {
    const { session } = this.browser;
    const [screen] = (await session.send('Emulation.getScreenInfos')).screenInfos;
    if (!screen) return false;
    const size = { width: screen.width * density, height: screen.height * density };
    await session.send('Emulation.updateScreen', { screenId: screen.id, devicePixelRatio: density, ...size });
    return true;
  }
}
