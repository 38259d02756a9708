import { messageOf, PortholeError } from '../../../../protocol/errors.ts';
import type { ToolOutput } from '../../../../protocol/result.ts';
import type { Effect, NavigationVerb } from '../../../../protocol/steps.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { optional } from '../cdp/session.ts';
import { documentEventsOf, eventsOf, navigationEffect, reportEffect } from '../effects/report.ts';
import { Watch } from '../effects/watch.ts';
import type { PageOperation } from '../tab/operation.ts';
import { within } from '../cdp/waiting.ts';
import { oneLine } from '../../../../protocol/quote.ts';
import { outputOf, reportedEvents } from '../text/effect-text.ts';
import { isNetworkIdle, untilUsable } from '../tab/load-state.ts';
import { guardAgainstStuckUnload, unstick } from '../tab/unstick.ts';

export const NAVIGATION_TIMEOUT_MS = 25_000;

/** How long Chromium may take to report that a navigation has started. */
const START_TIMEOUT_MS = 2_000;

type WaitUntil = PageArgs<'navigate'>['waitUntil'];

export function navigate(operation: PageOperation, args: PageArgs<'navigate'>): Promise<ToolOutput> {
  const url = operation.tab.httpAuth.takeFrom(args.url);
  operation.replay.inputs = [{ kind: 'goto', url }];
  return runNavigation(operation, { verb: 'navigate' }, url, args.waitUntil, async (watch) => {
    const { errorText, isDownload } = await operation.tab.session
      .send('Page.navigate', { url })
      .catch((error: unknown) => {
        throw new PortholeError('NAVIGATION_FAILED', `${oneLine(url)}: ${messageOf(error)}. Check the address.`);
      });
    if (isDownload) await operation.until(() => watch.events.length > 0, START_TIMEOUT_MS);
    return errorText === 'net::ERR_ABORTED' ? 'ended' : 'started';
  });
}

const RESUBMITTING = "would send the form's POST again, and could repeat an order or a payment";

export function reload(operation: PageOperation, args: PageArgs<'reload'>): Promise<ToolOutput> {
  return loadAgain(operation, 'reload', args);
}

async function loadAgain(
  operation: PageOperation,
  verb: NavigationVerb,
  { ignoreCache, resubmit }: Pick<PageArgs<'reload'>, 'ignoreCache' | 'resubmit'>,
): Promise<ToolOutput> {
  const { session, frames, submissions } = operation.tab;
  const requireConsent = () => {
    if (resubmit || !submissions.isFormResult) return;
    const advice = 'To send it, pass resubmit: true. To load the address without it, use browser_navigate.';
    throw new PortholeError('INVALID_ARGUMENT', `This page is a form's result. Reloading ${RESUBMITTING}. ${advice}`);
  };
  requireConsent();
  const action = submissions.isFormResult ? { verb, hasResubmitted: true as const } : { verb };
  return runNavigation(operation, action, frames.main.url, undefined, async () => {
    await betweenDocuments(operation, () => {
      // A form's result may have arrived meanwhile.
      requireConsent();
      return session.send('Page.reload', { ignoreCache });
    });
    return 'started';
  });
}

export async function traverse(
  operation: PageOperation,
  direction: 'back' | 'forward',
  { resubmit }: PageArgs<'back'>,
): Promise<ToolOutput> {
  const { session, frames, submissions } = operation.tab;
  const { currentIndex, entries } = await betweenDocuments(operation, () =>
    operation.awaitReply(session.send('Page.getNavigationHistory')),
  );
  const entry = entries[currentIndex + (direction === 'back' ? -1 : 1)];
  if (!entry)
    throw new PortholeError('NAVIGATION_FAILED', `There is no page to go ${direction} to. Use browser_navigate.`);
  if (!resubmit && submissions.needsResubmitting(entry))
    throw new PortholeError(
      'INVALID_ARGUMENT',
      `${oneLine(entry.url)} is a form's result that is not cached. Going ${direction} ${RESUBMITTING}. To send it, pass resubmit: true. Otherwise use browser_navigate.`,
    );
  const { loaderId } = frames.main;
  try {
    return await runNavigation(operation, { verb: direction }, entry.url, undefined, async () => {
      await betweenDocuments(operation, () => session.send('Page.navigateToHistoryEntry', { entryId: entry.id }));
      return 'started';
    });
  } catch (error) {
    if (!submissions.isExpired || frames.main.loaderId === loaderId) throw error;
    if (resubmit) return loadAgain(operation, direction, { resubmit });
    throw new PortholeError(
      'NAVIGATION_FAILED',
      `The tab went ${direction} to ${oneLine(entry.url)}, a form's result that is not cached. Showing it ${RESUBMITTING}. To send it, use browser_reload with resubmit: true.`,
      { cause: error },
    );
  }
}

/** Chromium refuses some commands for a moment while one document replaces another. */
async function betweenDocuments<Reply>(operation: PageOperation, send: () => Promise<Reply>): Promise<Reply> {
  for (;;) {
    try {
      return await send();
    } catch (error) {
      if (error instanceof PortholeError) throw error;
      if (await operation.mayRetry()) continue;
      const advice = 'Use browser_navigate, or close the tab and open another.';
      throw new PortholeError('NAVIGATION_FAILED', `The tab is stuck between two pages. ${advice}`, { cause: error });
    }
  }
}

async function runNavigation(
  operation: PageOperation,
  action: { verb: NavigationVerb; hasResubmitted?: true },
  url: string,
  waitUntil: WaitUntil,
  start: (watch: Watch) => Promise<'started' | 'ended'>,
): Promise<ToolOutput> {
  const { tab } = operation;
  const { main } = tab.frames;
  const { verb } = action;
  const isTraversal = verb === 'back' || verb === 'forward';
  await prepareToLeave(operation);
  const watch = new Watch(tab);
  const { navigations } = main;
  const hasMoved = () => main.navigations > navigations;
  const inner = main
    .family()
    .slice(1)
    .map((frame) => ({ frame, navigations: frame.navigations }));
  // A step in the history may concern only a frame.
  const movedFrame = () => isTraversal && inner.find((each) => each.frame.navigations > each.navigations)?.frame;
  operation.action = { verb: 'startLoading', url };
  const started = await within(operation.remainingMs, operation.wait(start(watch)), () => 'late' as const);
  if (started === 'started')
    await operation.until(() => hasMoved() || Boolean(main.pending ?? movedFrame()), START_TIMEOUT_MS);
  if (started === 'late' || !(await operation.until(() => hasMoved() || !main.pending))) {
    const isConnected = !tab.browser.isOwnBrowser && tab.network.isConnected(main.pending?.loaderId ?? '');
    // Until it is stopped, a pending navigation holds back every command to the page that is still on show.
    await operation.awaitReply(optional(tab.session.send('Page.stopLoading')));
    const advice = isConnected
      ? 'The server accepted the connection and is still working, as a dev server is while it compiles. Try again, with a longer timeout.'
      : 'Check that the server is up, or pass a longer timeout.';
    throw new PortholeError('TIMEOUT', `${oneLine(url)} did not answer within ${operation.timeoutMs} ms. ${advice}`);
  }
  const frame = !hasMoved() && movedFrame();
  if (frame) {
    operation.action = { verb, frameUrl: frame.url };
    return reportEffect(operation, watch);
  }
  if (!hasMoved()) return outputOf({ action, ...noDocumentEffect(operation, watch, url) });
  await untilLoaded(operation, waitUntil);
  if (!watch.hasNewDocument) await watch.settle(operation);
  operation.shown.push(...documentEventsOf(tab, watch));
  failIfUnreachable(operation);
  return outputOf({ action, ...(await navigationEffect(operation, watch)) });
}

/** Clears what would keep the present page from being left: a stalled navigation, or a stuck script. */
async function prepareToLeave(operation: PageOperation): Promise<void> {
  const { tab } = operation;
  if (tab.frames.main.pending) await operation.awaitReply(optional(tab.session.send('Page.stopLoading')));
  if (!tab.crashed) await unstick(operation, { toLeave: true });
  guardAgainstStuckUnload(operation);
}

async function untilLoaded(operation: PageOperation, waitUntil: WaitUntil): Promise<void> {
  const { tab } = operation;
  if (waitUntil === 'commit') return;
  if (!waitUntil) return untilUsable(operation, operation.remainingMs);
  const isReached = {
    domcontentloaded: () => tab.frames.main.stage !== 'commit',
    load: () => tab.frames.main.stage === 'load',
    networkidle: () => tab.frames.main.stage === 'load' && isNetworkIdle(tab),
  }[waitUntil];
  while (!(await operation.until(isReached, Math.min(operation.remainingMs, 50)))) {
    if (operation.remainingMs > 0) continue;
    const advice = 'The page may be usable all the same: take a browser_snapshot.';
    throw new PortholeError(
      'TIMEOUT',
      `The page did not reach ${waitUntil} within ${operation.timeoutMs} ms. ${advice}`,
    );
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
  const advice = request?.isMocked
    ? 'See the rules with browser_route.'
    : 'Check the address, and that its server is running.';
  throw new PortholeError('NAVIGATION_FAILED', `${start} ${advice}`);
}

/** The navigation ended without a document. That is an error, unless a download or a response explains it. */
function noDocumentEffect({ tab }: PageOperation, watch: Watch, url: string): Omit<Effect, 'action'> {
  const status = watch.requests.findLast(({ request }) => request.type === 'Document')?.request.status;
  const observations = eventsOf(tab, watch);
  const pageUrl = tab.frames.main.url;
  if (status !== undefined || reportedEvents(observations).length)
    return { pageUrl, destination: { kind: 'noDocument', url, status }, observations };
  const stays = `The tab still shows ${oneLine(pageUrl)}.`;
  throw new PortholeError('NAVIGATION_FAILED', `The navigation to ${oneLine(url)} was cancelled. ${stays} Try again.`);
}
