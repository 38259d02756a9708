import { PortholeError } from '../../../../protocol/errors.ts';
import { text, type Block } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import type { PageOperation } from '../tab/operation.ts';
import type { Tab } from '../tab/tab.ts';
import { ifPrompt } from '../cdp/waiting.ts';
import { fitting } from '../../../../protocol/paging.ts';
import { matchesPattern } from '../text/pattern.ts';
import { count, oneLine } from '../../../../protocol/quote.ts';
import { maskHeader, maskUrl } from '../text/masking.ts';
import type { Exchange } from '../logs/network-log.ts';

const DEFAULT_LIMITS = { summary: 100, full: 10 };
const MAX_HEADERS = 40;
const MAX_SUMMARY_HOSTS = 50;
const BODY_PATIENCE_MS = 1_000;

export const hasFailed = ({ failure, status = 0 }: Exchange): boolean => failure !== undefined || status >= 400;

/** `pageUrl` shortens an address on the page's own origin to its path. */
export function requestLine({ method, url, status, failure, cancelled }: Exchange, pageUrl?: string): string {
  const origin = pageUrl && URL.canParse(pageUrl) && new URL(pageUrl).origin;
  const address = origin && url.startsWith(`${origin}/`) ? url.slice(origin.length) : url;
  const outcome = [status, failure && `failed: ${oneLine(failure)}`].filter(Boolean).join(' ');
  return `${oneLine(method, 20)} ${oneLine(maskUrl(address))} ${outcome || (cancelled ? 'cancelled' : 'pending')}`;
}

export async function network(call: PageOperation, args: PageArgs<'network'>): Promise<Block[]> {
  const { tab } = call;
  const { format = 'summary', limit = DEFAULT_LIMITS[format] } = args;
  const { listed, dropped } = tab.network;
  const matches = listed.filter(filterOf(args));
  if (!matches.length)
    return [text(listed.length ? `None of ${count(listed.length, 'request')} matches.` : 'No requests.')];
  const latest = matches.slice(-limit);
  const entries =
    format === 'full' ? await Promise.all(latest.map((each) => inFull(tab, each))) : latest.map(summaryOf);
  const shown = fitting(entries.reverse(), (entry) => entry.length).reverse();
  const notes = [
    shown.length < matches.length && `These are the last ${shown.length} of ${matches.length}. Filter, or raise limit.`,
    dropped > 0 && `${count(dropped, 'older request')} dropped.`,
  ];
  return [shown.join('\n'), ...notes].filter((part) => typeof part === 'string').map(text);
}

export function networkSummary({ tab }: PageOperation): Block[] {
  const { listed, dropped } = tab.network;
  if (!listed.length) return [text('No requests.')];
  const tally = (title: string, keyOf: (exchange: Exchange) => string) => {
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

function classOf({ status, failure, cancelled }: Exchange): string {
  if (failure) return 'failed';
  if (status !== undefined) return `${Math.floor(status / 100)}xx`;
  return cancelled ? 'cancelled' : 'pending';
}

function filterOf({ hostname, method, status, urlPattern }: PageArgs<'network'>): (exchange: Exchange) => boolean {
  const wanted = status?.trim().toLowerCase();
  if (wanted && !/^([1-5](xx|\d\d)|failed|pending|cancelled)$/.test(wanted))
    throw new PortholeError(
      'INVALID_ARGUMENT',
      'status is a code, a class, failed or pending. Use one like 404 or 4xx.',
    );
  const isOnHost = (host: string, name: string) =>
    [host, host.replace(/:\d+$/, '')].some((each) => each === name || each.endsWith(`.${name}`));
  return (exchange) =>
    (!hostname || isOnHost(hostOf(exchange.url), hostname.trim().toLowerCase())) &&
    (!method || exchange.method === method.trim().toUpperCase()) &&
    (!wanted || wanted === classOf(exchange) || wanted === String(exchange.status)) &&
    (!urlPattern || matchesPattern(exchange.url, urlPattern));
}

function summaryOf(exchange: Exchange): string {
  const { type, bytes, beganAt, endedAt, status = 0, responseHeaders = {} } = exchange;
  const location = Object.entries(responseHeaders).find(([name]) => name.toLowerCase() === 'location')?.[1];
  const details = [
    type.toLowerCase(),
    bytes !== undefined && (bytes < 1_000 ? `${bytes}B` : `${(bytes / 1_000).toFixed(1)}kB`),
    endedAt ? `${Math.round(endedAt - beganAt)}ms` : status > 0 && 'still open',
  ];
  const redirect = location && status >= 300 && status < 400 ? ` to ${oneLine(maskUrl(location))}` : '';
  return `${requestLine(exchange)}${redirect} (${details.filter(Boolean).join(', ')})`;
}

async function inFull(tab: Tab, exchange: Exchange): Promise<string> {
  const { requestHeaders, requestBody, responseHeaders = {}, status } = exchange;
  const body = status !== undefined && (await ifPrompt(BODY_PATIENCE_MS, tab.network.bodyOf(exchange)));
  const part = (sign: string, headers: Record<string, string>, content: string | undefined | false) => [
    ...Object.entries(headers)
      .slice(0, MAX_HEADERS)
      .map(([name, value]) => `  ${sign} ${oneLine(name, 60)}: ${oneLine(maskHeader(name, value), 200)}`),
    ...(content ? [`  ${sign} body: ${oneLine(content, Infinity).slice(0, 9_000)}`] : []),
  ];
  return [summaryOf(exchange), ...part('>', requestHeaders, requestBody), ...part('<', responseHeaders, body)].join(
    '\n',
  );
}
