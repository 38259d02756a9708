import { setMaxListeners } from 'node:events';
import { createContext, Script, type Context } from 'node:vm';
import { PortholeError } from '../../protocol/errors.ts';
import type { Route } from '../../protocol/routes.ts';
import type { RouteRule, RouteRules } from '../adapters/page/driver.ts';

const MAX_RULES = 50;
const MAX_MOCK_BYTES = 32 * 1024 ** 2;
const MATCH_TIMEOUT_MS = 250;

let matcher: { script: Script; context: Context } | undefined;

/** A page chooses the address, and could make a match backtrack for hours. A match that times out has failed. */
function matches(regExp: RegExp, url: string): boolean {
  matcher ??= { script: new Script('regExp.test(url)'), context: createContext() };
  try {
    const context = Object.assign(matcher.context, { regExp, url });
    return matcher.script.runInContext(context, { timeout: MATCH_TIMEOUT_MS }) === true;
  } catch {
    return false;
  }
}

interface Entry extends RouteRule {
  regExp: RegExp;
  removal: AbortController;
}

export const isUsedUp = ({ route, hits }: RouteRule): boolean => hits >= (route.times ?? Infinity);

/** One session's rules, oldest first. A rule that is used up stays listed, since a request may still be in its delay. */
export class RouteTable implements RouteRules {
  #entries: Entry[] = [];

  constructor(private readonly isSessionPresent: () => boolean) {}

  get all(): readonly RouteRule[] {
    return this.#entries;
  }

  get inForce(): Entry[] {
    return this.isSessionPresent() ? this.#entries.filter((entry) => !isUsedUp(entry)) : [];
  }

  find(method: string, url: string): RouteRule | undefined {
    return this.inForce.findLast(({ route, regExp }) => (route.method ?? method) === method && matches(regExp, url));
  }

  /** Throws `LIMIT_REACHED`, and changes nothing, if there is no room. */
  add(route: Route, body: Uint8Array | undefined): void {
    const hasRoom = (entries: Entry[]) =>
      entries.length < MAX_RULES &&
      entries.reduce((bytes, entry) => bytes + (entry.body?.length ?? 0), body?.length ?? 0) <= MAX_MOCK_BYTES;
    const kept = hasRoom(this.#entries) ? this.#entries : this.#entries.filter((entry) => !isUsedUp(entry));
    if (!hasRoom(kept)) {
      const limits = `A session may have ${MAX_RULES} rules, with ${MAX_MOCK_BYTES / 1024 ** 2} MB of bodies in all.`;
      throw new PortholeError('LIMIT_REACHED', `${limits} Remove some with action "remove" or "clear".`);
    }
    const removal = new AbortController();
    // Each delayed request listens to the signal.
    setMaxListeners(0, removal.signal);
    const regExp = new RegExp(route.regExp);
    this.#entries = [...kept, { route, body, hits: 0, regExp, removal, removed: removal.signal }];
  }

  /** Returns the routes that were removed. */
  remove(isUnwanted: (route: Route) => boolean = () => true): Route[] {
    const removed = this.#entries.filter(({ route }) => isUnwanted(route));
    this.#entries = this.#entries.filter((entry) => !removed.includes(entry));
    for (const { removal } of removed) removal.abort();
    return removed.map(({ route }) => route);
  }
}
