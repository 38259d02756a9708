import type { Tab } from '../tab/tab.ts';
import { tryWithin } from '../cdp/waiting.ts';
import { isLoadingDocument } from '../tab/load-state.ts';

const CATCH_UP_MS = 2_000;
const PAGE_TIMEOUT_MS = 500;

/** How long a message that waited in a socket takes to reach the page. */
const DELIVERY_MS = 15;

/** How long a page that has had a message may take to act on it. Dev servers' clients debounce a full reload. */
const REACTION_MS = 120;

/** After a resume, waits briefly for a page to handle the messages that arrived while it was suspended. */
export async function catchUp(tab: Tab): Promise<void> {
  const { log, network, frames, changes, browser } = tab;
  const wokeAt = performance.now();
  const { cursor } = log;
  const turn = () =>
    tryWithin(
      PAGE_TIMEOUT_MS,
      frames.main.world().then((world) => world.call('nextTask')),
    );
  // Only a page with an open socket or stream can have received a message.
  if (tab.crashed || tab.dialogs.open || !network.open.length) return;
  await turn();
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
