import type { Post } from '../runtime/post.ts';
import { ONLY } from '../runtime/runtime.ts';
import type { Surroundings } from '../runtime/surroundings.ts';
import { Browser, type BrowserOrder } from './browser.ts';

/** Every browser of this host, by the id that the charts know it by, until its last process and file have gone. */
export class Browsers {
  readonly #all = new Map<string, Browser>();

  constructor(
    private readonly surroundings: Surroundings,
    private readonly post: Post,
  ) {}

  get(id: string | null): Browser | undefined {
    return id === null ? undefined : this.#all.get(id);
  }

  launch(order: BrowserOrder): Browser {
    const browser = new Browser(order, this.surroundings, () => {
      this.#all.delete(order.id);
      this.post.send('host', ONLY, { type: 'browser.removed' });
    });
    this.#all.set(order.id, browser);
    this.post.send('host', ONLY, { type: 'browser.launched' });
    return browser;
  }

  async destroyAll(): Promise<void> {
    await Promise.all([...this.#all.values()].map((browser) => browser.destroy()));
  }
}
