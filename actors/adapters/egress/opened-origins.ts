import { hostOf } from './addresses.ts';

const MAX_ORIGINS = 1_024;

/** The origins that the agent or the person asked for by address. No page can add one. */
export class OpenedOrigins {
  /** The host of each origin. */
  readonly #origins = new Map<string, string>();

  add({ origin, hostname }: URL): void {
    this.#origins.delete(origin);
    this.#origins.set(origin, hostOf(hostname));
    const [oldest] = this.#origins.keys();
    if (oldest && this.#origins.size > MAX_ORIGINS) this.#origins.delete(oldest);
  }

  hasOrigin(url: URL): boolean {
    // A server that is opened over http may move on to https, and nothing but the scheme changes.
    return this.#origins.has(url.origin) || this.#origins.has(url.origin.replace(/^https:/, 'http:'));
  }

  hasHost(host: string): boolean {
    return [...this.#origins.values()].includes(host);
  }

  clear(): void {
    this.#origins.clear();
  }
}
