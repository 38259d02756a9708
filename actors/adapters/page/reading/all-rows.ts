// `browser_get_text` with `all`. The page's helper scrolls, and the host waits for the requests that each scroll starts.
import { isApiRequest, isPending } from '../../../../protocol/observations.ts';
import { optional } from '../cdp/session.ts';
import { tryWithin } from '../cdp/waiting.ts';
import type { World } from '../frames/world.ts';
import type { Unfinished } from '../in-page/all-rows.ts';
import type { PageText, TextFormat } from '../in-page/content.ts';
import { MAX_LOADS, MAX_ROWS } from '../in-page/list-limits.ts';
import type { PageOperation } from '../tab/operation.ts';

export const ALL_ROWS_TIMEOUT_MS = 20_000;

/** A request that takes longer is a long poll, or has hung. */
const REQUEST_TIMEOUT_MS = 5_000;
const RESTORE_TIMEOUT_MS = 2_000;

/** Reads one document, or an element of it. When the timeout passes, it returns what it has. */
export async function readAllRows(
  operation: PageOperation,
  world: World,
  scope: number | undefined,
  format: TextFormat,
): Promise<{ read: PageText; unfinished: Unfinished[] }> {
  const { network } = operation.tab;
  const seen = new Set(network.open);
  const awaitNewRequests = async () => {
    const begun = network.open.filter((each) => !seen.has(each) && isApiRequest(each));
    for (const request of begun) seen.add(request);
    const hasEnded = () => !begun.some((request) => isPending(request) || network.open.includes(request));
    await operation.until(hasEnded, Math.min(REQUEST_TIMEOUT_MS, operation.remainingMs));
    return begun.length > 0;
  };
  await operation.awaitReply(world.call('beginGathering', scope, format));
  try {
    let hasWaited = false;
    while (await operation.work(world, () => world.call('gatherMore', hasWaited))) {
      if (operation.remainingMs === 0) break;
      hasWaited = await awaitNewRequests();
    }
  } catch (error) {
    await tryWithin(RESTORE_TIMEOUT_MS, optional(world.call('endGathering')));
    throw error;
  }
  return operation.work(world, () => world.call('endGathering'));
}

export function formatUnfinished(name: string, { stop, extent }: Unfinished): string {
  const part = extent ? `This is only part of ${name}: ${extent}.` : `This is only part of ${name}.`;
  const reasons = {
    time: 'The time ran out. Pass a longer timeout, unless the list has no end.',
    endless: `It loaded more ${MAX_LOADS} times, and may have no end. Filter it in the page, or ask its API.`,
    size: `No more than ${MAX_ROWS} rows are read. Filter it in the page, or ask its API.`,
    unreachable: 'Scrolling shows no others: they may be on other pages, or in closed groups.',
  };
  return `${part} ${reasons[stop]}`;
}
