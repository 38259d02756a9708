import { once } from 'node:events';
import { IncomingMessage, request, type IncomingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';
import type { EgressProxy } from './proxy.ts';
import { versionOf } from './server-protocols.ts';

const MAX_REDIRECTS = 5;

/** A GET without cookies, under the egress policy of `page`, redirects included. Any final status but 200 throws. */
export async function fetchThrough(
  proxy: EgressProxy,
  address: string,
  { page, maxBytes, signal }: { page: string; maxBytes: number; signal: AbortSignal },
): Promise<Uint8Array> {
  let url = new URL(address);
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects += 1) {
    const response = await get(proxy, page, url, signal);
    try {
      const { statusCode = 0, headers } = response;
      if (statusCode === 200) return await bodyOf(response, maxBytes);
      if (statusCode < 300 || statusCode > 399 || !headers.location)
        throw new Error(`The server answered ${statusCode}`);
      url = new URL(headers.location, url);
    } finally {
      response.destroy();
    }
  }
  throw new Error('The server redirects too often');
}

/** Sends one GET, under the egress policy of `page`. */
export async function get(
  proxy: EgressProxy,
  page: string,
  url: URL,
  signal: AbortSignal,
  headers: Record<string, string> = {},
): Promise<Readable & { statusCode?: number; headers: IncomingHttpHeaders }> {
  if (!['http:', 'https:'].includes(url.protocol)) throw new Error('Only http and https can be fetched');
  const socket = await proxy.connectFor(page, url, signal);
  if (versionOf(socket) === 'h2') return (await import('./http2-fetch.ts')).getOverHttp2(socket, url, headers, signal);
  const sent = request({
    path: url.pathname + url.search,
    headers: { ...headers, host: url.host },
    createConnection: () => socket,
    signal,
  });
  const answer: unknown[] = await once(sent.on('error', () => socket.destroy()).end(), 'response');
  if (answer[0] instanceof IncomingMessage) return answer[0];
  throw new Error('The server gave no response');
}

async function bodyOf(response: AsyncIterable<Uint8Array>, maxBytes: number): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of response) {
    if ((bytes += chunk.length) > maxBytes) throw new Error(`The response has more than ${maxBytes} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
