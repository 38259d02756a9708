import { EventEmitter, once } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { ignore } from '../../../protocol/abort.ts';

const MAX_ENTRIES = 4_096;
/** The browser reports a request before it sends it, but by another path, which may be the slower. */
const REPORT_TIMEOUT_MS = 5_000;
const STALE_AFTER_MS = 60_000;
/** Chromium sends a request again at once, unreported, if a connection that it had kept is closed without an answer. */
const RETRY_WINDOW_MS = 250;

/** What the browser itself says of a request. */
export interface RequestInitiator {
  method: string;
  url: string;
  /** It loads a tab's own page, rather than a frame or a part of one. */
  isPage: boolean;
  /** The URLs of the documents and redirects that had a say in it; empty if that cannot be told. */
  madeBy: string[];
}

interface Entry {
  initiator: RequestInitiator;
  unused: number;
  /** When it was last reported or used. */
  at: number;
}

/** Says who made a request whose headers do not. Each sighting vouches for one request. */
export class InitiatorLog {
  readonly #entries = new Map<string, Entry>();
  readonly #reports = new EventEmitter().setMaxListeners(0);

  readonly record = (initiator: RequestInitiator): void => {
    const key = `${initiator.method} ${initiator.url}`;
    const earlier = this.#entries.get(key);
    const unused = earlier && isDeepStrictEqual(earlier.initiator, initiator) ? earlier.unused + 1 : 1;
    this.#entries.delete(key);
    this.#entries.set(key, { initiator, unused, at: performance.now() });
    const [oldest] = this.#entries.keys();
    if (oldest && this.#entries.size > MAX_ENTRIES) this.#entries.delete(oldest);
    this.#reports.emit(key);
  };

  async waitFor(method: string, url: string): Promise<RequestInitiator | undefined> {
    const key = `${method} ${url}`;
    const fresh = this.take(method, url);
    if (fresh) return fresh;
    const last = this.#entries.get(key);
    const repeated = last && performance.now() - last.at < RETRY_WINDOW_MS ? last.initiator : undefined;
    const signal = AbortSignal.timeout(repeated ? RETRY_WINDOW_MS : REPORT_TIMEOUT_MS);
    while (!signal.aborted) {
      await once(this.#reports, key, { signal }).catch(ignore);
      const initiator = this.take(method, url);
      if (initiator) return initiator;
    }
    if (repeated && last) last.at = performance.now();
    return repeated;
  }

  /** Does not wait. A request that needs no witness takes its sighting too, so that no later one can use it. */
  take(method: string, url: string): RequestInitiator | undefined {
    const entry = this.#entries.get(`${method} ${url}`);
    if (!entry?.unused || performance.now() - entry.at > STALE_AFTER_MS) return undefined;
    entry.unused -= 1;
    entry.at = performance.now();
    return entry.initiator;
  }
}
