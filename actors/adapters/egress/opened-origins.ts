import { BoundedMap } from '../../../protocol/bounded-map.ts';
import { hostOf } from './addresses.ts';

const MAX_ORIGINS = 1_024;

/** The origins that the agent or the person navigated to explicitly. A page cannot add one. */
export class OpenedOrigins {
  /** Maps each origin to its host. */
  readonly #origins = new BoundedMap<string, string>(MAX_ORIGINS);

  add({ origin, hostname }: URL): void {
    this.#origins.set(origin, hostOf(hostname));
  }

  hasOrigin(url: URL): boolean {
    // A server that was opened over http may redirect to https on the same host.
    return this.#origins.has(url.origin) || this.#origins.has(url.origin.replace(/^https:/, 'http:'));
  }

  hasHost(host: string): boolean {
    return [...this.#origins.values()].includes(host);
  }

  clear(): void {
    this.#origins.clear();
  }
}
