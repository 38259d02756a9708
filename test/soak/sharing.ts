import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { textOf } from '../../protocol/result.ts';
import { publicName, toolNames } from '../../protocol/tools/catalog.ts';
import { scriptedModel } from '../support/model.ts';
import { atPanel } from '../support/person.ts';

const PASSWORD = 'quartz-Vixen-jumped-9042-wolfram-nymph-blitzed-gawky';

const PAGES = {
  '/': `<title>Sign in</title><input id="word" type="password" aria-label="Password" style="width: 300px">
    <button id="show" onclick="word.type = 'text'; document.title = echo.textContent = word.value; console.log(word.value)">Show</button>
    <button id="send" onclick="fetch('/session?word=' + word.value, { method: 'POST' })">Send</button><p id="echo"></p>`,
  '/other': `<title>Other</title><input id="word" autofocus>
    <script>onkeydown = (event) => fetch('/key?' + event.key)</script>`,
};

/** The calls that are likeliest to take the person's tab, or to read it. A tool that is not here needs no argument. */
const argumentsFor = (url: string, tab: string) => ({
  navigate: [{ url }],
  wait_for: [{ text: 'Nowhere', timeout: 0 }],
  get_html: [{ selector: 'body' }],
  evaluate: [{ expression: 'word.value' }],
  click: [{ selector: '#word', timeout: 100 }],
  fill: [{ selector: '#word', value: '', timeout: 100 }],
  type: [{ selector: '#word', text: '1', timeout: 100 }],
  press_key: [{ key: 'Shift' }],
  select: [{ selector: '#word', values: ['1'], timeout: 100 }],
  hover: [{ selector: '#word', timeout: 100 }],
  scroll: [{ direction: 'down' }],
  drag: [{ from: '#word', to: 'body', timeout: 100 }],
  upload: [{ selector: '#word', paths: ['note.txt'], timeout: 100 }],
  dialog: [{ accept: true }],
  clipboard: [{ action: 'read' }],
  emulate: [{ colorScheme: 'dark' }],
  network: [{ format: 'full' }],
  new_tab: [{ url }, { url, user: 'guest' }],
  route: [
    { url: '/session', body: 'Mocked' },
    { url: '/key', requestHeaders: { 'x-seen': '1' } },
  ],
  storage: [{ action: 'list' }, { action: 'save', path: 'state.json' }],
  activate_tab: [{ id: tab }],
  close_tab: [{ id: tab }],
  window: ['open', 'hide', 'close', 'handoff', 'release', 'status'].map((action) => ({ action })),
  record: ['start', 'status', 'stop'].map((action) => ({ action })),
  batch: [{ steps: [{ tool: 'snapshot' }] }],
  run: [{ task: 'Read it', timeout_seconds: 1 }],
  extract: [{ task: 'Read it', output_schema: { type: 'string' }, timeout_seconds: 1 }],
  respond: [{ run_id: 'none', clarify_id: 'none', answer: 'Yes' }],
  abort: [{ run_id: 'none' }],
  fetch_url: [{ url }],
  research_url: [{ url }],
});

test('a password reaches its field whole, and no agent, while three agents call every tool', async () => {
  const model = await scriptedModel();
  const scene = await atPanel(PAGES, { variables: model.env, timings: { pickMs: 100, handoffMs: 100 } });
  const { project, site, person, button, sees, view } = scene;
  writeFileSync(join(project.folder, 'note.txt'), 'A note');
  const [{ id: tab }] = await scene.agent.json('list_tabs');
  const agents = await Promise.all(
    ['checkout', 'payments', 'search'].map((session) =>
      project.agent(['--workspace=shop', `--session=${session}`, '--tools=all']),
    ),
  );
  for (const agent of agents.slice(1)) await agent.call('new_tab', { url: `${site.url}/other` });
  await button('Take control').click();
  await sees('You have control');
  await view.click({ position: { x: 150, y: 18 } });

  const table = argumentsFor(`${site.url}/other`, tab);
  const everyCall = toolNames.flatMap((tool) => (table[tool] ?? [{}]).map((args) => [tool, args]));
  const replies: string[] = [];
  const callAll = async ([tool, args]) => {
    const results = agents.map(({ client }) => client.callTool({ name: publicName(tool), arguments: args }));
    replies.push(...(await Promise.all(results)).map(textOf));
  };
  for (const [index, call] of everyCall.entries())
    await Promise.all([callAll(call), person.keyboard.type(PASSWORD.charAt(index))]);
  await person.keyboard.type(PASSWORD.slice(everyCall.length));
  for (const key of ['Tab', 'Enter', 'Tab', 'Enter']) await person.keyboard.press(key);
  await expect.poll(() => site.requests).toContain(`POST /session?word=${PASSWORD}`);
  // The agents' own calls press these three keys.
  expect(site.requests.filter((line) => /\/key\?(?!1|Shift|Escape)/.test(line))).toEqual([]);

  await button('Hand back').click();
  for (const agent of agents) await agent.call('activate_tab', { id: tab });
  for (const tool of ['snapshot', 'get_text', 'get_html', 'list_tabs', 'console', 'network', 'evaluate'])
    await callAll([tool, table[tool]?.[0] ?? {}]);
  expect(replies.join('\n')).toContain('[masked]');
  expect(replies.filter((reply) => PASSWORD.split('-').some((piece) => reply.includes(`${piece}-`)))).toEqual([]);
});
