import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { expect, test, vi } from 'vitest';
import { text } from '../../../protocol/result.ts';
import { serveTools } from '../../../shim/mcp/server.ts';

test("a question goes out on an open call's stream, the only one that an HTTP client must listen on", async () => {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const send = vi.spyOn(far, 'send');
  const session = {
    warmUp: () => undefined,
    close: async () => undefined,
    call: async (_tool, _args, signal) => ({ content: [text(await session.elicit('May I?', signal))] }),
  };
  await serveTools(far, { openSession: () => session, sets: ['tasks'] });
  const client = new Client({ name: 'test', version: '1' }, { capabilities: { elicitation: {} } });
  client.setRequestHandler(ElicitRequestSchema, () => ({ action: 'accept', content: { answer: 'once' } }));
  await client.connect(near);

  expect((await client.callTool({ name: 'browser_run' })).content).toEqual([text('once')]);
  const [[question, { relatedRequestId }], [answer]] = send.mock.calls.slice(-2);
  expect([question.method, relatedRequestId]).toEqual(['elicitation/create', answer.id]);
  await client.close();
});
