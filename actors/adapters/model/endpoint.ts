// Where a model is served, and what to tell the person when that server fails.
import { fetch as fetchWith } from 'undici';
import { messageOf, PortholeError, systemCodeOf } from '../../../protocol/errors.ts';
import { quote, squash } from '../../../protocol/quote.ts';
import type { ModelSettings } from '../../../protocol/settings.ts';
import { outboundAgent } from '../egress/outbound-agent.ts';
import type { Outbound } from '../egress/outbound.ts';

const ANTHROPIC_URL = 'https://api.anthropic.com/v1';
const ANTHROPIC_VERSION = '2023-06-01';
const MAX_RESPONSE_BYTES = 8 * 1024 * 1024;
const MAX_QUOTED_CHARS = 400;
const CHECK_TIMEOUT_MS = 5_000;

export interface Endpoint {
  api: 'openai' | 'anthropic';
  model: string;
  url: string;
  key: string | undefined;
}

export function endpointOf({ model = '', modelUrl, modelApi, modelKey }: ModelSettings): Endpoint {
  const isAnthropic = modelUrl ? modelUrl.startsWith('https://api.anthropic.com/') : model.startsWith('claude');
  const api = modelApi ?? (isAnthropic ? 'anthropic' : 'openai');
  const url = modelUrl ?? (api === 'anthropic' ? ANTHROPIC_URL : undefined);
  if (url) return { api, model, url: url.replace(/\/(chat\/completions|messages)?\/*$/, ''), key: modelKey };
  throw new PortholeError(
    'MODEL_NOT_CONFIGURED',
    `The model "${model}" has no server. Set PORTHOLE_MODEL_URL to its base URL, such as http://localhost:1234/v1.`,
  );
}

/** Refuses redirects, which would send the key and page content to a server that the person never configured. */
export const modelFetch =
  (outbound: Outbound): typeof fetch =>
  async (input, { method, headers, body, signal } = {}) => {
    const dispatcher = outboundAgent(outbound);
    const request = {
      method,
      headers: [...new Headers(headers)],
      body: typeof body === 'string' ? body : null,
      signal,
    };
    const url = input instanceof Request ? input.url : input;
    const response = await fetchWith(url, { ...request, dispatcher, redirect: 'error' }).finally(
      () => void dispatcher.close(),
    );
    const chunks: AsyncIterable<Uint8Array> | Uint8Array[] = response.body ?? [];
    const parts: Uint8Array[] = [];
    let bytes = 0;
    for await (const chunk of chunks) {
      if ((bytes += chunk.length) > MAX_RESPONSE_BYTES) throw new Error('its reply is larger than 8 MB');
      parts.push(chunk);
    }
    const { status, statusText } = response;
    return new Response(bytes > 0 ? Buffer.concat(parts) : null, {
      status,
      statusText,
      headers: [...response.headers],
    });
  };

function adviceFor(status: number | undefined, message: string): string {
  if (status === undefined) return 'Check that it runs, and PORTHOLE_MODEL_URL.';
  if (status === 401 || status === 403) return 'Check PORTHOLE_MODEL_KEY.';
  if (status === 404) return 'Check PORTHOLE_MODEL, and that PORTHOLE_MODEL_URL is the base URL, often ending in /v1.';
  if (status === 429 || status >= 500) return 'Wait, and start the task again.';
  if (/context|too long|tokens/i.test(message)) return "Set PORTHOLE_MODEL_CONTEXT to the model's context length.";
  return 'Check that PORTHOLE_MODEL names a model that can call tools, and PORTHOLE_MODEL_API.';
}

/** `status` is undefined if there was no response. The key is masked, as some providers quote it in their errors. */
export function describeServerError({ url, key }: Endpoint, status: number | undefined, message: string): string {
  const quoted = quote(squash(key ? message.replaceAll(key, '[the key]') : message), MAX_QUOTED_CHARS);
  const what = status === undefined ? 'gave no usable answer' : `answered ${status}`;
  return `The model's server at ${new URL(url).origin} ${what}: ${quoted}. ${adviceFor(status, message)}`;
}

export function rootCauseOf(error: unknown): string {
  let root = error;
  for (let depth = 0; depth < 5 && root instanceof Error && root.cause instanceof Error; depth += 1) root = root.cause;
  return messageOf(root) || (systemCodeOf(root) ?? 'no reason');
}

/** Checks the server and key by listing models, which is free. A server without that list may still work. */
export async function checkEndpoint(settings: ModelSettings, outbound: Outbound): Promise<void> {
  const endpoint = endpointOf(settings);
  const { api, url, key } = endpoint;
  const headers: Record<string, string> = api === 'anthropic' ? { 'anthropic-version': ANTHROPIC_VERSION } : {};
  if (key) Object.assign(headers, api === 'anthropic' ? { 'x-api-key': key } : { authorization: `Bearer ${key}` });
  const failed = (status: number | undefined, message: string) =>
    new PortholeError('MODEL_FAILED', describeServerError(endpoint, status, message));
  const response = await modelFetch(outbound)(`${url}/models`, {
    headers,
    signal: AbortSignal.timeout(CHECK_TIMEOUT_MS),
  }).catch((error: unknown) => Promise.reject(failed(undefined, rootCauseOf(error))));
  if (response.status === 401 || response.status === 403) throw failed(response.status, response.statusText);
}
