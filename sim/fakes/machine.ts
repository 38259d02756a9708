import type { OwnBrowser } from '../../actors/adapters/extension/own-browser.ts';
import type { BrowserOwner, PageDriver, Pages } from '../../actors/adapters/page/driver.ts';
import type { Launch, Sidecar, Sidecars } from '../../actors/adapters/sidecar/sidecar.ts';
import type { Clock } from '../../protocol/clock.ts';
import { PortholeError } from '../../protocol/errors.ts';
import type { AskedIsolation, Isolation } from '../../protocol/settings.ts';
import type { PageCall } from '../../protocol/tools/page-tools.ts';
import { FakeBrowser } from './browser.ts';
import type { Programs } from './installer.ts';
import type { FakePage, Work } from './page.ts';

const BOOT_MS = 400;

/** What really happened to the browsers, whatever the charts believe. */
export type BrowserFact =
  | { type: `browser.${'launched' | 'ready' | 'frozen' | 'thawed' | 'died'}`; browser: FakeBrowser }
  | { type: 'browser.destroyed'; browser: FakeBrowser; healthy: boolean }
  | { type: 'launch.refused' }
  /** `closing` is the host's request, which the page obeys a moment later. */
  | { type: `page.${'opened' | 'closing' | 'closed'}`; page: FakePage }
  /** Includes the page's state when the work began. `behind` means that the browser has resumed and not yet caught up. */
  | {
      type: 'work.began';
      work: Work;
      beside: Work[];
      dialog: boolean;
      crashed: boolean;
      frozen: boolean;
      behind: boolean;
    }
  | { type: 'work.ended'; work: Work };

export type BootFault = 'fails' | 'notInstalled' | { takesMs: number };

/** The sidecars, the person's own browser and the page driver of one simulated host. */
export class FakeMachine implements Sidecars, OwnBrowser, PageDriver {
  /** The browsers that still have a process or a file. */
  readonly browsers = new Map<string, FakeBrowser>();
  readonly swept: string[] = [];
  /** What goes wrong with the next launches. */
  bootFaults: BootFault[] = [];
  programs: Pick<Programs, 'browser'> = { browser: 'installed' };
  #attached: FakeBrowser | undefined;
  readonly #faults = new WeakMap<FakeBrowser, BootFault | undefined>();

  constructor(
    readonly clock: Clock,
    readonly note: (fact: BrowserFact) => void = () => undefined,
    readonly durationOf: (request: PageCall) => number = () => 10,
  ) {}

  resolve(asked: AskedIsolation): Promise<Isolation> {
    return Promise.resolve(asked === 'auto' ? 'sandbox' : asked);
  }

  launch(launch: Launch): Promise<FakeBrowser> {
    const refusal = new PortholeError('BROWSER_NOT_INSTALLED', 'chromium is not installed. Run "porthole install".');
    const fault = this.programs.browser === 'installed' ? this.bootFaults.shift() : 'notInstalled';
    return this.#start(new FakeBrowser(launch, this), fault, refusal);
  }

  // OwnBrowser

  listen(): void {
    // A simulated extension is always paired.
  }

  isConnected(): Promise<boolean> {
    return Promise.resolve(true);
  }

  check(): Promise<{ url: string; version: string }> {
    return Promise.resolve({ url: 'ws://127.0.0.1/extension', version: 'simulated' });
  }

  attach(id: string): Promise<FakeBrowser> {
    const refusal = new PortholeError('EXTENSION_UNAVAILABLE', 'The extension has gone. Open the browser.');
    this.#attached = new FakeBrowser({ id, isolation: 'process' }, this, { isOwn: true });
    return this.#start(this.#attached, this.bootFaults.shift(), refusal);
  }

  /** The person has selected the first of their tabs. */
  borrowSelected(): Promise<string> {
    return Promise.resolve(this.#attached?.pages.find(({ isBorrowed }) => isBorrowed)?.id ?? 'another');
  }

  sweep(id: string): Promise<void> {
    this.swept.push(id);
    return Promise.resolve();
  }

  connect(sidecar: Pick<Sidecar, 'cdp'>, owner: BrowserOwner): Promise<Pages> {
    if (!(sidecar instanceof FakeBrowser))
      return Promise.reject(new Error('A simulated driver needs a simulated browser'));
    const fault = this.#faults.get(sidecar);
    return sidecar.boot(owner, typeof fault === 'object' ? fault.takesMs : BOOT_MS, fault === 'fails');
  }

  #start(browser: FakeBrowser, fault: BootFault | undefined, refusal: PortholeError): Promise<FakeBrowser> {
    if (fault === 'notInstalled') {
      this.note({ type: 'launch.refused' });
      return Promise.reject(refusal);
    }
    this.browsers.set(browser.id, browser);
    this.#faults.set(browser, fault);
    this.note({ type: 'browser.launched', browser });
    return Promise.resolve(browser);
  }
}
