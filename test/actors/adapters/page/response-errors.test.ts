import { expect, test } from 'vitest';
import { errorsIn } from '../../../../actors/adapters/page/logs/response-errors.ts';

const errors = [{ message: 'boom' }];
const rpcFailure = { jsonrpc: '2.0', id: 2, error: { code: -32601, message: 'boom' } };

test.each([
  ['a GraphQL result without data', '/api', { data: null, errors }, 'boom'],
  ['a partial GraphQL result', '/graphql', { data: { a: 1 }, errors }, 'boom'],
  ['a GraphQL batch', '/graphql', [{ data: {} }, { errors }], 'boom'],
  ['a JSON-RPC batch', '/rpc', [{ jsonrpc: '2.0', id: 1, result: 1 }, rpcFailure], 'boom (-32601)'],
  ['an empty list of errors', '/graphql', { data: {}, errors: [] }, undefined],
  ['a list of logged errors', '/api/logs', { errors, total: 1 }, undefined],
  ['an import report', '/api/import', { data: [1], errors }, undefined],
  ['a JSON-RPC result', '/rpc', { jsonrpc: '2.0', result: 1, error: null }, undefined],
])('the error of %s', (_, url, body, message) => {
  expect(errorsIn({ url, mimeType: 'application/json' }, JSON.stringify(body))?.message).toBe(message);
});

test.each([
  ['text/event-stream', 'data: {"a":1}\n\ndata: {"type":"error"}\n\ndata: [DONE]\n\n', '{"type":"error"}'],
  ['application/x-ndjson', '{"a":1}\n{"error":"boom"}\n', '{"error":"boom"}'],
  ['application/x-ndjson', '{"error":"of one job"}\n{"a":1}\n', undefined],
])('the error of a stream of %s: %j', (mimeType, body, message) => {
  expect(errorsIn({ url: '/chat', mimeType }, body)?.message).toBe(message);
});
