import { setTimeout as sleep } from 'node:timers/promises';
import type { Protocol } from 'devtools-protocol';
import { headerOf } from '../../../../protocol/observations.ts';
import { clip } from '../../../../protocol/quote.ts';
import { optional, type Session } from '../cdp/session.ts';
import type { RouteRule } from '../driver.ts';
import { MAX_URL_CHARS, type Tab } from '../tab/tab.ts';
import type { User } from '../tab/user.ts';
import { headerEntries, mockResponse, preflightedMethod, preflightResponse } from './mock-response.ts';
import { sendersOf, type Senders } from './senders.ts';

const MAX_DELAYED = 2_000;
const INPUT_TIMEOUT_MS = 5_000;

type Paused = Protocol.Fetch.RequestPausedEvent;

/** Applies the rules of `browser_route` to a browser's paused requests. */
export class Router {
  #delayed = 0;
  readonly #clearing = new Set<User>();

  constructor(private readonly browser: { session: Session; tabs: Tab[]; maskSecrets: (text: string) => string }) {}

  /** Call when the rules, or the owners of tabs, may have changed. */
  refresh(): void {
    const { tabs } = this.browser;
    const addsHeaders = ({ routing }: Tab) => routing.rules?.inForce.some(({ route }) => route.requestHeaders);
    for (const tab of tabs) {
      tab.routing.refresh();
      if (tab.user.cacheTaint && !this.#clearing.has(tab.user) && !tabs.some(addsHeaders)) void this.#clearCache(tab);
    }
  }

  /** Settles a request that is paused before it is sent. An event with a very large body has only its `requestId`. */
  take(paused: Paused | Pick<Paused, 'requestId'>): void {
    const { session, tabs } = this.browser;
    const resume = () => session.sendMayFail('Fetch.continueRequest', { requestId: paused.requestId });
    if (!('request' in paused) || !tabs.some(({ routing }) => routing.rules?.inForce.length)) return resume();
    void this.#route(paused).then((isSettled) => isSettled || resume());
  }

  /** Returns whether a rule has settled the request. */
  async #route(paused: Paused): Promise<boolean> {
    const { requestId, request } = paused;
    const preflighted = preflightedMethod(request);
    // Whether a rule matches must not confirm a guess at a secret.
    const url = this.browser.maskSecrets(request.url);
    const ruleOf = ({ routing }: Tab) => routing.rules?.find(preflighted ?? request.method, url);
    // A service worker's script is stored, so a mock of it would outlast its rule and run in every tab of its origin.
    if (headerOf(request.headers, 'service-worker') === 'script') return false;
    const oneTabPerSession = new Map(this.browser.tabs.map((tab) => [tab.routing.rules, tab]));
    if (![...oneTabPerSession.values()].some(ruleOf)) return false;

    const senders = await sendersOf(() => this.browser.tabs, paused);
    const { tabs } = senders;
    await Promise.all(tabs.map(({ privacy }) => privacy.untilInputHandled(INPUT_TIMEOUT_MS)));
    // Nothing is awaited from here until the tabs are marked, so no key of the person's can come between.
    const rules = tabs.map(ruleOf);
    const rule = rules.find(Boolean);
    if (!rule) return false;
    const isForeign = rules.some((other) => other !== rule);
    if (isForeign || tabs.some(({ privacy }) => privacy.pausesRoutes || privacy.awaitsInput)) {
      const skipped = { method: request.method, url: clip(request.url, MAX_URL_CHARS) };
      for (const tab of preflighted ? [] : tabs.filter((_, index) => rules[index]))
        tab.observe({ kind: 'route.skipped', ...skipped, cause: isForeign ? 'sharedWorker' : 'person' });
      return false;
    }
    if (preflighted) {
      if (!rule.route.response && !rule.route.abort) return false;
      this.browser.session.sendMayFail('Fetch.fulfillRequest', { requestId, ...preflightResponse(request) });
      return true;
    }
    rule.hits += 1;
    mark(senders, paused, rule);
    await this.#apply(rule, paused, tabs);
    return true;
  }

  async #apply({ route, body = new Uint8Array(), removed }: RouteRule, paused: Paused, tabs: Tab[]): Promise<void> {
    const { session } = this.browser;
    const { requestId, request } = paused;
    const { delayMs, abort, response, requestHeaders } = route;
    if (delayMs) {
      if (this.#delayed >= MAX_DELAYED)
        return session.sendMayFail('Fetch.failRequest', { requestId, errorReason: 'TimedOut' });
      this.#delayed += 1;
      await optional(sleep(delayMs, undefined, { signal: removed, ref: false }));
      this.#delayed -= 1;
    }
    if (abort) return session.sendMayFail('Fetch.failRequest', { requestId, errorReason: 'BlockedByClient' });
    if (response)
      return session.sendMayFail('Fetch.fulfillRequest', { requestId, ...mockResponse(paused, response, body) });
    if (requestHeaders) for (const { user } of tabs) this.#taintCacheOf(user);
    // Chromium adds the headers to this hop only. The next hop of a redirect is paused, and matched, afresh.
    const own = Object.entries(request.headers).map(([name, value]) => [name.toLowerCase(), value] as const);
    const headers = requestHeaders && headerEntries({ ...Object.fromEntries(own), ...requestHeaders });
    session.sendMayFail('Fetch.continueRequest', { requestId, headers });
  }

  #taintCacheOf(user: User): void {
    user.cacheTaint = {};
    for (const { routing } of this.browser.tabs) routing.refresh();
  }

  async #clearCache({ user, session }: Tab): Promise<void> {
    const { cacheTaint } = user;
    this.#clearing.add(user);
    const isCleared = await optional(session.send('Network.clearBrowserCache').then(() => true));
    this.#clearing.delete(user);
    if (isCleared && user.cacheTaint === cacheTaint) user.cacheTaint = undefined;
    for (const { routing } of this.browser.tabs) routing.refresh();
  }
}

function mark({ tabs, isShared }: Senders, paused: Paused, { route }: RouteRule): void {
  const { networkId = '', frameId, resourceType, request } = paused;
  for (const { network, privacy, frames } of tabs) {
    network.markMocked(networkId, request.url);
    // The page's own request to its service worker has another id.
    const forwarded = isShared ? network.open.filter(({ url }) => url === request.url) : [];
    for (const { id, url } of forwarded) network.markMocked(id, url);
    if (!route.response && !route.requestHeaders) continue;
    const isPage = resourceType === 'Document' && frameId === frames.main.id;
    privacy.markNextDocument(isPage ? networkId : frames.main.pending?.loaderId);
    if (!isPage) privacy.markTampered('mock');
  }
}
