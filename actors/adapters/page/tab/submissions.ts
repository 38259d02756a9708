import type { Protocol } from 'devtools-protocol';
import { BoundedMap } from '../../../../protocol/bounded-map.ts';
import { headerOf } from '../../../../protocol/observations.ts';
import type { Session } from '../cdp/session.ts';
import type { Tab } from './tab.ts';

const MAX_REMEMBERED = 100;

const withoutFragment = (url: string) => url.replace(/#.*/s, '');

/** Which of a tab's pages came from a POST. CDP's reload sends that POST again, without Chrome's question. */
export class Submissions {
  /** A reload of the present page would send a POST. */
  isFormResult = false;
  /** Back or Forward led to a form's result that the cache did not have, so an error page stands in for it. */
  isExpired = false;
  /** The loader ids of navigations through the history, and of those that were answered after a POST. */
  readonly #traversals = new BoundedMap<string, true>(MAX_REMEMBERED);
  readonly #posts = new BoundedMap<string, true>(MAX_REMEMBERED);
  /** For each address that last came from a POST, whether the cache may keep the response. */
  readonly #isStored = new BoundedMap<string, boolean>(MAX_REMEMBERED);
  readonly #uncachedInspectors = new Set<Session>();

  constructor(private readonly tab: Pick<Tab, 'session' | 'frames' | 'network' | 'routing'>) {
    tab.session.on('Page.frameNavigated', ({ frame }) => {
      if (!frame.parentId) this.#committed(frame);
    });
    // `pushState` and `replaceState` make the entry a GET. A change of fragment does not.
    tab.session.on('Page.navigatedWithinDocument', ({ frameId, navigationType }) => {
      if (frameId !== tab.frames.main.id || navigationType !== 'historyApi') return;
      this.isFormResult = false;
      this.#isStored.delete(withoutFragment(tab.frames.main.url));
    });
  }

  follow(session: Session): void {
    session.on('Page.frameStartedNavigating', ({ loaderId, navigationType }) => {
      if (navigationType === 'historyDifferentDocument') this.#traversals.set(loaderId, true);
    });
  }

  /** A pop-up sends its first request before it is attached, so the network log can lack that POST. */
  noteAnsweredHop(loaderId: string, method: string): void {
    if (method === 'POST') this.#posts.set(loaderId, true);
    else this.#posts.delete(loaderId);
  }

  /** Whether a history entry is known to be a form's result that only a new POST can show. */
  needsResubmitting({ url, transitionType }: Protocol.Page.NavigationEntry): boolean {
    const isStored = this.#isStored.get(withoutFragment(url));
    return transitionType === 'form_submit' && isStored !== undefined && (!isStored || this.#isCacheDisabled);
  }

  /** Chromium takes a POST in the history from the cache alone, unless the cache is disabled. Then it sends it. */
  wouldRepeatPost(loaderId: string): boolean {
    return this.#isCacheDisabled && this.#traversals.has(loaderId);
  }

  /** Call when DevTools, on a session of its own, sets "Disable cache". */
  noteCacheSetting(inspector: Session, isDisabled: boolean): void {
    for (const each of this.#uncachedInspectors)
      if (each.closed || each === inspector) this.#uncachedInspectors.delete(each);
    if (isDisabled) this.#uncachedInspectors.add(inspector);
  }

  get #isCacheDisabled(): boolean {
    return this.tab.routing.isCacheDisabled || [...this.#uncachedInspectors].some(({ closed }) => !closed);
  }

  #committed({ loaderId, url, unreachableUrl }: Protocol.Page.Frame): void {
    const request = this.tab.network.find(loaderId);
    const address = withoutFragment(unreachableUrl ?? url);
    const isTraversal = this.#traversals.has(loaderId);
    this.isFormResult = request ? request.method === 'POST' : this.#posts.has(loaderId);
    this.isExpired = this.isFormResult && isTraversal && unreachableUrl !== undefined && !request?.status;
    const isNoStore = headerOf(request?.responseHeaders, 'cache-control')?.includes('no-store');
    if (this.isFormResult) this.#isStored.set(address, !unreachableUrl && !isNoStore);
    else this.#isStored.delete(address);
  }
}
