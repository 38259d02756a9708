// Chromium's Local Network Access check does not work behind a proxy, so each request to a local address is checked
// here, using headers that a page cannot forge.
import { isLocalhost, literalOf } from './addresses.ts';
import { EgressBlocked, type CheckedDestination } from './egress-policy.ts';
import type { RequestHead } from './request-reader.ts';
import type { InitiatorLog, RequestInitiator } from './initiator-log.ts';

interface RequestContext {
  checked: CheckedDestination;
  /** The agent or the person opened this origin, or it is on the allow list. */
  isOpened: boolean;
  isLocalPage: (url: string) => boolean;
  initiators: Pick<InitiatorLog, 'waitFor' | 'take'>;
}

export const fromPublicPage = (): EgressBlocked =>
  new EgressBlocked('a public page may not reach a loopback or private address');

/**
 * Throws `EgressBlocked` unless a local page made this request, or it is an allowed top-level navigation. Returns the
 * CDP report that the request used up, if any.
 */
export async function permitRequest(
  head: RequestHead,
  url: string,
  context: RequestContext,
): Promise<RequestInitiator | undefined> {
  const { checked, isOpened, isLocalPage, initiators } = context;
  const { method, headers } = head;
  const [origin, referrer] = [headers.get('origin'), headers.get('referer')];
  const [site, destination] = [headers.get('sec-fetch-site'), headers.get('sec-fetch-dest')];

  // Any page may navigate its tab to loopback, which OAuth redirects need. A prefetch is not a navigation.
  const mayNavigate = method === 'GET' && (checked.scope === 'loopback' || isOpened) && !headers.has('sec-purpose');
  const sender = origin === undefined || origin === 'null' ? referrer : origin;
  const isFromPublic = sender !== undefined && !isLocalPage(sender);
  // For a domain name, `same-site` can include public hosts.
  const isSameHost =
    site === 'same-origin' ||
    (site === 'same-site' && (isLocalhost(checked.host) || literalOf(checked.host) !== undefined));
  // An `Origin` of null may mean that a public server redirected the request.
  const isFromLocal = !isFromPublic && (isSameHost || (sender !== undefined && origin !== 'null'));
  if (isFromLocal || (mayNavigate && destination === 'document')) return initiators.take(method, url);

  // Over plain http, Chromium sends `Sec-Fetch-` headers only to loopback, so a top-level page looks like a frame.
  const mayBePage = mayNavigate && destination === undefined && headers.has('upgrade-insecure-requests');
  if (isFromPublic && !mayBePage) throw fromPublicPage();
  // A form can target a tab that shows a local page, and CDP would then report that page as the initiator.
  const isForeignForm = method !== 'GET' && headers.get('sec-fetch-mode') === 'navigate';
  const initiator = isForeignForm ? undefined : await initiators.waitFor(method, url);
  if (initiator?.isPage && mayNavigate) return initiator;
  if (isFromPublic || initiator?.madeBy.some((page) => /^https?:/.test(page) && !isLocalPage(page)))
    throw fromPublicPage();
  // Only the agent or the person can send a tab to a `data:` URL.
  if (initiator?.madeBy.length && initiator.madeBy.every((page) => page === 'data:' || isLocalPage(page)))
    return initiator;
  throw new EgressBlocked('nothing shows that a local page made this request; to go there, open its address yourself');
}
