import { messageOf, PortholeError } from '../../../../protocol/errors.ts';
import { text, type Block } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { optional } from '../cdp/session.ts';
import { eventLines, problemLines, reportEffect } from '../effects/report.ts';
import { Watch } from '../effects/watch.ts';
import type { PageOperation } from '../tab/operation.ts';
import { within } from '../cdp/waiting.ts';
import { oneLine } from '../../../../protocol/quote.ts';
import { arrivalLines } from '../effects/destination.ts';
import { isNetworkIdle, untilUsable } from '../tab/load-state.ts';
import { keepLeaving, unstick } from '../tab/unstick.ts';

export const NAVIGATION_TIMEOUT_MS = 25_000;

/** How long after a command that starts a navigation the browser may take to say that it began. */
const START_PATIENCE_MS = 2_000;

type WaitUntil = PageArgs<'navigate'>['waitUntil'];

export function navigate(call: PageOperation, { url, waitUntil }: PageArgs<'navigate'>): Promise<Block[]> {
  return go(call, 'Navigated', url, waitUntil, async () => {
    const { errorText, isDownload } = await call.tab.session.send('Page.navigate', { url }).catch((error: unknown) => {
      throw new PortholeError('NAVIGATION_FAILED', `${oneLine(url)}: ${messageOf(error)}. Check the address.`);
    });
    if (isDownload) await call.until(() => Boolean(call.tab.watch?.happenings.length), START_PATIENCE_MS);
    return errorText === 'net::ERR_ABORTED' ? 'ended' : 'started';
  });
}

export function reload(call: PageOperation, { ignoreCache }: PageArgs<'reload'>): Promise<Block[]> {
  return go(call, 'Reloaded', call.tab.frames.main.url, undefined, async () => {
    await betweenDocuments(call, () => call.tab.session.send('Page.reload', { ignoreCache }));
    return 'started';
  });
}

export async function traverse(call: PageOperation, direction: 'back' | 'forward'): Promise<Block[]> {
  const { session } = call.tab;
  const { currentIndex, entries } = await betweenDocuments(call, () =>
    call.answer(session.send('Page.getNavigationHistory')),
  );
  const entry = entries[currentIndex + (direction === 'back' ? -1 : 1)];
  if (!entry)
    throw new PortholeError('NAVIGATION_FAILED', `There is no page to go ${direction} to. Use browser_navigate.`);
  return go(call, `Went ${direction}`, entry.url, undefined, async () => {
    await betweenDocuments(call, () => session.send('Page.navigateToHistoryEntry', { entryId: entry.id }));
    return 'started';
  });
}

/** Chromium refuses some commands for a moment while one document replaces another. */
async function betweenDocuments<Reply>(call: PageOperation, send: () => Promise<Reply>): Promise<Reply> {
  for (;;) {
    try {
      return await send();
    } catch (error) {
      if (error instanceof PortholeError) throw error;
      if (await call.mayRetry()) continue;
      const advice = 'Use browser_navigate, or close the tab and open another.';
      throw new PortholeError('NAVIGATION_FAILED', `The tab is stuck between two pages. ${advice}`, { cause: error });
    }
  }
}

async function go(
  call: PageOperation,
  done: 'Navigated' | 'Reloaded' | `Went ${'back' | 'forward'}`,
  url: string,
  waitUntil: WaitUntil,
  start: () => Promise<'started' | 'ended'>,
): Promise<Block[]> {
  const { tab } = call;
  const { main } = tab.frames;
  const isTraversal = done.startsWith('Went');
  await makeWay(call);
  const watch = new Watch(tab);
  const { navigations } = main;
  const hasMoved = () => main.navigations > navigations;
  const inner = main
    .family()
    .slice(1)
    .map((frame) => ({ frame, navigations: frame.navigations }));
  // A step in the history may concern only a frame.
  const movedFrame = () => isTraversal && inner.find((each) => each.frame.navigations > each.navigations)?.frame;
  call.done = `Started to load ${oneLine(url)}`;
  const started = await within(call.remainingMs, call.wait(start()), () => 'late' as const);
  if (started === 'started')
    await call.until(() => hasMoved() || Boolean(main.pending ?? movedFrame()), START_PATIENCE_MS);
  if (started === 'late' || !(await call.until(() => hasMoved() || !main.pending))) {
    // Until it is stopped, a pending navigation holds back every command to the page that is still on show.
    await call.answer(optional(tab.session.send('Page.stopLoading')));
    const advice = 'Check that the server is up, or pass a longer timeout.';
    throw new PortholeError('TIMEOUT', `${oneLine(url)} did not answer within ${call.timeoutMs} ms. ${advice}`);
  }
  const frame = !hasMoved() && movedFrame();
  if (frame) {
    call.done = `${done} in a frame, which now shows ${oneLine(frame.url)}`;
    return reportEffect(call, watch);
  }
  if (!hasMoved()) return stayed(call, watch, url);
  await untilLoaded(call, waitUntil);
  if (!watch.hasNewDocument) await watch.settle(call);
  failIfUnreachable(call);
  const [arrival, problems] = await Promise.all([arrivalLines(call), problemLines(call, watch)]);
  return [text([`${done}.`, ...arrival, ...eventLines(watch), ...problems].join('\n'))];
}

/** Clears what would keep the present page from being left: a stalled navigation, or a stuck script. */
async function makeWay(call: PageOperation): Promise<void> {
  const { tab } = call;
  if (tab.frames.main.pending) await call.answer(optional(tab.session.send('Page.stopLoading')));
  if (!tab.crashed) await unstick(call, { toLeave: true });
  keepLeaving(call);
}

async function untilLoaded(call: PageOperation, waitUntil: WaitUntil): Promise<void> {
  const { tab } = call;
  if (waitUntil === 'commit') return;
  if (!waitUntil) return untilUsable(call, call.remainingMs);
  const isReached = {
    domcontentloaded: () => tab.frames.main.stage !== 'commit',
    load: () => tab.frames.main.stage === 'load',
    networkidle: () => tab.frames.main.stage === 'load' && isNetworkIdle(tab),
  }[waitUntil];
  while (!(await call.until(isReached, Math.min(call.remainingMs, 50)))) {
    if (call.remainingMs > 0) continue;
    const advice = 'The page may be usable all the same: take a browser_snapshot.';
    throw new PortholeError('TIMEOUT', `The page did not reach ${waitUntil} within ${call.timeoutMs} ms. ${advice}`);
  }
}

function failIfUnreachable({ tab }: PageOperation): void {
  const { unreachableUrl, loaderId } = tab.frames.main;
  const request = tab.network.find(loaderId);
  // Chromium also shows its own page for an HTTP error without a body, which is an answer nonetheless.
  if (!unreachableUrl || (request?.status ?? 0) >= 400) return;
  const cause = request?.failure ?? 'the request failed';
  const start = `Could not load ${oneLine(unreachableUrl)}: ${cause}.`;
  if (cause.startsWith('blocked by policy'))
    throw new PortholeError('BLOCKED_BY_POLICY', `${start} Use another address.`);
  throw new PortholeError('NAVIGATION_FAILED', `${start} Check the address, and that its server is running.`);
}

function stayed(call: PageOperation, watch: Watch, url: string): Block[] {
  const status = watch.requests.findLast(({ type }) => type === 'Document')?.status;
  const events = eventLines(watch);
  const stays = `The tab still shows ${oneLine(call.tab.frames.main.url)}.`;
  if (events.length) return [text([...events, stays].join('\n'))];
  if (status !== undefined) return [text(`${oneLine(url)} answered ${status} without a page. ${stays}`)];
  throw new PortholeError('NAVIGATION_FAILED', `The navigation to ${oneLine(url)} was cancelled. ${stays} Try again.`);
}
