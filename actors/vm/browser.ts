import { ignore, untilAborted } from '../../protocol/abort.ts';
import { messageOf, PortholeError } from '../../protocol/errors.ts';
import type { Isolation } from '../../protocol/settings.ts';
import type { BrowserOwner, Page, PageChange, Pages } from '../adapters/page/driver.ts';
import type { HostDeps } from '../host/supervisor/host-deps.ts';
import { fetchThrough } from '../adapters/egress/fetch.ts';
import { EgressProxy, type Route } from '../adapters/egress/proxy.ts';
import type { Launch, Sidecar, Sidecars } from '../adapters/sidecar/sidecar.ts';

/** How long a Chromium that has dropped its connection gets to exit by itself, and so to say why. */
const LAST_WORDS_MS = 500;

/** The workspace that a browser serves. */
export interface BrowserClient extends Pick<BrowserOwner, 'nextRef' | 'downloadChanged'> {
  route: Route;
  /** Gives the listener for that tab's changes. */
  tabOpened(page: Page, opener: Page | undefined): (change: PageChange) => void;
  /** When it was last in use, or nothing while it is in use. */
  idleSince(): number | undefined;
  /** Ends the browser, for a bound that it has met. */
  takeAway(loss: 'outOfMemory' | 'displaced'): void;
}

export type BrowserOrder = Pick<Launch, 'id' | 'isolation' | 'keptProfile'>;

/** A sidecar with its proxy and its page driver, from launch to removal. It serves at most one workspace, ever. */
export class Browser {
  readonly id: string;
  readonly isolation: Isolation;
  readonly tabs = new Map<string, Page>();
  /** Rejects with the reason, in Chromium's own words, if it does not start. */
  readonly started: Promise<Pages>;
  /** Called when a started browser ends by itself. */
  onExit: () => void = ignore;

  readonly #proxy = new EgressProxy();
  readonly #ending = new AbortController();
  readonly #sidecar: Promise<Sidecar>;
  readonly #listeners = new Map<Page, (change: PageChange) => void>();
  #client: BrowserClient | undefined;
  #switching: Promise<unknown>;
  #frozen = false;
  #exited = false;
  #destroyed: Promise<void> | undefined;

  constructor(
    order: BrowserOrder,
    private readonly deps: HostDeps,
    private readonly removed: () => void,
    start: Sidecars['launch'],
  ) {
    ({ id: this.id, isolation: this.isolation } = order);
    this.#sidecar = start({
      ...order,
      onConnection: this.#proxy.accept,
      onOutOfMemory: () => this.#client?.takeAway('outOfMemory'),
      trustedKey: this.#proxy.trustedKey,
      signal: this.#ending.signal,
    });
    this.started = this.#connect().catch((error: unknown) => {
      throw isRefusal(error) ? error : startFailure(messageOf(error));
    });
    this.#switching = this.started.catch(ignore);
  }

  get hasExited(): boolean {
    return this.#exited;
  }

  get isEnding(): boolean {
    return this.#destroyed !== undefined;
  }

  /** One that serves no workspace has never been used. */
  get idleSince(): number | undefined {
    return this.#client ? this.#client.idleSince() : -Infinity;
  }

  /** Asks its owner to end it. The pool takes this for the loss of its spare; a vm that is starting it does nothing. */
  giveWay(): void {
    if (this.#client) this.#client.takeAway('displaced');
    else this.onExit();
  }

  serve(client: BrowserClient): void {
    this.#client = client;
    this.#proxy.route = client.route;
    for (const page of this.tabs.values()) this.#listeners.set(page, client.tabOpened(page, undefined));
  }

  freeze(): Promise<void> {
    return this.#setFrozen(true);
  }

  thaw(): Promise<void> {
    return this.#setFrozen(false);
  }

  /** Never rejects. It waits for a launch that is under way, which it has told to stop. */
  destroy(): Promise<void> {
    return (this.#destroyed ??= (async () => {
      this.#client = undefined;
      this.#listeners.clear();
      this.#ending.abort(startFailure('It was stopped'));
      this.#proxy.close();
      this.started.then((pages) => pages.disconnect(), ignore);
      const sidecar = await this.#sidecar.catch(ignore);
      await sidecar?.destroy().catch((error: unknown) => this.deps.report('A browser could not be removed', error));
      this.removed();
    })());
  }

  #setFrozen(frozen: boolean): Promise<void> {
    const switched = this.#switching.then(async () => {
      if (this.#frozen === frozen || this.#destroyed || this.#exited) return;
      const sidecar = await this.#sidecar;
      await (frozen ? sidecar.suspend() : sidecar.resume());
      this.#frozen = frozen;
    });
    this.#switching = switched.catch(ignore);
    return switched;
  }

  async #connect(): Promise<Pages> {
    const sidecar = await this.#sidecar;
    const { signal } = this.#ending;
    signal.throwIfAborted();
    const noteExit = () => {
      if (this.#exited || signal.aborted) return;
      this.#exited = true;
      this.onExit();
    };
    // Registered before the driver's own listeners, so the loss is known by the time that its calls fail.
    sidecar.cdp.once('end', noteExit).once('close', noteExit);
    const died = sidecar.exited.then((reason) => {
      noteExit();
      throw new Error(reason);
    });

    const connected = this.deps.driver.connect(sidecar, this.#owner()).catch(async (error: unknown) => {
      await new Promise<void>((resolve) => this.deps.clock.after(LAST_WORDS_MS, resolve));
      throw error;
    });
    try {
      return await untilAborted(Promise.race([connected, died]), signal);
    } catch (error) {
      connected.then((pages) => pages.disconnect(), ignore);
      throw error;
    }
  }

  #owner(): BrowserOwner {
    return {
      nextRef: () => this.#client?.nextRef() ?? 0,
      nextTabId: () => this.deps.newId('t', 5),
      fetch: (url, options) => fetchThrough(this.#proxy, url, options),
      explainFailure: (url) => this.#proxy.explainFailure(url),
      requestSeen: this.#proxy.initiators.record,
      downloadChanged: (id, change) => this.#client?.downloadChanged(id, change),
      tabOpened: (page, opener) => {
        this.tabs.set(page.id, page);
        if (this.#client) this.#listeners.set(page, this.#client.tabOpened(page, opener));
      },
      tabChanged: (page, change) => {
        const listener = this.#listeners.get(page);
        if (change === 'closed' && this.tabs.delete(page.id)) this.#listeners.delete(page);
        listener?.(change);
      },
    };
  }
}

/** No browser was tried, and the error says what to do. There is no reason to pause before the next attempt. */
export const isRefusal = (error: unknown): error is PortholeError =>
  error instanceof PortholeError &&
  ['BROWSER_NOT_INSTALLED', 'SIGN_INS_UNREADABLE', 'EXTENSION_UNAVAILABLE', 'LIMIT_REACHED'].includes(error.code);

export const startFailure = (reason: string): PortholeError =>
  new PortholeError(
    'BROWSER_START_FAILED',
    `The browser did not start. ${reason.replace(/\.$/, '')}. Run "porthole doctor" to see what to mend.`,
  );
