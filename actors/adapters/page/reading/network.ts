import { hasFailed, headerOf, isPending, type NetworkRequest } from '../../../../protocol/observations.ts';
import { formatClose, formatCookie, formatRequest } from '../text/observation-text.ts';
import { PortholeError } from '../../../../protocol/errors.ts';
import { text, type Block } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import type { PageOperation } from '../tab/operation.ts';
import type { Tab } from '../tab/tab.ts';
import { tryWithin } from '../cdp/waiting.ts';
import { fitting, sizeOf } from '../../../../protocol/paging.ts';
import { matchesPattern } from '../text/pattern.ts';
import { clip, count, oneLine } from '../../../../protocol/quote.ts';
import { maskAddresses } from '../../../../protocol/redaction/addresses.ts';
import { maskHeader } from '../../../../protocol/redaction/http.ts';

const DEFAULT_LIMITS = { summary: 100, full: 10 };
const MAX_HEADERS = 40;
const MAX_SHOWN_BODY_CHARS = 9_000;
const MAX_SUMMARY_HOSTS = 50;
const MAX_SOCKET_MESSAGES = 30;
const MAX_SOCKET_CHARS = 9_000;
const BODY_TIMEOUT_MS = 1_000;

/** The headers that the browser or any server puts on every request or response. */
const ROUTINE_HEADERS = {
  '>': /^(?::|sec-(?:ch-|fetch-|websocket-(?:key|version|extensions))|(?:accept-encoding|accept-language|user-agent|host|connection|referer|priority|content-length|upgrade-insecure-requests)$)/i,
  '<': /^(?:date|connection|keep-alive|transfer-encoding|content-length|sec-websocket-accept)$/i,
};
const ROUTINE_ACCEPT = /^\*\/\*$|\*\/\*;q=/;

/** The bodies of these are the project's own files, and are shown only for a request that `urlPattern` picks. */
const ASSET_TYPES = new Set(['Script', 'Stylesheet', 'Image', 'Font']);

export async function network(operation: PageOperation, args: PageArgs<'network'>): Promise<Block[]> {
  const { tab } = operation;
  const { format = 'summary', limit = DEFAULT_LIMITS[format] } = args;
  await tab.network.bodies.check([]);
  const { listed, dropped } = tab.network;
  const matches = listed.filter(filterOf(args, tab.browser));
  if (!matches.length)
    return [text(listed.length ? `None of ${count(listed.length, 'request')} matches.` : 'No requests.')];
  const latest = matches.slice(-limit);
  const entries =
    format === 'full'
      ? await Promise.all(latest.map((each) => inFull(tab, each, Boolean(args.urlPattern))))
      : latest.map(summaryOf);
  const shown = fitting(entries.reverse(), operation.pageSize(), sizeOf).reverse();
  noteShown(operation, new Set(latest.slice(-shown.length)), format === 'full');
  const notes = [
    shown.length < matches.length && `These are the last ${shown.length} of ${matches.length}. Filter, or raise limit.`,
    dropped > 0 && `${count(dropped, 'older request')} dropped.`,
  ];
  return [shown.join('\n'), ...notes].filter((part) => typeof part === 'string').map(text);
}

/** A summary says that a cookie was refused, but only the full format says why. */
function noteShown({ tab, shown }: PageOperation, requests: Set<NetworkRequest>, isFull: boolean): void {
  const observations = tab.log.since(0, 'request.began', 'socket.closed', 'cookie.refused');
  shown.push(
    ...observations.filter(({ kind, request }) => requests.has(request) && (isFull || kind !== 'cookie.refused')),
  );
}

export function networkSummary({ tab }: PageOperation): Block[] {
  const { listed, dropped } = tab.network;
  if (!listed.length) return [text('No requests.')];
  const tally = (title: string, keyOf: (request: NetworkRequest) => string) => {
    const totals = new Map<string, number>();
    for (const key of listed.map(keyOf)) totals.set(key, (totals.get(key) ?? 0) + 1);
    const most = [...totals].sort(([, one], [, other]) => other - one).slice(0, MAX_SUMMARY_HOSTS);
    return `${title}: ${most.map(([key, total]) => `${oneLine(key)} ${total}`).join(', ')}`;
  };
  const lines = [
    `${count(listed.length, 'request')}${dropped ? `, after ${dropped} older ones that were dropped` : ''}.`,
    tally('By host', ({ url }) => hostOf(url)),
    tally('By method', ({ method }) => method),
    tally('By status', classOf),
  ];
  return [text(lines.join('\n'))];
}

export function clearNetwork({ tab }: PageOperation): Block[] {
  const { length } = tab.network.listed;
  tab.network.clear();
  return [text(`Cleared ${count(length, 'request')}.`)];
}

const hostOf = (url: string) => /^\w+:\/\/(?:[^/@]*@)?([^/]*)/.exec(url)?.[1] ?? '';

function classOf(request: NetworkRequest): string {
  const { status, failure, bodyError, cancelled } = request;
  if (failure ?? bodyError) return 'failed';
  if (isPending(request) && !hasFailed(request)) return 'pending';
  if (status !== undefined) return `${Math.floor(status / 100)}xx`;
  return cancelled ? 'cancelled' : 'pending';
}

function filterOf(
  { hostname, method, status, urlPattern }: PageArgs<'network'>,
  { maskSecrets }: Pick<Tab['browser'], 'maskSecrets'>,
): (request: NetworkRequest) => boolean {
  const wanted = status?.trim().toLowerCase();
  if (wanted && !/^([1-5](xx|\d\d)|failed|pending|cancelled)$/.test(wanted))
    throw new PortholeError(
      'INVALID_ARGUMENT',
      'status is a code, a class, failed or pending. Use one like 404 or 4xx.',
    );
  const isOnHost = (host: string, name: string) =>
    [host, host.replace(/:\d+$/, '')].some((each) => each === name || each.endsWith(`.${name}`));
  return (request) =>
    (!hostname || isOnHost(hostOf(request.url), hostname.trim().toLowerCase())) &&
    (!method || request.method === method.trim().toUpperCase()) &&
    (!wanted ||
      wanted === classOf(request) ||
      (wanted === 'failed' && hasFailed(request)) ||
      wanted === String(request.status)) &&
    (!urlPattern || matchesPattern(maskSecrets(request.url), urlPattern));
}

function summaryOf(request: NetworkRequest): string {
  const { type, bytes, beganAt, endedAt, status = 0, responseHeaders, messages, close, refusedCookies } = request;
  const location = headerOf(responseHeaders, 'location');
  const details = [
    type.toLowerCase(),
    bytes !== undefined && (bytes < 1_000 ? `${bytes}B` : `${(bytes / 1_000).toFixed(1)}kB`),
    endedAt ? `${Math.round(endedAt - beganAt)}ms` : status > 0 && 'still open',
    messages && count(messages, 'message'),
    close && formatClose(request),
    refusedCookies && `${count(refusedCookies.length, 'cookie')} refused`,
  ];
  const redirect = location && status >= 300 && status < 400 ? ` to ${oneLine(maskAddresses(location))}` : '';
  return `${formatRequest(request)}${redirect} (${details.filter(Boolean).join(', ')})`;
}

async function inFull(tab: Tab, request: NetworkRequest, isPicked: boolean): Promise<string> {
  const { requestHeaders = {}, requestBody, responseHeaders = {}, status, type, refusedCookies = [] } = request;
  const skipsBody = ASSET_TYPES.has(type) && !isPicked && !hasFailed(request);
  const body =
    status !== undefined && !skipsBody && (await tryWithin(BODY_TIMEOUT_MS, tab.network.bodies.startOf(request)));
  const part = (sign: '>' | '<', headers: Record<string, string>, content: string | undefined | false) => [
    ...Object.entries(headers)
      .filter(
        ([name, value]) => !ROUTINE_HEADERS[sign].test(name) && !(/^accept$/i.test(name) && ROUTINE_ACCEPT.test(value)),
      )
      .slice(0, MAX_HEADERS)
      .map(([name, value]) => `  ${sign} ${oneLine(name, 60)}: ${oneLine(maskHeader(name, value), 200)}`),
    ...(content ? [`  ${sign} body: ${clip(oneLine(content, Infinity), MAX_SHOWN_BODY_CHARS)}`] : []),
  ];
  return [
    summaryOf(request),
    ...part('>', requestHeaders, requestBody),
    ...part('<', responseHeaders, body),
    ...(skipsBody && /script|css/.test(request.mimeType ?? '') ? ['  Pass urlPattern for the body.'] : []),
    ...refusedCookies.map((cookie) => `  Cookie refused: ${formatCookie(cookie)}`),
    ...(request.messages ? socketLines(tab, request, isPicked) : []),
  ].join('\n');
}

/** The latest messages. A hot-reload socket's are shown only if `urlPattern` picks it, and heartbeats never. */
function socketLines({ log, network }: Tab, socket: NetworkRequest, isPicked: boolean): string[] {
  const kind = isPicked && network.isHotReload(socket) ? 'socket.chatter' : 'socket.message';
  let chars = 0;
  const lines = log
    .since(0, kind)
    .filter(({ request }) => request === socket)
    .slice(-MAX_SOCKET_MESSAGES)
    .map(({ message }) => `  ${message.direction === 'sent' ? '>' : '<'} message: ${oneLine(message.text, Infinity)}`)
    .reverse()
    .filter((line) => (chars += line.length) <= MAX_SOCKET_CHARS)
    .reverse();
  const others = (socket.messages ?? 0) - lines.length;
  return others > 0
    ? [`  Left out: ${count(others, 'message')} (older ones, heartbeats or hot reloads).`, ...lines]
    : lines;
}
