// The four APIs in which the clients talk to their models. `read` gives a request's tools, and its tool results in
// order. `reply` gives the events that stream one call or, without one, the model's last words.

const textOf = (content) =>
  typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('\n');
const mentions = (value, word) => JSON.stringify(value ?? '').includes(`"${word}"`);

const anthropic = {
  path: /\/v1\/messages(\?|$)/,
  read: ({ tools = [], messages }) => ({
    tools: tools.map(({ name }) => ({ name })),
    results: messages
      .flatMap(({ content }) => (Array.isArray(content) ? content : []))
      .filter(({ type, tool_use_id }) => type === 'tool_result' && !tool_use_id.endsWith('ToolSearch'))
      .map(({ content }) => ({ text: textOf(content), hasImage: mentions(content, 'image') })),
  }),
  reply(call, id) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [block, delta] = call
      ? [
          { type: 'tool_use', id: `toolu_${id}_${call.name}`, name: call.name, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(call.args) },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text: 'Done.' },
        ];
    const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: 'scripted', content: [], usage };
    return [
      { type: 'message_start', message },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ];
  },
};

const responses = {
  path: /\/responses$/,
  read: ({ tools = [], input }) => ({
    tools: [...tools, ...input.flatMap((item) => item.tools ?? [])].flatMap((tool) =>
      tool.type === 'namespace'
        ? tool.tools.map(({ name }) => ({ name, namespace: tool.name }))
        : { name: tool.name ?? tool.type },
    ),
    results: input
      .filter(({ type }) => /^(function|custom_tool)_call_output$/.test(type))
      .map(({ output }) => ({ text: textOf(output), hasImage: mentions(output, 'input_image') })),
  }),
  reply(call, id) {
    const { args, ...named } = call ?? {};
    const item = !call
      ? { type: 'message', role: 'assistant', id: `msg_${id}`, content: [{ type: 'output_text', text: 'Done.' }] }
      : call.input
        ? { type: 'custom_tool_call', call_id: `call_${id}`, ...named }
        : { type: 'function_call', call_id: `call_${id}`, ...named, arguments: JSON.stringify(args) };
    const response = { id: `resp_${id}`, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } };
    return [
      { type: 'response.created', response },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response },
    ];
  },
};

const chat = {
  path: /\/chat\/completions$/,
  read: ({ tools = [], messages }) => ({
    tools: tools.map(({ function: { name } }) => ({ name })),
    // A tool's message can hold no picture here, so a client sends one in a user's message after it.
    results: messages.flatMap(({ role, content }, index) =>
      role === 'tool' ? { text: textOf(content), hasImage: mentions(messages[index + 1], 'image_url') } : [],
    ),
  }),
  reply(call, id) {
    const used = call && { name: call.name, arguments: JSON.stringify(call.args) };
    const said = call
      ? { tool_calls: [{ index: 0, id: `call_${id}`, type: 'function', function: used }] }
      : { content: 'Done.' };
    const chunk = { id: `chat_${id}`, object: 'chat.completion.chunk', created: 1, model: 'scripted' };
    return [{ delta: { role: 'assistant', ...said } }, { delta: {}, finish_reason: call ? 'tool_calls' : 'stop' }].map(
      (choice) => ({ ...chunk, choices: [{ index: 0, ...choice }] }),
    );
  },
  end: 'data: [DONE]\n\n',
};

const gemini = {
  path: /:streamGenerateContent/,
  read: ({ tools = [], contents }) => ({
    tools: tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations).map(({ name }) => ({ name })),
    results: contents.flatMap(({ parts }) =>
      parts.flatMap(({ functionResponse: { response } = {} }) =>
        response ? { text: response.output ?? response.error, hasImage: mentions(parts, 'inlineData') } : [],
      ),
    ),
  }),
  reply: (call) => [
    {
      candidates: [
        {
          index: 0,
          finishReason: 'STOP',
          content: { role: 'model', parts: [call ? { functionCall: call } : { text: 'Done.' }] },
        },
      ],
      usageMetadata: { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 },
    },
  ],
};

export const WIRES = [anthropic, responses, chat, gemini];
