import { text, type Block } from '../../../../protocol/result.ts';
import type { PageChanges } from '../in-page/watch.ts';
import { messageLine } from '../reading/console.ts';
import type { Exchange } from '../logs/network-log.ts';
import { hasFailed, requestLine } from '../reading/network.ts';
import { arrivalLines } from './destination.ts';
import { renderLine } from '../snapshot/lines.ts';
import type { PageOperation } from '../tab/operation.ts';
import type { Happening } from '../tab/tab.ts';
import { ifPrompt } from '../cdp/waiting.ts';
import type { World } from '../frames/world.ts';
import { clip, count, oneLine, quote, squash } from '../../../../protocol/quote.ts';
import type { Watch } from './watch.ts';

const MAX_PER_KIND = 5;
const MAX_ADDED_LINES = 30;
const MAX_REMOVED_LINES = 8;
const MAX_CHANGE_CHARS = 4_000;
const MAX_NAME_CHARS = 400;
const BODY_START_CHARS = 200;
const BODY_PATIENCE_MS = 300;

const isData = ({ type }: Exchange) => type === 'XHR' || type === 'Fetch';

/** Waits for the action's effect, and tells it after the sentence that says what was done. */
export async function reportEffect(
  call: PageOperation,
  watch: Watch,
  notes: () => Promise<string[]> | string[] = () => [],
  { isScroll = false, hasSettled = false } = {},
): Promise<Block[]> {
  if (!hasSettled) await watch.settle(call);
  const [own, place, problems, pages] = await Promise.all([
    notes(),
    placeLines(call, watch),
    problemLines(call, watch),
    watch.pageChanges(call),
  ]);
  const changes = pages.map(({ changes }) => changes);
  const title = pages.find(({ world }) => !world.frame.parent)?.changes.title;
  const effects = [
    ...place,
    ...(title === undefined ? [] : [`Title: ${quote(title, 200)}`]),
    ...eventLines(watch),
    ...problems,
    ...requestLines(call, watch),
    ...asideLines(changes, isScroll),
  ];
  effects.push(...changeLines(call, pages));
  if (!effects.length && !isScroll) effects.push(nothingLine(changes), ...changes.flatMap(({ traces }) => traces));
  return [text([`${call.done ?? 'Done'}.`, ...own, ...effects].join('\n'))];
}

async function placeLines(call: PageOperation, watch: Watch): Promise<string[]> {
  const { pending, url } = call.tab.frames.main;
  if (pending) return [`Still loading ${oneLine(pending.url)}. Wait for it with browser_wait_for.`];
  if (watch.hasNewDocument) return arrivalLines(call);
  return url === watch.before.url ? [] : [`URL: ${oneLine(url, 2_000)}`];
}

export function eventLines({ happenings }: Watch): string[] {
  // A tab that is opened with a modifier key is still blank when it is announced.
  const asked = happenings.findLast((happening) => happening.kind === 'popup-expected')?.url;
  const lineOf = (happening: Happening) => {
    if (happening.kind === 'download') return `Download: ${quote(happening.name)}. Get it with browser_downloads.`;
    if (happening.kind === 'chooser') return 'A file chooser opened. Use browser_upload on this element instead.';
    if (happening.kind === 'popup-refused') return 'A pop-up was closed at once, as too many are open.';
    if (happening.kind === 'dialog-muted') return 'The page kept opening the same dialog, so it was stopped.';
    if (happening.kind !== 'popup') return [];
    const { id, session, frames } = happening.tab;
    const { pending, url: shown } = frames.main;
    const url = pending?.url ?? (shown === 'about:blank' && asked ? asked : shown);
    if (session.closed) return 'A new tab opened and closed again.';
    return `New tab ${id}: ${oneLine(url)}. Use it with browser_activate_tab, or pass tab="${id}".`;
  };
  return [...new Set(happenings.flatMap(lineOf))];
}

/** The failed requests and console errors since the watch began. */
export async function problemLines({ tab }: PageOperation, watch: Watch): Promise<string[]> {
  const isNews = (exchange: Exchange) => exchange.id !== tab.frames.main.loaderId && !exchange.cancelled;
  const failed = watch.requests.filter((exchange) => hasFailed(exchange) && isNews(exchange));
  // A missing icon must not crowd out the call that failed.
  failed.sort((one, other) => Number(isData(other)) - Number(isData(one)));
  const errors = tab.console.errorsSince(watch.before.message);
  const failure = async (exchange: Exchange) => {
    const body = isData(exchange) && (await ifPrompt(BODY_PATIENCE_MS, tab.network.bodyOf(exchange)));
    const start = body ? ` ${quote(squash(body), BODY_START_CHARS)}` : '';
    return `Failed request: ${requestLine(exchange, tab.frames.main.url)}${start}`;
  };
  const lines = await Promise.all([
    ...failed.slice(0, MAX_PER_KIND).map(failure),
    ...errors.slice(0, MAX_PER_KIND).map(async (entry) => `Console ${await messageLine(tab, entry, 'brief')}`),
  ]);
  if (failed.length > MAX_PER_KIND) lines.push(`${failed.length} requests failed in all: see browser_network.`);
  if (errors.length > MAX_PER_KIND) lines.push(`${errors.length} errors in all: see browser_console.`);
  return lines;
}

function requestLines({ tab }: PageOperation, watch: Watch): string[] {
  const { url, loaderId } = tab.frames.main;
  const isLost = ({ type, id, status }: Exchange) => type === 'Document' && id !== loaderId && status === 204;
  const calls = watch.requests.filter((exchange) => (isData(exchange) || isLost(exchange)) && !hasFailed(exchange));
  const isPending = ({ endedAt, status }: Exchange) => !endedAt && status === undefined;
  const shown = [...calls.filter(isPending), ...calls.filter((each) => !isPending(each))].slice(0, MAX_PER_KIND);
  return shown.map((exchange) => `Request: ${requestLine(exchange, url)}`);
}

function asideLines(pages: PageChanges[], isScroll: boolean): string[] {
  return pages.flatMap(({ complaints, brief, scrolledTo }) => [
    ...complaints.map((complaint) => `The form refused ${complaint}`),
    ...(scrolledTo && !isScroll ? [`Scrolled to x=${scrolledTo[0]} y=${scrolledTo[1]}.`] : []),
    ...brief.map(({ head }) => `Shown for a moment: ${shortened(head)}`),
  ]);
}

function changeLines({ tab }: PageOperation, pages: { world: World; changes: PageChanges }[]): string[] {
  const room = { added: MAX_ADDED_LINES, removed: MAX_REMOVED_LINES, chars: MAX_CHANGE_CHARS };
  const lines: string[] = [];
  let more = 0;
  for (const { world, changes } of pages) {
    more += changes.more;
    for (const { sign, line } of changes.changes) {
      const hasRoom = (sign === '-' ? (room.removed -= 1) : (room.added -= 1)) >= 0 && room.chars > 0;
      if (!hasRoom) {
        more += 1;
        continue;
      }
      const shown = { ...line, head: shortened(line.head), id: sign === '-' ? undefined : line.id };
      const rendered = `${sign} ${renderLine(tab.browser.refs, world, shown)}`;
      room.chars -= rendered.length;
      lines.push(rendered);
    }
  }
  return more ? [...lines, `And ${count(more, 'more line')}: see browser_snapshot.`] : lines;
}

/** Cuts a long name inside its quotes. */
function shortened(head: string): string {
  const start = head.indexOf('"');
  if (head.length <= MAX_NAME_CHARS || start < 0) return head;
  return head.slice(0, start) + quote(clip(String(JSON.parse(head.slice(start))), MAX_NAME_CHARS));
}

function nothingLine(pages: PageChanges[]): string {
  const has = (reason: keyof PageChanges['unseen']) => pages.some(({ unseen }) => unseen[reason]);
  const later = has('timer') ? ' The page has set a timer: if you expect more, use browser_wait_for.' : '';
  if (has('size')) return `Nothing changed near it. The page is too large to compare as a whole.${later}`;
  if (has('styling')) return `Nothing changed in any text or control, only in markup or styling.${later}`;
  return `Nothing changed${has('ticking') ? ', apart from what was already updating by itself' : ''}.${later}`;
}
