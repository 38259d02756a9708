import { expect, test, vi } from 'vitest';
import { sidecarSource } from '../../../actors/adapters/source/sidecar-source.ts';
import { briefingFor } from '../../../actors/run/briefing.ts';
import { outboundOf } from '../../../actors/adapters/egress/outbound.ts';
import { ModelBusy } from '../../../actors/adapters/model/delegation.ts';
import { compileExtraction } from '../../../actors/adapters/model/extraction.ts';
import { ModelConversation } from '../../../actors/adapters/model/conversation.ts';
import { text } from '../../../protocol/result.ts';
import { modelSettings } from '../../../protocol/settings.ts';
import { calls, scriptedModel } from '../../support/model.ts';

const PICTURE = { type: 'image', data: 'iVBORw0KGgo=', mimeType: 'image/png' };

async function conversing(settings = {}) {
  const model = await scriptedModel();
  const chosen = modelSettings.parse({ model: 'scripted', modelUrl: model.url, modelKey: model.key, ...settings });
  const conversation = new ModelConversation(
    chosen,
    briefingFor({ task: 'The task', mode: 'ask' }, sidecarSource({})),
    outboundOf({}),
  );
  const next = () => conversation.next(new AbortController().signal);
  const step = async (outcome) => conversation.report((await next()).calls[0], outcome);
  return { model, next, step };
}

test("speaks Anthropic's format, pictures included", async () => {
  const { model, next, step } = await conversing({ modelApi: 'anthropic' });
  model.play(calls('screenshot'), 'Seen.');
  await step({ blocks: [PICTURE, text('Scaled.')] });
  expect(await next()).toEqual({ text: 'Seen.', calls: [] });
  expect(model.requests[1]).toMatchObject({
    headers: { 'x-api-key': model.key },
    messages: [
      { role: 'user' },
      { role: 'assistant', content: [{ type: 'tool_use', id: 'toolu_1', name: 'browser_screenshot' }] },
      { role: 'user', content: [{ type: 'tool_result', content: 'Scaled.' }, { type: 'text' }, { type: 'image' }] },
    ],
  });
});

test.each([
  ['DeepSeek', { reasoning_content: 'First I look.' }, {}],
  ['Gemini', {}, { extra_content: { google: { thought_signature: 'signed' } } }],
  ['OpenRouter', { reasoning: 'Hm.', reasoning_details: [{ type: 'reasoning.encrypted', data: 'sealed' }] }, {}],
  ['a model that does not reason', {}, {}],
])('%s gets back the reasoning fields that it sent, and no others', async (_, ofMessage, ofCall) => {
  const { model, next, step } = await conversing();
  const call = { id: 'call', type: 'function', function: { name: 'browser_snapshot', arguments: '{}' }, ...ofCall };
  const message = { role: 'assistant', content: null, tool_calls: [call], ...ofMessage };
  model.play({ body: JSON.stringify({ choices: [{ finish_reason: 'tool_calls', message }] }) }, 'Done.');
  await step({ blocks: [text('A page')] });
  await next();
  expect({ ...model.requests[1].messages[2], content: null }).toEqual(message);
});

test('Anthropic gets back its thinking, and is told to drop what an edit of the history has made stale', async () => {
  const { model, next, step } = await conversing({ modelApi: 'anthropic', modelContext: 8_192 });
  const turn = (id) => [
    { type: 'thinking', thinking: 'First I look.', signature: `signed ${id}` },
    { type: 'redacted_thinking', data: 'sealed' },
    { type: 'tool_use', id, name: 'browser_snapshot', input: {} },
  ];
  const usage = { input_tokens: 1, output_tokens: 1 };
  const reply = (content) => ({ body: JSON.stringify({ type: 'message', content, stop_reason: 'tool_use', usage }) });
  model.play(reply(turn('a')), reply(turn('b')), reply(turn('c')), 'Done.');
  await step({ blocks: [text('A page')] });
  await step({ blocks: [text('B'.repeat(30_000))] });
  await step({ blocks: [text('A page')] });
  await next();
  expect(model.requests[1].messages[1].content).toEqual(turn('a'));
  expect(model.requests[1].thinking).toBeUndefined();
  // The reply that a tool result answers must keep its thinking, however full the context is.
  expect(model.requests[2].messages.at(-2).content).toEqual(turn('b'));
  expect(model.requests[3].messages.at(-2).content).toEqual(turn('c'));
  expect(JSON.stringify(model.requests[3].thinking)).toContain('drop_block');
});

test("never takes a key from the host's environment", async () => {
  vi.stubEnv('ANTHROPIC_API_KEY', 'key-of-the-host');
  const { model, next } = await conversing({ modelApi: 'anthropic', modelKey: undefined });
  model.play('Hello.');
  await next();
  vi.unstubAllEnvs();
  expect(JSON.stringify(model.requests)).not.toContain('key-of-the-host');
});

test("keeps within the context by dropping old results, and never the task or the person's words", async () => {
  const { model, next, step } = await conversing({ modelContext: 8_192 });
  model.play(...Array(5).fill(calls('get_text')), '<think>Hm.</think> Done.');
  await step({ blocks: [text('My own words. '.repeat(20))], isVerbatim: true });
  for (const page of ['A', 'B', 'C', 'D']) await step({ blocks: [text(page.repeat(30_000))] });
  expect((await next()).text).toBe('Done.');

  for (const request of model.requests) expect(JSON.stringify(request).length).toBeLessThan(8_192 * 3);
  expect(model.requests.at(-1).messages[1].content).toBe('The task');
  expect(model.results().join('\n')).toMatch(/^(My own words. ){20}(\n\[Left out.*){3}\nD{5000,}\n\[Cut/);
});

test('goes on without pictures when the model cannot see', async () => {
  const { model, next, step } = await conversing();
  model.play(calls('screenshot'), { status: 400, message: 'No images' }, 'Read instead.');
  await step({ blocks: [PICTURE] });
  expect((await next()).text).toBe('Read instead.');
  expect(JSON.stringify(model.requests[2])).not.toContain(PICTURE.data);
});

test.each([
  [{ status: 404, message: 'No such model' }, /answered 404.*No such model.*PORTHOLE_MODEL/],
  [{ status: 400, message: 'Context length exceeded' }, /PORTHOLE_MODEL_CONTEXT/],
  [{ status: 200, body: '<html>A portal</html>' }, /no usable answer/],
  [{ status: 200, body: 'x'.repeat(9e6) }, /larger than 8 MB/],
  [{ status: 307, headers: { location: '/v1/messages' } }, /no usable answer.*redirect/],
  ['', /neither an answer nor a tool call/],
])('a server that fails is reported clearly (%#)', async (turn, complaint) => {
  const { model, next } = await conversing();
  model.play(turn, 'Unreached.');
  await expect(next()).rejects.toMatchObject({ code: 'MODEL_FAILED', message: expect.stringMatching(complaint) });
});

test('a rate limit is for the run to retry, after as long as the server asks', async () => {
  const { model, next } = await conversing();
  model.play({ status: 429, headers: { 'retry-after': '7' }, message: 'Slow down' });
  await expect(next()).rejects.toSatisfy((error) => error instanceof ModelBusy && error.retryAfterMs === 7_000);
});

test('an extraction reads JSON in a code block, under any draft, and names each fault', () => {
  const $schema = 'http://json-schema.org/draft-07/schema#';
  const extract = compileExtraction({ $schema, required: ['on'], properties: { on: { format: 'date' } } });
  expect(extract('Here:\n```json\n{"on": "2026-01-31"}\n```')).toEqual({ value: { on: '2026-01-31' } });
  expect(extract('{"on": "soon"}').fault).toMatch(/\/on must match format "date"/);
  expect(extract('Sorry').fault).toMatch(/not JSON/);
});

test.each([
  [{ type: 'numbr' }, /not a usable JSON Schema/],
  [{ $ref: 'http://127.0.0.1:1/schema.json' }, /resolve reference/],
  [{ pattern: '(' }, /regular expression/],
  [{ $async: true }, /not supported/],
  [{ description: 'x'.repeat(1e6) }, /may have 32768/],
])('a bad schema is refused (%#)', (schema, complaint) => {
  expect(() => compileExtraction(schema)).toThrow(complaint);
});

test('a pattern that never ends is cut short', () => {
  expect(compileExtraction({ pattern: '^(a+)+$' })(`"${'a'.repeat(60)}!"`).fault).toMatch(/could not be checked/);
});
