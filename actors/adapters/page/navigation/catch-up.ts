import { isApiOrStream, isApiRequest, isPending, type NetworkRequest } from '../../../../protocol/observations.ts';
import type { World } from '../frames/world.ts';
import type { Tab } from '../tab/tab.ts';
import { tryWithin } from '../cdp/waiting.ts';
import { isLoadingDocument } from '../tab/load-state.ts';

const CATCH_UP_MS = 2_000;
const PAGE_TIMEOUT_MS = 500;

/** How long a message that waited in a socket takes to reach the page. */
const DELIVERY_MS = 15;

/** How long a page that has had a message may take to act on it. Dev servers' clients debounce a full reload. */
const REACTION_MS = 120;

/** A shorter pause is no more than a busy machine's. */
const NOTABLE_PAUSE_MS = 500;

/**
 * After a resume, waits briefly for a page to handle the messages that arrived while it was suspended. The pause is
 * logged if it held something up: an open request or socket, or a timer that changes the page, logs or fetches.
 */
export async function catchUp(tab: Tab, pausedMs: number): Promise<void> {
  const { log, network, frames, changes, browser } = tab;
  const wokeAt = performance.now();
  const { cursor } = log;
  const ask = <Value>(question: (world: World) => Promise<Value>) =>
    tryWithin(PAGE_TIMEOUT_MS, frames.main.world().then(question));
  const turn = () => ask((world) => world.call('nextTask'));
  if (tab.crashed || tab.dialogs.open || !frames.main.navigations) return;
  const { open } = network;
  const isLive = (request: NetworkRequest) =>
    request.type === 'WebSocket' ? !network.isHotReload(request) : isApiOrStream(request) && isPending(request);
  const wasConnected = open.some(isLive);
  const hasChanged = await ask((world) => world.call('hasChangedItself', pausedMs));
  const hasResumedWork =
    log.since(cursor, 'request.began').some(({ request }) => isApiRequest(request)) ||
    (network.pushedAt < wokeAt && log.since(cursor, 'console.message').length > 0);
  if (pausedMs >= NOTABLE_PAUSE_MS && (wasConnected || hasChanged || hasResumedWork))
    log.append({ kind: 'paused', forMs: pausedMs });
  // Only a page with an open socket or stream can have received a message.
  if (!open.length) return;
  if (!(await changes.until(() => network.pushedAt > wokeAt, DELIVERY_MS, browser.ended))) return;
  const isLoading = () =>
    isLoadingDocument(frames.main) ||
    log.since(cursor, 'request.began').some(({ request }) => !request.endedAt && request.type === 'Script');
  let busyAt = performance.now();
  while (performance.now() - busyAt < REACTION_MS && performance.now() - wokeAt < CATCH_UP_MS) {
    if (await changes.until(isLoading, REACTION_MS / 4, browser.ended)) {
      await changes.until(() => !isLoading(), REACTION_MS, browser.ended);
      busyAt = performance.now();
    }
  }
  await turn();
}
