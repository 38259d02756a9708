import {
  isPending,
  type ConsoleMessage,
  type NetworkRequest,
  type Observation,
  type RefusedCookie,
} from '../../../../protocol/observations.ts';
import { oneLine, quote } from '../../../../protocol/quote.ts';
import { maskAddresses } from '../../../../protocol/redaction/addresses.ts';
import { maskPayload } from '../../../../protocol/redaction/http.ts';
import { formatPrompt } from './prompt-text.ts';

const MAX_MESSAGE_CHARS = 400;
const MAX_EXCERPT_CHARS = 200;

/** The masked address. `pageUrl` shortens an address on the page's own origin to its path. */
function formatAddress(url: string, pageUrl?: string): string {
  const origin = pageUrl && URL.canParse(pageUrl) && new URL(pageUrl).origin;
  const asHttp = url.replace(/^ws/, 'http');
  return oneLine(maskAddresses(origin && asHttp.startsWith(`${origin}/`) ? asHttp.slice(origin.length) : url));
}

export const formatRequestTarget = (
  { method, url }: Pick<NetworkRequest, 'method' | 'url'>,
  pageUrl?: string,
): string => `${oneLine(method, 20)} ${formatAddress(url, pageUrl)}`;

/** As in `POST /api/save 500`. */
export function formatRequest(request: NetworkRequest, pageUrl?: string): string {
  const { status, failure, cancelled, bodyError } = request;
  const mocked = request.isMocked && 'mocked';
  const outcome = [
    status,
    status !== undefined && mocked,
    failure && `failed: ${oneLine(failure)}`,
    bodyError && `${bodyError.protocol} error ${quote(bodyError.message, MAX_EXCERPT_CHARS)}`,
    cancelled && 'cancelled',
    !failure && !bodyError && (status ?? 0) < 400 && isPending(request) && 'pending',
  ];
  const parts = [outcome.filter(Boolean).join(' ') || 'cancelled', status === undefined && mocked];
  return `${formatRequestTarget(request, pageUrl)} ${parts.filter(Boolean).join(' ')}`;
}

/** As in `closed: 4401 "token expired"`. */
export const formatClose = ({ close }: NetworkRequest): string =>
  close ? `closed: ${close.code}${close.reason && ` ${quote(maskPayload(close.reason))}`}` : 'closed';

export const formatCookie = ({ name, reasons }: RefusedCookie): string => `${quote(name)} (${reasons.join(', ')})`;

/** The line for a failed request, a console error, a closed socket or a refused cookie. */
export function formatProblem(observation: Observation, pageUrl?: string): string {
  if (observation.kind === 'console.error') return `Console ${formatMessage(observation.message, MAX_MESSAGE_CHARS)}`;
  if (!('request' in observation)) throw new Error(`A ${observation.kind} observation is no problem`);
  const { request } = observation;
  if (observation.kind === 'socket.closed')
    return `WebSocket ${formatAddress(request.url, pageUrl)} ${formatClose(request)}`;
  if (observation.kind === 'cookie.refused')
    return `Cookie refused: ${formatCookie(observation.cookie)} from ${formatRequestTarget(request, pageUrl)}`;
  const excerpt = request.responseExcerpt === undefined ? '' : ` ${quote(request.responseExcerpt)}`;
  return `Failed request: ${formatRequest(request, pageUrl)}${excerpt}`;
}

export const formatSocketMessage = ({ request, message }: Observation<'socket.message'>, pageUrl?: string): string =>
  `WebSocket ${formatAddress(request.url, pageUrl)} ${message.direction}: ${oneLine(message.text, MAX_EXCERPT_CHARS)}`;

/** Starts with the level, so that nothing a page logs can start a line. */
export function formatMessage({ level, text, times, locations = [] }: ConsoleMessage, maxChars = Infinity): string {
  const [first, ...callers] = locations;
  const line = `${level}: ${oneLine(maskPayload(text), maxChars)}${times > 1 ? ` (${times} times)` : ''}`;
  return [first ? `${line} (at ${first})` : line, ...callers.map((location) => `    from ${location}`)].join('\n');
}

/** The line for a pop-up, a download, a file chooser or a suppressed dialog. Other kinds have none. */
export function formatEvent(observation: Observation): string | undefined {
  if (observation.kind === 'download') return `Download: ${quote(observation.name)}. Get it with browser_downloads.`;
  if (observation.kind === 'prompt.refused') return formatPrompt(observation);
  if (observation.kind === 'fileChooser') return 'A file chooser opened. Use browser_upload on this element instead.';
  if (observation.kind === 'popup.blocked') return 'A pop-up was closed at once, as too many are open.';
  if (observation.kind === 'dialog.suppressed') return 'The page kept opening the same dialog, so it was stopped.';
  if (observation.kind !== 'popup.opened') return undefined;
  const { tab, url, isClosed } = observation;
  if (isClosed) return 'A new tab opened and closed again.';
  return `New tab ${tab}: ${oneLine(url)}. Use it with browser_activate_tab, or pass tab="${tab}".`;
}
