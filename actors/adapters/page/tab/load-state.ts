import type { NetworkRequest } from '../../../../protocol/observations.ts';
import { optional } from '../cdp/session.ts';
import type { PageOperation } from './operation.ts';
import type { Frame } from '../frames/frames.ts';
import type { Tab } from './tab.ts';

/** A navigation that the page asked for and that has not begun by now never will, as with a `mailto:` link. */
const REQUEST_TIMEOUT_MS = 300;

/** A stalled script or an endless response keeps a document from ever being parsed to its end. */
const PARSE_TIMEOUT_MS = 4_000;

/** How long a parsed page gets for its images and its first data, before it counts as usable without them. */
const CONTENT_TIMEOUT_MS = 600;

const IDLE_MS = 500;

const isRequested = ({ requestedAt }: Frame) =>
  requestedAt !== undefined && performance.now() - requestedAt < REQUEST_TIMEOUT_MS;

/** A new document is on its way, or is still being parsed. */
export const isLoadingDocument = (frame: Frame): boolean =>
  frame.pending !== undefined ||
  isRequested(frame) ||
  (frame.stage === 'commit' && performance.now() - frame.committedAt < PARSE_TIMEOUT_MS);

/** Waits until the page is parsed and has its first content, following redirects by script too. */
export async function untilUsable(operation: PageOperation, limitMs: number): Promise<void> {
  const { main } = operation.tab.frames;
  const giveUpAt = performance.now() + limitMs;
  const leftMs = () => giveUpAt - performance.now();
  const isFetching = ({ type, endedAt, status, loaderId }: NetworkRequest) =>
    loaderId === main.loaderId && !endedAt && status === undefined && ['XHR', 'Fetch', 'Script'].includes(type);
  const isComplete = () => main.stage === 'load' && !operation.tab.network.open.some(isFetching);
  do {
    while (isLoadingDocument(main) && leftMs() > 0)
      await operation.until(() => !isLoadingDocument(main), Math.min(leftMs(), 100));
    if (main.pending) return;
    // The isolated world is needed next, and can be created while the page loads.
    if (main.stage !== 'commit') void optional(main.world());
    await operation.until(() => isLoadingDocument(main) || isComplete(), Math.min(leftMs(), CONTENT_TIMEOUT_MS));
  } while (isLoadingDocument(main) && leftMs() > 0);
}

/** Streams that are meant to stay open do not count. */
export function isNetworkIdle({ network, frames }: Tab): boolean {
  const isBusy = ({ type, mimeType }: NetworkRequest) => type !== 'WebSocket' && mimeType !== 'text/event-stream';
  return !frames.main.pending && !network.open.some(isBusy) && performance.now() - network.activeAt >= IDLE_MS;
}
