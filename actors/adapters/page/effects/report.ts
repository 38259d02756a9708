// Collects what an action caused into an Effect. text/effect-text.ts turns that into the reply.
import {
  hasFailed,
  isApiOrStream,
  isApiRequest,
  isPending,
  type NetworkRequest,
  type Observation,
} from '../../../../protocol/observations.ts';
import { clip, squash } from '../../../../protocol/quote.ts';
import type { LocatorPart } from '../../../../protocol/replay.ts';
import type { ToolOutput } from '../../../../protocol/result.ts';
import type { Destination, Effect } from '../../../../protocol/steps.ts';
import { tryWithin } from '../cdp/waiting.ts';
import { checksInTab } from '../frames/locators.ts';
import type { World } from '../frames/world.ts';
import type { PageChanges } from '../in-page/watch.ts';
import type { PageOperation } from '../tab/operation.ts';
import type { Tab } from '../tab/tab.ts';
import { apiRequestsFirst, outputOf, pendingFirst } from '../text/effect-text.ts';
import { foldRepeats } from '../logs/repeats.ts';
import { loadedDestination } from './destination.ts';
import { pageDiffOf } from './page-diff.ts';
import type { Watch } from './watch.ts';

const MAX_PER_KIND = 5;
const BODY_EXCERPT_CHARS = 200;
const BODY_TIMEOUT_MS = 300;

/** How long an action that has sent a WebSocket message waits for an answer. */
const SOCKET_ANSWER_MS = 250;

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
  if (await untilSocketAnswers(operation, watch)) await watch.settle(operation);
  const [remarks, destination, problems, pages] = await Promise.all([
    notes(),
    destinationOf(operation, watch),
    problemsOf(operation, watch),
    watch.pageChanges(operation),
  ]);
  await recordChecks(operation, destination, pages);
  const requests = apiRequestsOf(operation, watch);
  const messages = watch.hasNewDocument ? [] : socketMessagesOf(tab, watch);
  operation.shown.push(...documentEventsOf(tab, watch));
  return outputOf({
    action,
    notes: remarks,
    pageUrl: tab.frames.main.url,
    destination,
    observations: inOrder([
      ...eventsOf(tab, watch),
      ...problems.observations,
      ...requests,
      ...messages.slice(0, MAX_PER_KIND),
    ]),
    totals: { ...problems.totals, ...(messages.length > 0 && { socketMessages: messages.length }) },
    diff: pageDiffOf(tab.browser.refs, pages),
  });
}

/** Keeps the address that an action led to, and the assertions of the first document that has any, for an exported test. */
async function recordChecks(
  operation: PageOperation,
  destination: Destination | undefined,
  pages: { world: World; changes: PageChanges }[],
) {
  const { checks } = operation.replay;
  if (destination?.kind === 'loaded' || destination?.kind === 'sameDocument')
    checks.push({ kind: 'url', url: destination.url });
  // A tool that has asserted its own result, such as a choice, needs only a live region's word beside that.
  const hasOwn = checks.some((check) => 'target' in check);
  const changed = pages.find(({ changes }) => changes.checks.length);
  const wanted = changed?.changes.checks.filter(({ target }) => !hasOwn || target.some(isLiveRegion)) ?? [];
  if (changed) checks.push(...(await operation.wait(checksInTab(changed.world.frame, wanted))));
}

const isLiveRegion = (part: LocatorPart) => part.by === 'role' && ['status', 'alert'].includes(part.role);

/** The effect of a navigation that has loaded: the new page, and what went wrong on the way. */
export async function navigationEffect(operation: PageOperation, watch: Watch): Promise<Omit<Effect, 'action'>> {
  const { tab } = operation;
  const [destination, problems] = await Promise.all([loadedDestination(operation), problemsOf(operation, watch)]);
  operation.shown.push(...documentEventsOf(tab, watch));
  await recordChecks(operation, destination, []);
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

/** The navigations since the watch began, and the request for the present document: a destination stands for these. */
export function documentEventsOf({ log, frames }: Tab, watch: Watch): Observation[] {
  const requests = log
    .since(watch.cursor, 'request.began')
    .filter(({ request }) => request.id === frames.main.loaderId);
  return [...log.since(watch.cursor, 'navigation'), ...requests];
}

const inOrder = (observations: Observation[]) => observations.sort((one, other) => one.seq - other.seq);

/** A copy that later events do not change. Headers and bodies stay in the log. */
const copyOf = (request: NetworkRequest, responseExcerpt?: string): NetworkRequest => ({
  ...request,
  requestHeaders: undefined,
  requestBody: undefined,
  responseHeaders: undefined,
  responseExcerpt,
});

/** A copy of an observation, with the start of a failed request's body, or an error's place in the source. */
export async function copyToShow({ network, console }: Tab, observation: Observation): Promise<Observation> {
  if (observation.kind === 'console.error')
    return { ...observation, message: await console.resolve(observation.message, 1) };
  if (!('request' in observation)) return observation;
  const { request } = observation;
  const hasBody = observation.kind.startsWith('request.') && isApiRequest(request) && (request.status ?? 0) >= 400;
  const body = hasBody && (await tryWithin(BODY_TIMEOUT_MS, network.bodies.startOf(request)));
  return { ...observation, request: copyOf(request, body ? clip(squash(body), BODY_EXCERPT_CHARS) : undefined) };
}

async function destinationOf(operation: PageOperation, watch: Watch): Promise<Destination | undefined> {
  const { pending, url } = operation.tab.frames.main;
  if (pending) return { kind: 'loading', url: pending.url };
  if (watch.hasNewDocument) return loadedDestination(operation);
  return url === watch.before.url ? undefined : { kind: 'sameDocument', url };
}

/** What has gone wrong since the watch began. The page's own request is in the destination. */
async function problemsOf({ tab, shown }: PageOperation, watch: Watch): Promise<Problems> {
  const { frames, log, network } = tab;
  await network.bodies.check(watch.requests.map(({ request }) => request));
  const failed = watch.requests
    .filter(({ request }) => hasFailed(request) && request.id !== frames.main.loaderId && !request.cancelled)
    .sort((one, other) => apiRequestsFirst(one.request, other.request));
  const errors = log
    .since(watch.cursor, 'console.error')
    .filter(({ message }) => !message.isRedundant && (watch.hasNewDocument || !message.recurs));
  const distinctErrors = foldRepeats(errors);
  const others = log.since(watch.cursor, 'cookie.refused', 'socket.closed').slice(0, MAX_PER_KIND);
  shown.push(...failed, ...errors, ...others);
  const first = [failed, distinctErrors, others].flatMap((all): Observation[] => all.slice(0, MAX_PER_KIND));
  const observations = await Promise.all(first.map((observation) => copyToShow(tab, observation)));
  return { observations, totals: { failedRequests: failed.length, consoleErrors: distinctErrors.length } };
}

/** The API requests that have not failed, and navigations that a 204 ended. Those still pending keep the browser awake. */
function apiRequestsOf({ tab, shown }: PageOperation, watch: Watch): Observation[] {
  const { main } = tab.frames;
  const isNoContent = ({ type, id, status }: NetworkRequest) =>
    type === 'Document' && id !== main.loaderId && status === 204;
  // An event stream that a page opens as it loads is not the action's doing.
  const isCall = watch.hasNewDocument ? isApiRequest : isApiOrStream;
  const all = watch.requests
    .filter(({ request }) => (isCall(request) || isNoContent(request)) && !hasFailed(request))
    .sort((one, other) => pendingFirst(one.request, other.request));
  const loading = tab.network.find(main.pending?.loaderId ?? '');
  tab.network.leases.hold([...all.map(({ request }) => request), ...(loading ? [loading] : [])].filter(isPending));
  const first = all.slice(0, MAX_PER_KIND);
  shown.push(...first);
  return first.map((observation) => ({ ...observation, request: copyOf(observation.request) }));
}

function socketMessagesOf({ log }: Tab, watch: Watch): Observation<'socket.message'>[] {
  const messages = log.since(watch.cursor, 'socket.message').filter(({ message }) => !message.isNoise);
  return messages.map((observation) => ({ ...observation, request: copyOf(observation.request) }));
}

/** If the action's last socket message is one that it sent, waits briefly. Returns whether an answer came. */
async function untilSocketAnswers(operation: PageOperation, watch: Watch): Promise<boolean> {
  const { tab } = operation;
  const isUnanswered = () =>
    socketMessagesOf(tab, watch).at(-1)?.message.direction === 'sent' &&
    !tab.log.since(watch.cursor, 'socket.closed').length;
  return !watch.hasNewDocument && isUnanswered() && operation.until(() => !isUnanswered(), SOCKET_ANSWER_MS);
}
