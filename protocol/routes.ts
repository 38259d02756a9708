// The rules of `browser_route`, as plain data.
import type { HttpHeaders } from './observations.ts';
import { count, oneLine, quote } from './quote.ts';

export const MAX_DELAY_MS = 120_000;

export interface MockResponse {
  status: number;
  /** Names are in lower case. */
  headers: HttpHeaders;
  body?: string;
  /** The file that the body was read from, when the rule was added. */
  path?: string;
}

export interface Route {
  /** The glob or part of an address, as the agent gave it. */
  url: string;
  /** The source of a regular expression that matches the same addresses. */
  regExp: string;
  method?: string;
  times?: number;
  delayMs?: number;
  /** A rule has at most one of `abort`, `response` and `requestHeaders`. */
  abort?: true;
  response?: MockResponse;
  requestHeaders?: HttpHeaders;
}

/** As in `GET /api/stock: after 2000 ms, answers 503, 1 time`. It holds no body, and no header's value. */
export function formatRoute({ url, method, times, delayMs, abort, response, requestHeaders }: Route): string {
  const parts = [
    delayMs && `waits ${delayMs} ms`,
    abort && 'fails',
    response && `answers ${response.status}${response.path === undefined ? '' : ` with ${quote(response.path, 200)}`}`,
    requestHeaders && `adds ${oneLine(Object.keys(requestHeaders).join(' and '))}`,
    times && count(times, 'time'),
  ];
  return `${method ? `${method} ` : ''}${quote(url, 200)} ${parts.filter(Boolean).join(', ')}`;
}
