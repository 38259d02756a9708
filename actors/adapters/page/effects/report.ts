// Collects what an action caused into an Effect. text/effect-text.ts turns that into the reply.
import { hasFailed, isApiRequest, type NetworkRequest, type Observation } from '../../../../protocol/observations.ts';
import { clip, squash } from '../../../../protocol/quote.ts';
import type { ToolOutput } from '../../../../protocol/result.ts';
import type { Destination, Effect } from '../../../../protocol/steps.ts';
import { tryWithin } from '../cdp/waiting.ts';
import type { PageOperation } from '../tab/operation.ts';
import type { Tab } from '../tab/tab.ts';
import { apiRequestsFirst, outputOf, pendingFirst } from '../text/effect-text.ts';
import { loadedDestination } from './destination.ts';
import { pageDiffOf } from './page-diff.ts';
import type { Watch } from './watch.ts';

const MAX_PER_KIND = 5;
const BODY_EXCERPT_CHARS = 200;
const BODY_TIMEOUT_MS = 300;

type Problems = Required<Pick<Effect, 'observations' | 'totals'>>;

/** Waits for the operation's action to settle, and reports its effect. `notes` runs once the page is at rest. */
export async function reportEffect(
  operation: PageOperation,
  watch: Watch,
  notes: () => Promise<string[]> | string[] = () => [],
  { hasSettled = false } = {},
): Promise<ToolOutput> {
  const { tab, action } = operation;
  if (!action) throw new Error('An effect was asked for before any action');
  if (!hasSettled) await watch.settle(operation);
  const [remarks, destination, problems, pages] = await Promise.all([
    notes(),
    destinationOf(operation, watch),
    problemsOf(tab, watch),
    watch.pageChanges(operation),
  ]);
  return outputOf({
    action,
    notes: remarks,
    pageUrl: tab.frames.main.url,
    destination,
    observations: inOrder([...eventsOf(tab, watch), ...problems.observations, ...apiRequestsOf(tab, watch)]),
    totals: problems.totals,
    diff: pageDiffOf(tab.browser.refs, pages),
  });
}

/** The effect of a navigation that has loaded: the new page, and what went wrong on the way. */
export async function navigationEffect(operation: PageOperation, watch: Watch): Promise<Omit<Effect, 'action'>> {
  const { tab } = operation;
  const [destination, problems] = await Promise.all([loadedDestination(operation), problemsOf(tab, watch)]);
  const observations = inOrder([...eventsOf(tab, watch), ...problems.observations]);
  return { pageUrl: tab.frames.main.url, destination, observations, totals: problems.totals };
}

/** The navigations, dialogs, pop-ups, downloads and file choosers. A pop-up has the address that it has by now. */
export function eventsOf(tab: Tab, watch: Watch): Observation[] {
  const { events } = watch;
  // A tab that is opened with a modifier key is still blank when it is announced.
  const requestedUrl = events.findLast((event) => event.kind === 'popup.requested')?.url;
  const current = events.map((event): Observation => {
    if (event.kind !== 'popup.opened') return event;
    const frame = tab.popupFrame(event.tab);
    if (!frame) return { ...event, isClosed: true };
    return { ...event, url: frame.pending?.url ?? ((frame.url === 'about:blank' && requestedUrl) || frame.url) };
  });
  const others = tab.log.since(watch.cursor, 'navigation', 'dialog.opened', 'dialog.closed');
  return inOrder([...current, ...others.slice(0, MAX_PER_KIND)]);
}

const inOrder = (observations: Observation[]) => observations.sort((one, other) => one.seq - other.seq);

/** A copy that later events do not change. Headers and bodies stay in the log. */
const copyOf = (observation: Observation<'request.began'>, responseExcerpt?: string): Observation => ({
  ...observation,
  request: {
    ...observation.request,
    requestHeaders: undefined,
    requestBody: undefined,
    responseHeaders: undefined,
    responseExcerpt,
  },
});

async function destinationOf(operation: PageOperation, watch: Watch): Promise<Destination | undefined> {
  const { pending, url } = operation.tab.frames.main;
  if (pending) return { kind: 'loading', url: pending.url };
  if (watch.hasNewDocument) return loadedDestination(operation);
  return url === watch.before.url ? undefined : { kind: 'sameDocument', url };
}

/** The failed requests and console errors since the watch began. The page's own request is in the destination. */
async function problemsOf({ frames, log, network, console }: Tab, watch: Watch): Promise<Problems> {
  const failed = watch.requests
    .filter(({ request }) => hasFailed(request) && request.id !== frames.main.loaderId && !request.cancelled)
    .sort((one, other) => apiRequestsFirst(one.request, other.request));
  const errors = log.since(watch.cursor, 'console.error').filter(({ message }) => !message.isNoise);
  const observations = await Promise.all([
    ...failed.slice(0, MAX_PER_KIND).map(async (observation) => {
      const { request } = observation;
      const body = isApiRequest(request) && (await tryWithin(BODY_TIMEOUT_MS, network.bodyOf(request)));
      return copyOf(observation, body ? clip(squash(body), BODY_EXCERPT_CHARS) : undefined);
    }),
    ...errors
      .slice(0, MAX_PER_KIND)
      .map(async (error) => ({ ...error, message: await console.resolve(error.message, 1) })),
  ]);
  return { observations, totals: { failedRequests: failed.length, consoleErrors: errors.length } };
}

/** The API requests that have not failed, and navigations that a 204 ended. */
function apiRequestsOf({ frames }: Tab, watch: Watch): Observation[] {
  const isNoContent = ({ type, id, status }: NetworkRequest) =>
    type === 'Document' && id !== frames.main.loaderId && status === 204;
  return watch.requests
    .filter(({ request }) => (isApiRequest(request) || isNoContent(request)) && !hasFailed(request))
    .sort((one, other) => pendingFirst(one.request, other.request))
    .slice(0, MAX_PER_KIND)
    .map((observation) => copyOf(observation));
}
