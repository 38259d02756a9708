import { EventEmitter, once } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { ignore } from '../../../protocol/abort.ts';
import { BoundedMap } from '../../../protocol/bounded-map.ts';

const MAX_ENTRIES = 4_096;
/** Chromium reports a request over CDP before it sends it, but the report can reach us after the request. */
const REPORT_TIMEOUT_MS = 5_000;
const STALE_AFTER_MS = 60_000;
/** Chromium retries at once, without a new report, if a keep-alive connection closes before the response. */
const RETRY_WINDOW_MS = 250;

/** Who made a request, as reported over CDP. */
export interface RequestInitiator {
  method: string;
  url: string;
  /** The request is a top-level navigation, not a frame or a subresource. */
  isPage: boolean;
  /** The URLs of the documents and redirects that led to the request. Empty if unknown. */
  madeBy: string[];
}

interface Entry {
  initiator: RequestInitiator;
  unused: number;
  /** When the entry was last reported or used. */
  at: number;
}

/** Identifies who made a request when its headers do not. Each CDP report is good for one request. */
export class InitiatorLog {
  readonly #entries = new BoundedMap<string, Entry>(MAX_ENTRIES);
  readonly #reports = new EventEmitter().setMaxListeners(0);

  readonly record = (initiator: RequestInitiator): void => {
    const key = `${initiator.method} ${initiator.url}`;
    const earlier = this.#entries.get(key);
    const unused = earlier && isDeepStrictEqual(earlier.initiator, initiator) ? earlier.unused + 1 : 1;
    this.#entries.set(key, { initiator, unused, at: performance.now() });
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

  /**
   * Consumes a report without waiting. Requests allowed by their headers call this too, so no later one reuses theirs.
   */
  take(method: string, url: string): RequestInitiator | undefined {
    const entry = this.#entries.get(`${method} ${url}`);
    if (!entry?.unused || performance.now() - entry.at > STALE_AFTER_MS) return undefined;
    entry.unused -= 1;
    entry.at = performance.now();
    return entry.initiator;
  }
}
