import type { Protocol } from 'devtools-protocol';
import { BoundedMap } from '../../../../protocol/bounded-map.ts';
import type { NetworkRequest, RefusedCookie } from '../../../../protocol/observations.ts';
import { clip } from '../../../../protocol/quote.ts';
import type { ObservationLog } from './observation-log.ts';

const MAX_EARLY_REQUESTS = 100;
const MAX_REFUSED_COOKIES = 10;
const MAX_NAME_CHARS = 100;

type Blocked = Protocol.Network.BlockedSetCookieWithReason[];

/** Records the cookies that a response set and the browser refused. */
export class RefusedCookies {
  readonly #early = new BoundedMap<string, RefusedCookie[]>(MAX_EARLY_REQUESTS);

  constructor(private readonly log: ObservationLog) {}

  /** Keeps the cookies of a request that has not been announced yet, until `began`. */
  hold(id: string, blocked: Blocked): void {
    this.#early.set(id, [...(this.#early.get(id) ?? []), ...refusedIn(blocked)]);
  }

  began(request: NetworkRequest): void {
    this.#append(request, this.#early.get(request.id) ?? []);
    this.#early.delete(request.id);
  }

  record(latest: NetworkRequest, status: number, blocked: Blocked): void {
    if (blocked.length) this.#append(this.#hopWith(status, latest), refusedIn(blocked));
  }

  /** A redirect's extra information may come after the next hop has begun. */
  #hopWith(status: number, latest: NetworkRequest): NetworkRequest {
    if (status < 300 || status > 399) return latest;
    const hops = this.log.since(0, 'request.began').map(({ request }) => request);
    return hops.findLast((hop) => hop.id === latest.id && hop.status === status) ?? latest;
  }

  #append(request: NetworkRequest, cookies: RefusedCookie[]): void {
    for (const cookie of cookies) {
      (request.refusedCookies ??= []).push(cookie);
      this.log.append({ kind: 'cookie.refused', request, cookie });
    }
  }
}

/** A cookie without an `=` is all value, and so has no name to show. */
const refusedIn = (blocked: Blocked): RefusedCookie[] =>
  blocked.slice(0, MAX_REFUSED_COOKIES).map(({ cookieLine, blockedReasons }) => ({
    name: clip(/^([^=;]*)=/.exec(cookieLine)?.[1]?.trim() ?? '', MAX_NAME_CHARS),
    reasons: blockedReasons,
  }));
