import type { News, NewsItem, ViewChange } from '../../../../protocol/observations.ts';
import { oneLine, quote } from '../../../../protocol/quote.ts';
import { formatProblem, formatRequest, formatRequestTarget } from './observation-text.ts';
import { formatPrompt } from './prompt-text.ts';

const HEADING = 'Since your last call';

const SKIPPED = {
  person: 'No rule applies while the person has control, or in a page where they enter a secret, until it is reloaded.',
  sharedWorker:
    'Its worker also serves a tab that is not yours. Open the app with browser_new_tab and a user of your own.',
};

/** Room for the heading and the count of what was left out. */
const FRAME_BYTES = 130;

/** `tab` names the tab, for a reply that is about several. What does not fit in `maxBytes` is counted. */
export function formatNews({ pageUrl, view, items, omitted }: News, maxBytes: number, tab?: string): string {
  let bytes = FRAME_BYTES;
  const lines = [...(view ? viewLines(view) : []), ...items.map((item) => lineOf(item, pageUrl))].map(
    (line) => `  ${line}`,
  );
  const shown = lines.filter((line) => (bytes += Buffer.byteLength(line) + 1) <= maxBytes);
  const more = omitted + lines.length - shown.length;
  return [
    tab ? `${HEADING}, in tab ${tab}:` : `${HEADING}:`,
    ...shown,
    ...(more ? [`  And ${more} more: see browser_console and browser_network.`] : []),
  ].join('\n');
}

function viewLines({ device, zoom, isDark, width, height, hasTouch }: ViewChange): string[] {
  const viewport = `The viewport is now ${width}x${height}${hasTouch ? ', with touch' : ''}, so earlier coordinates are stale.`;
  const lines = [];
  if (device)
    lines.push(`The person switched this tab to the device ${quote(device)}. ${viewport} browser_emulate changes it.`);
  else if (device === null) lines.push(`The person ended this tab's device and size emulation. ${viewport}`);
  if (zoom !== undefined && zoom !== 1)
    lines.push(`The person zoomed the page to ${Math.round(100 * zoom)}%. ${viewport}`);
  else if (zoom === 1 && device === undefined) lines.push(`The page is no longer zoomed. ${viewport}`);
  if (isDark)
    lines.push("prefers-color-scheme is dark, as the person's panel is. browser_emulate's colorScheme overrides that.");
  else if (isDark === false) lines.push('prefers-color-scheme is light again.');
  return lines;
}

function lineOf({ observation, times, isEarlier }: NewsItem, pageUrl: string): string {
  const repeats = times > 1 ? ` (${times} times)` : '';
  const when = isEarlier ? ' (before the page was last loaded)' : '';
  switch (observation.kind) {
    case 'paused':
      return `The page was paused for ${Math.max(1, Math.round(observation.forMs / 1000))} s while idle.`;
    case 'navigation':
      return `The page ${observation.isReload ? 'reloaded' : 'navigated to'} ${oneLine(observation.url)}`;
    case 'overlay':
      return `An error overlay covers the page: ${quote(observation.text)}`;
    case 'blanked':
      return 'The page went blank by itself: it removed all that it showed, as after a hot update that fails.';
    case 'prompt.refused':
      return formatPrompt(observation);
    case 'route.skipped':
      return `Not mocked: ${formatRequestTarget(observation, pageUrl)}${repeats} went to the server. ${SKIPPED[observation.cause]}`;
    case 'request.ended':
      return `Request ended: ${formatRequest(observation.request, pageUrl)}${repeats}`;
    case 'console.error':
      return `${formatProblem({ ...observation, message: { ...observation.message, times } }, pageUrl)}${when}`;
    default:
      return `${formatProblem(observation, pageUrl)}${repeats}${when}`;
  }
}
