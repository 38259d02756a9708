import { BoundedMap } from '../../../../protocol/bounded-map.ts';
import { MAX_STORAGE_ORIGINS } from '../../../../protocol/storage-state.ts';

/** One browser context, with cookies and storage of its own. The default user has no `name` and no `contextId`. */
export class User {
  /** The person has clicked, typed or navigated in one of this user's tabs, and so may have signed in. */
  isUsedByPerson = false;
  /**
   * Set while the HTTP cache may hold a response to an added header, which Chromium stores even if it bypasses the cache.
   * Each such request sets a new object.
   */
  cacheTaint: object | undefined;
  hasForgottenOrigins = false;
  readonly #origins = new BoundedMap<string, true>(MAX_STORAGE_ORIGINS);

  constructor(
    readonly name?: string,
    readonly contextId?: string,
  ) {}

  /** The origins that may have localStorage, which CDP cannot list. */
  get origins(): string[] {
    return [...this.#origins.keys()];
  }

  noteOrigin(origin: string): void {
    if (!/^https?:\/\//.test(origin)) return;
    this.hasForgottenOrigins ||= !this.#origins.delete(origin) && this.#origins.size >= MAX_STORAGE_ORIGINS;
    this.#origins.set(origin, true);
  }
}
