// Reads the fields of a recorded request from what CDP reports.
import type { Protocol } from 'devtools-protocol';
import { headerOf, isApiOrStream, type NetworkRequest } from '../../../../protocol/observations.ts';
import { clip } from '../../../../protocol/quote.ts';
import { maskPayload } from '../../../../protocol/redaction/http.ts';
import { NOT_RECORDED, type RecorderContext } from './recorder-context.ts';
import { decode, MAX_BODY_CHARS } from './response-bodies.ts';

const PROXY_FAILURE = /ERR_(SOCKS|PROXY)_/;

export function bodyOf(
  { postDataEntries = [], hasPostData }: Protocol.Network.Request,
  isPrivate: boolean,
): string | undefined {
  const sent = postDataEntries.map(({ bytes = '' }) => decode(bytes)).join('');
  const body = sent || (hasPostData ? '[a file, or too large to keep]' : undefined);
  return body && (isPrivate ? NOT_RECORDED : maskPayload(clip(body, MAX_BODY_CHARS)));
}

export function causeOf(
  event: Pick<Protocol.Network.LoadingFailedEvent, 'errorText' | 'blockedReason' | 'corsErrorStatus'>,
  url: string,
  proxy: RecorderContext['proxy'],
): string {
  const { errorText, blockedReason, corsErrorStatus } = event;
  if (corsErrorStatus) return `blocked by CORS (${corsErrorStatus.corsError})`;
  if (blockedReason) return `blocked (${blockedReason})`;
  const fallback = PROXY_FAILURE.test(errorText) ? 'the connection failed' : errorText;
  return proxy.explainFailure(url) ?? fallback;
}

/**
 * Whether an open response is still being sent. Chromium never finishes a `no-store` response that the page does not
 * read, so one of those counts only if it looks like a stream.
 */
export function isStream(request: NetworkRequest): boolean {
  const { mimeType, responseHeaders: headers } = request;
  if (!isApiOrStream(request)) return false;
  const isDocument = mimeType === 'application/json' || headerOf(headers, 'content-length') !== undefined;
  return !(isDocument && headerOf(headers, 'cache-control')?.includes('no-store'));
}

export function recordResponse(
  request: NetworkRequest,
  response: Pick<Protocol.Network.Response, 'status' | 'mimeType' | 'headers'>,
): void {
  request.status = response.status;
  request.mimeType = response.mimeType;
  request.responseHeaders ??= response.headers;
  request.lastDataAt = performance.now();
}
