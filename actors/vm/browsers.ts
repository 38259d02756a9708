import { PortholeError } from '../../protocol/errors.ts';
import type { BrowserSource } from '../adapters/source/source.ts';
import type { EventBus } from '../runtime/event-bus.ts';
import { SINGLETON } from '../runtime/runtime.ts';
import { Browser, type BrowserDeps, type BrowserOptions } from './browser.ts';

const noRoom = (most: number) =>
  new PortholeError(
    'LIMIT_REACHED',
    `This host's limit on browsers is ${most}, and none is idle. Try again soon, or ask the person to raise the setting maxBrowsers.`,
  );

/** Every browser of this host, by the id that the charts know it by, until its last process and file have gone. */
export class Browsers {
  readonly #all = new Map<string, Browser>();
  readonly #refused = new WeakSet<Browser>();

  constructor(
    private readonly deps: BrowserDeps,
    private readonly events: EventBus,
    private readonly maxBrowsers = Infinity,
  ) {}

  get(id: string | null): Browser | undefined {
    return id === null ? undefined : this.#all.get(id);
  }

  /** At `maxBrowsers`, the new browser fails to start, unless it `mayEvict` an idle one. */
  launch(options: BrowserOptions, source: Pick<BrowserSource, 'launch'>, { mayEvict = false } = {}): Browser {
    const hasRoom = mayEvict ? this.#makeRoom() : this.#hasRoom();
    const removed = () => {
      this.#all.delete(options.id);
      this.events.send('host', SINGLETON, { type: 'browser.removed' });
    };
    const browser = new Browser(options, this.deps, removed, (launch) =>
      hasRoom ? source.launch(launch) : Promise.reject(noRoom(this.maxBrowsers)),
    );
    if (!hasRoom) this.#refused.add(browser);
    this.#all.set(options.id, browser);
    this.events.send('host', SINGLETON, { type: 'browser.launched' });
    return browser;
  }

  async destroyAll(): Promise<void> {
    await Promise.all([...this.#all.values()].map((browser) => browser.destroy()));
  }

  #living(): Browser[] {
    return [...this.#all.values()].filter((browser) => !browser.isEnding && !this.#refused.has(browser));
  }

  #hasRoom(): boolean {
    return this.#living().length < this.maxBrowsers;
  }

  /** Evicts the spare first, then the browser that has been idle longest. A browser in use is never evicted. */
  #makeRoom(): boolean {
    const idle = this.#living().filter(({ idleSince }) => idleSince !== undefined);
    for (const browser of idle.sort((a, b) => (a.idleSince ?? 0) - (b.idleSince ?? 0) || 0)) {
      if (!this.#hasRoom()) browser.evict();
    }
    return this.#hasRoom();
  }
}
