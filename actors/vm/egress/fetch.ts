import { once } from 'node:events';
import { IncomingMessage, request } from 'node:http';
import { isIP } from 'node:net';
import { connect as secure } from 'node:tls';
import { destinationOf, type EgressProxy } from './proxy.ts';

const MAX_REDIRECTS = 5;

/** A GET without cookies that goes where the browser itself may go, redirects included. Only a 200 is an answer. */
export async function fetchThrough(
  proxy: EgressProxy,
  address: string,
  { maxBytes, signal }: { maxBytes: number; signal: AbortSignal },
): Promise<Uint8Array> {
  let url = new URL(address);
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects += 1) {
    const response = await get(proxy, url, signal);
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

async function get(proxy: EgressProxy, url: URL, signal: AbortSignal): Promise<IncomingMessage> {
  if (!['http:', 'https:'].includes(url.protocol)) throw new Error('Only http and https can be fetched');
  const destination = destinationOf(url);
  const { host } = destination;
  const plain = await proxy.connect(destination, signal);
  const socket = url.protocol === 'http:' ? plain : secure({ socket: plain, host, servername: isIP(host) ? '' : host });
  const sent = request({
    path: url.pathname + url.search,
    headers: { host: url.host },
    createConnection: () => socket,
    signal,
  });
  const answer: unknown[] = await once(sent.on('error', () => plain.destroy()).end(), 'response');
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
