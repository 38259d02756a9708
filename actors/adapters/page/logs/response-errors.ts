// Finds the errors that a response with a 2xx status reports in its body.
import { z } from 'zod';
import type { NetworkRequest } from '../../../../protocol/observations.ts';

type Exchange = Pick<NetworkRequest, 'url' | 'requestBody' | 'mimeType'>;

const GRAPHQL_ADDRESS = /\/(?:graphql|gql)\b|[?&]query=(?:query|mutation|\{|%7B)|[?&]operationName=/i;
const GRAPHQL_BODY = /"query"\s*:\s*"(?:\s|\\n)*(?:query|mutation|subscription|fragment|[{#])|"persistedQuery"/;
const STREAM_TYPE = /event-stream|ndjson|jsonl|json-seq|stream\+json/;

const graphQlResult = z.looseObject({ errors: z.array(z.looseObject({ message: z.string() })).min(1) });
const jsonRpcFailure = z.object({
  jsonrpc: z.string(),
  error: z.object({ code: z.number().optional(), message: z.string() }),
});
const errorRecord = z.union([
  z.object({ type: z.literal('error') }),
  z.object({ error: z.union([z.string().min(1), z.object({ message: z.string() })]) }),
]);

export const isStreamType = (mimeType = ''): boolean => STREAM_TYPE.test(mimeType);

export const isGraphQlRequest = ({ url, requestBody = '' }: Exchange): boolean =>
  GRAPHQL_ADDRESS.test(url) || GRAPHQL_BODY.test(requestBody);

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The errors of a GraphQL or JSON-RPC response or batch, or the first error event of a stream. */
export function errorsIn(exchange: Exchange, body: string): NetworkRequest['bodyError'] {
  if (!/error/i.test(body)) return undefined;
  if (isStreamType(exchange.mimeType)) return streamErrorIn(exchange, body);
  const results = [parseJson(body)].flat();
  const graphQl = results.flatMap((result) => graphQlMessages(exchange, result));
  if (graphQl.length) return { protocol: 'GraphQL', message: [...new Set(graphQl)].join('; ') };
  const rpc = results.flatMap((result) => jsonRpcFailure.safeParse(result).data?.error ?? []);
  const messages = rpc.map(({ code, message }) => (code === undefined ? message : `${message} (${code})`));
  return messages.length ? { protocol: 'JSON-RPC', message: [...new Set(messages)].join('; ') } : undefined;
}

/** Other APIs have lists named `errors` too, so the request or the rest of the result must show that this is GraphQL. */
function graphQlMessages(exchange: Exchange, value: unknown): string[] {
  const result = graphQlResult.safeParse(value).data;
  if (!result) return [];
  const hasItsShape =
    Object.keys(result).every((key) => ['data', 'errors', 'extensions'].includes(key)) &&
    (result.data === null || result.errors.some((error) => Array.isArray(error.locations) || 'extensions' in error));
  return hasItsShape || isGraphQlRequest(exchange) ? result.errors.map(({ message }) => message) : [];
}

function streamErrorIn(exchange: Exchange, body: string): NetworkRequest['bodyError'] {
  const events = exchange.mimeType?.includes('event-stream')
    ? body.split(/\r?\n\r?\n/).map((block) => ({
        name: /^event: ?(.*)$/m.exec(block)?.[1],
        data: [...block.matchAll(/^data: ?(.*)$/gm)].map(([, line]) => line).join('\n'),
      }))
    : body.split('\n').map((data) => ({ name: undefined, data }));
  // A feed of logs or jobs has errors as its ordinary content, so only the last record can be the stream's own.
  const last = events.findLast(({ data }) => data.startsWith('{'));
  const endsInError = last && errorRecord.safeParse(parseJson(last.data)).success;
  const event = events.find(({ name }) => name === 'error') ?? (endsInError ? last : undefined);
  return event && { protocol: 'stream', message: event.data };
}
