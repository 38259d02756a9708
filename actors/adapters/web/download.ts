import { pipeline, type Readable } from 'node:stream';
import { constants, createBrotliDecompress, createUnzip } from 'node:zlib';
import manifest from '../../../package.json' with { type: 'json' };
import { ignore } from '../../../protocol/abort.ts';
import { messageOf, PortholeError } from '../../../protocol/errors.ts';
import { oneLine } from '../../../protocol/quote.ts';
import { EgressBlocked } from '../egress/egress-policy.ts';
import { get } from '../egress/fetch.ts';
import { OpenedOrigins } from '../egress/opened-origins.ts';
import { EgressProxy, type Route } from '../egress/proxy.ts';

export const MAX_BODY_BYTES = 5_000_000;
const MAX_REDIRECTS = 10;

const HEADERS = {
  'user-agent': `Mozilla/5.0 (compatible; Porthole/${manifest.version})`,
  accept: 'text/html,application/json,text/*;q=0.9,*/*;q=0.5',
  'accept-encoding': 'gzip, br',
};

export type DownloadRoute = Omit<Route, 'opened'>;

export interface Download {
  /** The final URL, after redirects. */
  url: URL;
  status: number;
  contentType: string;
  body: Buffer;
  /** The body was longer than `MAX_BODY_BYTES`. */
  isTruncated: boolean;
}

/**
 * A GET without cookies. Each redirect is checked as a request by the page that sent it, so a public page cannot
 * redirect to a local address.
 */
export async function download(asked: URL, route: DownloadRoute, signal: AbortSignal): Promise<Download> {
  const opened = new OpenedOrigins();
  opened.add(asked);
  const proxy = new EgressProxy();
  proxy.route = { ...route, opened };
  let [page, url] = [asked, asked];
  try {
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects += 1) {
      if (!['http:', 'https:'].includes(url.protocol)) throw new EgressBlocked('only http and https can be fetched');
      const response = await get(proxy, page.href, url, signal, HEADERS);
      try {
        const { statusCode: status = 0, headers } = response;
        if (status < 300 || status > 399 || !headers.location) {
          const read = await bodyOf(decompressed(response, headers['content-encoding']));
          return { url, status, contentType: headers['content-type'] ?? '', ...read };
        }
        [page, url] = [url, new URL(headers.location, url)];
      } finally {
        response.destroy();
      }
    }
    throw new Error('it redirects too often');
  } catch (error) {
    signal.throwIfAborted();
    const problem = `${oneLine(url.href)}${url === asked ? '' : ', to which it redirects,'}`;
    const why = oneLine(messageOf(error));
    throw error instanceof EgressBlocked
      ? new PortholeError('BLOCKED_BY_POLICY', `${problem} was not fetched: ${why}. Use another address.`)
      : new PortholeError('NAVIGATION_FAILED', `${problem} could not be fetched: ${why}. Check the address.`);
  }
}

function decompressed(response: Readable, encoding = ''): Readable {
  if (/gzip|deflate/i.test(encoding))
    return pipeline(response, createUnzip({ finishFlush: constants.Z_SYNC_FLUSH }), ignore);
  return /^br$/i.test(encoding) ? pipeline(response, createBrotliDecompress(), ignore) : response;
}

/** The limit applies to the decompressed bytes. */
async function bodyOf(source: AsyncIterable<Uint8Array>): Promise<Pick<Download, 'body' | 'isTruncated'>> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of source) {
    chunks.push(chunk);
    if ((bytes += chunk.length) > MAX_BODY_BYTES)
      return { body: Buffer.concat(chunks, MAX_BODY_BYTES), isTruncated: true };
  }
  return { body: Buffer.concat(chunks), isTruncated: false };
}
