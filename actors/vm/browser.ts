import pLimit from 'p-limit';
import { ignore, untilAborted } from '../../protocol/abort.ts';
import { messageOf, PortholeError } from '../../protocol/errors.ts';
import { EnteredSecrets } from '../../protocol/redaction/entered-secrets.ts';
import type { Isolation } from '../../protocol/settings.ts';
import type { BrowserOwner, Page, PageChange, PageDriver, Pages } from '../adapters/page/driver.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { fetchThrough } from '../adapters/egress/fetch.ts';
import { EgressProxy, type Route } from '../adapters/egress/proxy.ts';
import type { Launch, Sidecar, Sidecars } from '../adapters/sidecar/sidecar.ts';

/** How long a Chromium that has dropped its connection gets to exit by itself, and so to say why. */
const EXIT_GRACE_MS = 500;

/** The workspace that a browser serves. */
export interface BrowserClient extends Pick<BrowserOwner, 'nextRef' | 'downloadChanged' | 'stayAwake' | 'routesOf'> {
  route: Route;
  /** Returns the listener for that tab's changes. */
  tabOpened(page: Page, opener: Page | undefined): (change: PageChange) => void;
  /** When the browser was last in use, or undefined while it is in use. */
  idleSince(): number | undefined;
  /** Ends the browser because it has reached a limit. */
  end(loss: 'outOfMemory' | 'displaced'): void;
}

export interface BrowserDeps extends Pick<Runtime, 'clock' | 'newId' | 'report'> {
  driver: PageDriver;
}

export type BrowserOptions = Pick<Launch, 'id' | 'isolation' | 'keptProfile'>;

/** A sidecar with its proxy and its page driver, from launch to removal. It serves at most one workspace, ever. */
export class Browser {
  readonly id: string;
  readonly isolation: Isolation;
  readonly tabs = new Map<string, Page>();
  readonly secrets = new EnteredSecrets();
  /** Rejects with the reason, in Chromium's own words, if it does not start. */
  readonly started: Promise<Pages>;
  /** Called when a started browser ends by itself. */
  onExit: () => void = ignore;
  /** The last lines that Chromium has printed. */
  lastOutput: Sidecar['lastOutput'];

  readonly #proxy = new EgressProxy();
  readonly #ending = new AbortController();
  readonly #sidecar: Promise<Sidecar>;
  readonly #listeners = new Map<Page, (change: PageChange) => void>();
  #client: BrowserClient | undefined;
  #pages: Pages | undefined;
  readonly #oneSwitchAtATime = pLimit(1);
  #frozen = false;
  #exited = false;
  #destroyed: Promise<void> | undefined;

  constructor(
    options: BrowserOptions,
    private readonly deps: BrowserDeps,
    private readonly removed: () => void,
    start: Sidecars['launch'],
  ) {
    ({ id: this.id, isolation: this.isolation } = options);
    this.#sidecar = start({
      ...options,
      onConnection: this.#proxy.accept,
      onOutOfMemory: () => this.#client?.end('outOfMemory'),
      trustedKey: this.#proxy.trustedKey,
      signal: this.#ending.signal,
    });
    this.started = this.#connect().catch((error: unknown) => {
      throw isRefusal(error) ? error : startFailure(messageOf(error));
    });
    this.started.then((pages) => (this.#pages = pages), ignore);
  }

  get hasExited(): boolean {
    return this.#exited;
  }

  get isEnding(): boolean {
    return this.#destroyed !== undefined;
  }

  /** A browser that serves no workspace has never been used, so it counts as idle the longest. */
  get idleSince(): number | undefined {
    return this.#client ? this.#client.idleSince() : -Infinity;
  }

  /** Asks the owner to end this browser. The pool treats that as a failed spare; a vm that is still booting ignores it. */
  evict(): void {
    if (this.#client) this.#client.end('displaced');
    else this.onExit();
  }

  serve(client: BrowserClient): void {
    this.#client = client;
    this.#proxy.route = client.route;
    for (const page of this.tabs.values()) this.#listeners.set(page, client.tabOpened(page, undefined));
  }

  refreshRoutes(): void {
    this.#pages?.refreshRoutes?.();
  }

  freeze(): Promise<void> {
    return this.#setFrozen(true);
  }

  thaw(): Promise<void> {
    return this.#setFrozen(false);
  }

  /**
   * Idempotent, and never rejects. A launch that is under way is aborted, and waited for. With `keepSignInsAs`, a
   * disposable browser first hands its sign-ins to the workspace with that id.
   */
  destroy({ keepSignInsAs }: { keepSignInsAs?: string } = {}): Promise<void> {
    return (this.#destroyed ??= (async () => {
      this.#client = undefined;
      this.#listeners.clear();
      this.#ending.abort(startFailure('It was stopped'));
      this.#proxy.close();
      this.started.then((pages) => pages.disconnect(), ignore);
      const sidecar = await this.#sidecar.catch(ignore);
      if (keepSignInsAs)
        await sidecar
          ?.keepSignInsAs?.(keepSignInsAs)
          .catch((error: unknown) => this.deps.report('The present sign-ins could not be kept', error));
      await sidecar?.destroy().catch((error: unknown) => this.deps.report('A browser could not be removed', error));
      this.removed();
    })());
  }

  #setFrozen(frozen: boolean): Promise<void> {
    return this.#oneSwitchAtATime(async () => {
      await this.started.catch(ignore);
      if (this.#frozen === frozen || this.#destroyed || this.#exited) return;
      const sidecar = await this.#sidecar;
      await (frozen ? sidecar.suspend() : sidecar.resume());
      this.#frozen = frozen;
    });
  }

  async #connect(): Promise<Pages> {
    const sidecar = await this.#sidecar;
    this.lastOutput = sidecar.lastOutput;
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
      await new Promise<void>((resolve) => this.deps.clock.after(EXIT_GRACE_MS, resolve));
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
      isConnecting: (url) => this.#proxy.isConnecting(url),
      serverTls: (url) => this.#proxy.serverTls(url),
      socketClose: this.#proxy.socketCloses.find,
      requestSeen: this.#proxy.initiators.record,
      secretEntered: (field, value) => this.secrets.enter(field, value),
      maskSecrets: (text) => this.secrets.redactor.content(text),
      stayAwake: () => this.#client?.stayAwake() ?? ignore,
      routesOf: (tab) => this.#client?.routesOf?.(tab),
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

/** Whether a start was refused before any browser ran. Such an error says what to do, and needs no backoff. */
export const isRefusal = (error: unknown): error is PortholeError =>
  error instanceof PortholeError &&
  ['BROWSER_NOT_INSTALLED', 'SIGN_INS_UNREADABLE', 'EXTENSION_UNAVAILABLE', 'LIMIT_REACHED'].includes(error.code);

export const startFailure = (reason: string): PortholeError =>
  new PortholeError(
    'BROWSER_START_FAILED',
    `The browser did not start. ${reason.replace(/\.$/, '')}. Run "porthole doctor" to see what to fix.`,
  );
