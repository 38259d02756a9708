import { PortholeError } from '../../protocol/errors.ts';
import type { EventBus } from '../runtime/event-bus.ts';
import { SINGLETON } from '../runtime/runtime.ts';
import type { HostDeps } from '../host/supervisor/host-deps.ts';
import { Browser, type BrowserOrder } from './browser.ts';

const noRoom = (most = 0) =>
  new PortholeError(
    'LIMIT_REACHED',
    `This host's limit on browsers is ${most}, and none is idle. Try again soon, or ask the person to raise the setting maxBrowsers.`,
  );

/** Every browser of this host, by the id that the charts know it by, until its last process and file have gone. */
export class Browsers {
  readonly #all = new Map<string, Browser>();
  readonly #refused = new WeakSet<Browser>();

  constructor(
    private readonly deps: HostDeps,
    private readonly events: EventBus,
  ) {}

  get(id: string | null): Browser | undefined {
    return id === null ? undefined : this.#all.get(id);
  }

  /** With no room, the browser fails to start. Only one that somebody `isWaiting` for takes the place of another. */
  launch(order: BrowserOrder, { isWaiting = false } = {}): Browser {
    const { sidecars } = this.deps;
    const hasRoom = isWaiting ? this.#makeRoom() : this.#hasRoom();
    const removed = () => {
      this.#all.delete(order.id);
      this.events.send('host', SINGLETON, { type: 'browser.removed' });
    };
    const browser = new Browser(order, this.deps, removed, (launch) =>
      hasRoom ? sidecars.launch(launch) : Promise.reject(noRoom(sidecars.maxBrowsers)),
    );
    if (!hasRoom) this.#refused.add(browser);
    this.#all.set(order.id, browser);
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
    return this.#living().length < (this.deps.sidecars.maxBrowsers ?? Infinity);
  }

  /** The spare goes first, and then whichever has been idle longest. One that is in use never does. */
  #makeRoom(): boolean {
    const idle = this.#living().filter(({ idleSince }) => idleSince !== undefined);
    for (const browser of idle.sort((a, b) => (a.idleSince ?? 0) - (b.idleSince ?? 0) || 0)) {
      if (!this.#hasRoom()) browser.giveWay();
    }
    return this.#hasRoom();
  }
}
