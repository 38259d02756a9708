import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { fetch, type Headers, type Response } from 'undici';
import { messageOf } from '../../../protocol/errors.ts';
import { outboundAgent } from '../egress/outbound-agent.ts';
import { outboundOf } from '../egress/outbound.ts';
import type { InstallContext } from './install-method.ts';

const STALL_MS = 30_000;
const TRANSFER_TIMEOUT_MS = 2 * 60 * 60_000;
const MAX_TEXT_BYTES = 1024 ** 2;
const MAX_FILE_BYTES = 1024 ** 3;

export const fetchText = (url: string, context: InstallContext): Promise<string> =>
  get(url, context, (response) => text(bodyOf(response, MAX_TEXT_BYTES)));

/** Saves `url` as `file`, and returns the response headers. */
export function fetchFile(url: string, file: string, context: InstallContext): Promise<Headers> {
  context.report({ kind: 'note', text: `Downloading ${url}` });
  return get(url, context, async (response) => {
    const total = Number(response.headers.get('content-length')) || undefined;
    const body = bodyOf(response, MAX_FILE_BYTES, (received) => context.report({ kind: 'bytes', received, total }));
    await pipeline(body, createWriteStream(file));
    return response.headers;
  });
}

export async function verify(file: string, algorithm: 'sha256' | 'md5', expected: Buffer): Promise<void> {
  const hash = createHash(algorithm);
  await pipeline(createReadStream(file), hash);
  if (!hash.digest().equals(expected)) throw new Error(`the download does not match its ${algorithm} checksum`);
}

async function get<T>(
  url: string,
  { machine, settings, signal }: InstallContext,
  read: (response: Response) => Promise<T>,
): Promise<T> {
  const dispatcher = outboundAgent(outboundOf(machine.env, settings), {
    headersTimeout: STALL_MS,
    bodyTimeout: STALL_MS,
  });
  const deadline = setTimeout(() => void dispatcher.destroy(new Error('it took too long')), TRANSFER_TIMEOUT_MS);
  try {
    const response = await fetch(url, { dispatcher, signal });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return await read(response);
  } catch (error) {
    // The message of fetch's TypeError is only "fetch failed". The reason is in its cause.
    const reason = error instanceof TypeError && error.cause ? error.cause : error;
    throw new Error(`${url} could not be fetched: ${messageOf(reason) || messageOf(error)}`, { cause: error });
  } finally {
    clearTimeout(deadline);
    await dispatcher.destroy();
  }
}

async function* bodyOf(response: Response, maxBytes: number, onBytes?: (received: number) => void) {
  const chunks: AsyncIterable<Uint8Array> | Uint8Array[] = response.body ?? [];
  let received = 0;
  for await (const chunk of chunks) {
    received += chunk.length;
    if (received > maxBytes) throw new Error(`it is larger than ${maxBytes} bytes`);
    onBytes?.(received);
    yield chunk;
  }
}
