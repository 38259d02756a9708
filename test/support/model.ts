import { json } from 'node:stream/consumers';
import { serve } from './site.ts';

/** A model's turn that calls one tool. `args` may be text, which is sent as it is. */
export const calls = (tool, args = {}) => ({ tool: tool === 'ask_user' ? tool : `browser_${tool}`, args });

const argumentsOf = ({ args }) => (typeof args === 'string' ? args : JSON.stringify(args));

const asOpenAi = (turn) => ({
  id: 'chat',
  created: 0,
  model: 'scripted',
  choices: [
    {
      index: 0,
      finish_reason: turn.tool ? 'tool_calls' : 'stop',
      message: turn.tool
        ? {
            role: 'assistant',
            tool_calls: [{ id: 'call', type: 'function', function: { name: turn.tool, arguments: argumentsOf(turn) } }],
          }
        : { role: 'assistant', content: turn },
    },
  ],
});

const asAnthropic = (turn) => ({
  type: 'message',
  id: 'message',
  model: 'scripted',
  role: 'assistant',
  content: [
    turn.tool ? { type: 'tool_use', id: 'toolu_1', name: turn.tool, input: turn.args } : { type: 'text', text: turn },
  ],
  stop_reason: turn.tool ? 'tool_use' : 'end_turn',
  usage: { input_tokens: 1, output_tokens: 1 },
});

/**
 * A server with the wire formats of OpenAI and Anthropic, which answers with the turns that it is given, and then
 * never. A turn is text, `calls(...)`, `{status, headers, message}`, or a function of the request that gives one.
 */
export async function scriptedModel(key = 'sk-secret-of-the-person') {
  const turns = [];
  const requests = [];
  const answerAs = (form) => async (request, response) => {
    const seen = { headers: request.headers, ...(await json(request)) };
    requests.push(seen);
    const next = turns.shift();
    const turn = typeof next === 'function' ? await next(seen) : next;
    if (turn === undefined) return;
    response.writeHead(turn.status ?? 200, { 'content-type': 'application/json', ...turn.headers });
    const error = { type: 'error', error: { type: 'error', message: turn.message } };
    response.end(turn.body ?? JSON.stringify(turn.status ? error : form(turn)));
  };
  const site = await serve({
    '/v1/chat/completions': answerAs(asOpenAi),
    '/v1/messages': answerAs(asAnthropic),
    '/v1/models': ({ headers }, response) =>
      response.writeHead(headers.authorization === `Bearer ${key}` ? 200 : 401).end(),
  });
  const url = `${site.url}/v1`;
  return {
    url,
    key,
    requests,
    env: { PORTHOLE_MODEL: 'scripted', PORTHOLE_MODEL_URL: url, PORTHOLE_MODEL_KEY: key },
    /** Forgets what was asked so far, and answers with these from now on. */
    play(...script) {
      requests.length = 0;
      turns.splice(0, Infinity, ...script);
    },
    /** What each tool call gave, as the model was last told in OpenAI's format. */
    results: () => requests.at(-1).messages.flatMap(({ role, content }) => (role === 'tool' ? [content] : [])),
  };
}

/** Starts a run that may act, and answers its questions in turn. Gives it as it then is, with what it `asked`. */
export async function actAnswering(agent, ...answers) {
  const asked = [];
  let run = await agent.json('run', { task: 'Do it', mode: 'act' });
  for (const answer of answers) {
    asked.push(run.question);
    run = await agent.json('respond', { run_id: run.run_id, clarify_id: run.clarify_id, answer });
  }
  return { ...run, asked, outcomes: run.steps.map(({ outcome }) => outcome) };
}

/** Aborts the runs that are still going, so that a failed test does not leave its tab busy for the next one. */
export async function abortRuns(agent) {
  for (const { run_id, status } of await agent.json('status'))
    if (status === 'running' || status === 'needs_user_input') await agent.call('abort', { run_id });
}
