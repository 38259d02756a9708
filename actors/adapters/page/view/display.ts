import { optional, type Session } from '../cdp/session.ts';
import type { BrowserServices } from '../tab/browser-services.ts';
import type { Tab } from '../tab/tab.ts';
import { tryWithin } from '../cdp/waiting.ts';

/** A density between 1 and 2 is drawn at 2, so that a CSS pixel is always a whole number of the screen's. */
const DENSE_FROM = 1.1;
/** Every tab is drawn at the screen's density, so a zoom that would need more is enlarged by the panel. */
const MAX_DENSITY = 4;
/** How long a busy page may hold up the others. */
const BUSY_PAGE_TIMEOUT_MS = 1_000;

/**
 * A screencast has the pixels of the browser's screen, whatever a tab emulates. So while a dense panel shows any tab,
 * or a zoomed one, the headless screen itself is made dense.
 * Scaling a tab into a larger window would misplace input to cross-site frames.
 */
export class Display {
  readonly #wanting = new Map<Tab, { pixelRatio: number; zoom: number }>();
  /** The browser has real screens, or is too old to change its headless one. */
  #isFixed = false;

  constructor(
    private readonly browser: Pick<BrowserServices, 'screen' | 'isOwnBrowser'> & { session: Session; tabs: Tab[] },
  ) {}

  /** Records the density and the zoom at which a panel shows a tab. Pass neither when no panel shows it. */
  want(tab: Tab, density = 1, zoom = 1): void {
    if (density >= DENSE_FROM || zoom > 1) this.#wanting.set(tab, { pixelRatio: density >= DENSE_FROM ? 2 : 1, zoom });
    else this.#wanting.delete(tab);
    if (this.#needsChange) this.browser.screen.change ??= this.#change();
  }

  get #wanted(): { density: number; pixelRatio: number } {
    const wanting = [...this.#wanting.values()];
    const pixelRatio = Math.max(1, ...wanting.map((each) => each.pixelRatio));
    const zoom = Math.max(1, ...wanting.map((each) => each.zoom));
    return { density: Math.min(MAX_DENSITY, Math.ceil(pixelRatio * zoom)), pixelRatio };
  }

  get #needsChange(): boolean {
    const { screen, isOwnBrowser } = this.browser;
    const { density, pixelRatio } = this.#wanted;
    return !this.#isFixed && !isOwnBrowser && (density !== screen.density || pixelRatio !== screen.pixelRatio);
  }

  /** Clears viewport overrides first: a tab that has one while the screen changes keeps a wrong pixel ratio. */
  async #change(): Promise<void> {
    const { screen } = this.browser;
    const cleared = this.browser.tabs.map(({ session }) =>
      optional(session.send('Emulation.clearDeviceMetricsOverride')),
    );
    await tryWithin(BUSY_PAGE_TIMEOUT_MS, Promise.all(cleared));
    while (this.#needsChange) {
      const wanted = this.#wanted;
      if (await optional(this.#setDensity(wanted.density))) Object.assign(screen, wanted);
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
