import type { ConsoleMessage, NetworkRequest, Observation } from '../../../../protocol/observations.ts';
import { oneLine, quote } from '../../../../protocol/quote.ts';
import { maskAddresses } from '../../../../protocol/redaction/addresses.ts';
import { maskPayload } from '../../../../protocol/redaction/http.ts';

/** The method and the masked address. `pageUrl` shortens an address on the page's own origin to its path. */
export function formatRequestTarget({ method, url }: NetworkRequest, pageUrl?: string): string {
  const origin = pageUrl && URL.canParse(pageUrl) && new URL(pageUrl).origin;
  const address = origin && url.startsWith(`${origin}/`) ? url.slice(origin.length) : url;
  return `${oneLine(method, 20)} ${oneLine(maskAddresses(address))}`;
}

/** As in `POST /api/save 500`. */
export function formatRequest(request: NetworkRequest, pageUrl?: string): string {
  const { status, failure, cancelled } = request;
  const outcome = [status, failure && `failed: ${oneLine(failure)}`].filter(Boolean).join(' ');
  return `${formatRequestTarget(request, pageUrl)} ${outcome || (cancelled ? 'cancelled' : 'pending')}`;
}

/** Starts with the level, so that nothing a page logs can start a line. */
export function formatMessage({ level, text, times, locations = [] }: ConsoleMessage, maxChars = Infinity): string {
  const [first, ...callers] = locations;
  const line = `${level}: ${oneLine(maskPayload(text), maxChars)}${times > 1 ? ` (${times} times)` : ''}`;
  return [first ? `${line} (at ${first})` : line, ...callers.map((location) => `    from ${location}`)].join('\n');
}

/** The line for a pop-up, a download, a file chooser or a suppressed dialog. Other kinds have none. */
export function formatEvent(observation: Observation): string | undefined {
  if (observation.kind === 'download') return `Download: ${quote(observation.name)}. Get it with browser_downloads.`;
  if (observation.kind === 'fileChooser') return 'A file chooser opened. Use browser_upload on this element instead.';
  if (observation.kind === 'popup.blocked') return 'A pop-up was closed at once, as too many are open.';
  if (observation.kind === 'dialog.suppressed') return 'The page kept opening the same dialog, so it was stopped.';
  if (observation.kind !== 'popup.opened') return undefined;
  const { tab, url, isClosed } = observation;
  if (isClosed) return 'A new tab opened and closed again.';
  return `New tab ${tab}: ${oneLine(url)}. Use it with browser_activate_tab, or pass tab="${tab}".`;
}
