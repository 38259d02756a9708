import { STATUS_CODES } from 'node:http';
import type { Protocol } from 'devtools-protocol';
import { headerOf, type HttpHeaders } from '../../../../protocol/observations.ts';
import type { MockResponse } from '../../../../protocol/routes.ts';

type Request = Pick<Protocol.Network.Request, 'url' | 'method' | 'headers'>;
type Fulfilment = Omit<Protocol.Fetch.FulfillRequestRequest, 'requestId'>;

const WITHOUT_BODY = [204, 205, 304];

/** As in CDP's own events, a line break separates the values of a repeated header. */
export const headerEntries = (headers: HttpHeaders): Protocol.Fetch.HeaderEntry[] =>
  Object.entries(headers).flatMap(([name, values]) => values.split('\n').map((value) => ({ name, value })));

/** The method of the request that a CORS preflight asks about. Undefined for any other request. */
export const preflightedMethod = ({ method, headers }: Request): string | undefined =>
  method === 'OPTIONS' ? headerOf(headers, 'access-control-request-method') : undefined;

function corsHeaders({ url, headers }: Request): HttpHeaders {
  const origin = headerOf(headers, 'origin');
  if (origin === undefined || origin === new URL(url).origin) return {};
  return { 'access-control-allow-origin': origin, 'access-control-allow-credentials': 'true' };
}

/** Allows whatever a preflight asks for, and is not cached, so that it does not outlast its rule. */
export function preflightResponse(request: Request): Fulfilment {
  const headers = {
    ...corsHeaders(request),
    'access-control-allow-methods': preflightedMethod(request) ?? '',
    'access-control-allow-headers': headerOf(request.headers, 'access-control-request-headers') ?? '',
    'access-control-max-age': '0',
  };
  return { responseCode: 204, responseHeaders: headerEntries(headers) };
}

/** Any origin may read a mock, unless the rule has a CORS header of its own. No cache may keep one. */
export function mockResponse(
  { request, resourceType }: { request: Request; resourceType: Protocol.Network.ResourceType },
  { status, headers }: MockResponse,
  body: Uint8Array,
): Fulfilment {
  // A mock can reach only the renderer's memory cache, which keeps no API response. Marked `no-store`, one that the
  // page does not read would never finish.
  const caching: HttpHeaders = ['XHR', 'Fetch'].includes(resourceType) ? {} : { 'cache-control': 'no-store' };
  const cors = 'access-control-allow-origin' in headers ? {} : corsHeaders(request);
  if (Object.keys(cors).length) cors['access-control-expose-headers'] = Object.keys(headers).join(', ');
  const hasBody = request.method !== 'HEAD' && !WITHOUT_BODY.includes(status);
  return {
    responseCode: status,
    responsePhrase: STATUS_CODES[status] ?? 'Unknown',
    responseHeaders: headerEntries({ ...cors, ...headers, ...caching }),
    body: hasBody ? Buffer.from(body).toString('base64') : '',
  };
}
