// Real clients, set up by `porthole setup`, each with a scripted model.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { INSTRUCTIONS } from '../../protocol/tools/guide.ts';
import { serve } from '../support/site.ts';
import { CLIENTS } from './clients.ts';
import { personWith } from './person.ts';

const numbered = (count, line) => Array.from({ length: count }, (_, number) => line(number));
const LONG_PAGES = {
  '/latin': numbered(1_200, (number) => `<${number}> was sent from the "northern" warehouse`),
  '/japanese': numbered(1_200, (number) => `<${number}> 注文は北部地域の倉庫から発送されました。`),
  '/short-lines': numbered(5_000, (number) => `<${number}>`),
};
const SHOP = `<title>Shop</title><h1>Shop</h1><p role=status></p>
  <button onclick="fetch('/api/pay', { method: 'POST' }).then(({ status }) => (document.querySelector('p').textContent = status))">Pay</button>`;

const asHtml = (lines) => lines.map((line) => `<div>${line.replace('<', '&lt;')}</div>`).join('');

/** The model of a delegated task, whose first move needs the person's permission. */
function taskModel(_request, response) {
  const click = { name: 'browser_click', arguments: '{"selector": "button"}' };
  const message = { role: 'assistant', tool_calls: [{ id: 'c', type: 'function', function: click }] };
  response.writeHead(200, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ choices: [{ index: 0, message, finish_reason: 'tool_calls' }] }));
}

async function serveShop() {
  const { url } = await serve({
    '/': SHOP,
    '/api/pay': (_request, response) => response.writeHead(500).end('card declined'),
    '/v1/chat/completions': taskModel,
    ...Object.fromEntries(Object.entries(LONG_PAGES).map(([path, lines]) => [path, asHtml(lines)])),
  });
  return url;
}

/** Codex gives a model that it does not know the blocks as JSON. */
const unescaped = ({ text }) => text.replaceAll('\\"', '"');

describe.each(Object.entries(CLIENTS))('%s', (_, client) => {
  test("drives a flow under the person's rules, and leaves another agent's page alone when it quits", async () => {
    const [person, site] = [await personWith(client), await serveShop()];
    await person.configure({ denyHosts: 'rival.localhost' });
    await person.porthole('setup', client.name, '--write');
    const { context, call, quit } = await person.start(client.approval);
    expect(context).toContain(JSON.stringify(INSTRUCTIONS.split('\n')[0]).slice(1, -1));

    expect((await call('navigate', { url: site.replace('127.0.0.1', 'rival.localhost') })).text).toContain(
      'BLOCKED_BY_POLICY',
    );
    expect((await call('navigate', { url: site })).text).toContain('Status: 200');
    const [, selector] = /button "Pay" (@e\d+)/.exec(unescaped(await call('snapshot')));
    expect((await call('click', { selector })).text).toContain('POST /api/pay 500');
    expect((await call('click', { selector: '#none', timeout: 300 })).text).toContain('ELEMENT_NOT_FOUND');
    const steps = [{ tool: 'browser_evaluate', args: { expression: '600 * 7' } }];
    expect((await call('batch', { steps })).text).toContain('4200');
    expect((await call('screenshot')).hasImage).toBe(true);
    await call('screenshot', { path: 'shot.png' });
    expect(existsSync(join(person.project, 'shot.png'))).toBe(true);

    await person.porthole('call', 'navigate', site);
    expect(await quit()).toBe(0);
    expect(await person.porthole('call', 'snapshot')).toContain('button "Pay"');
  });

  test('shows its model every line of a long page, by following the offsets', async () => {
    const [person, site] = [await personWith(client), await serveShop()];
    await person.porthole('setup', client.name, '--write');
    const { call, quit } = await person.start(client.approval);
    for (const [path, lines] of Object.entries(LONG_PAGES)) {
      await call('navigate', { url: site + path });
      for (const tool of ['get_text', 'snapshot']) {
        let marks = 0;
        for (let offset = 0; offset >= 0;) {
          const { text } = await call(tool, { offset });
          expect(text).not.toMatch(/truncated|too large|exceeds maximum|persisted-output/i);
          marks += text.match(/\d>/g).length;
          offset = Number(/offset=(\d+)/.exec(text)?.[1] ?? -1);
        }
        expect([path, tool, marks]).toEqual([path, tool, lines.length]);
      }
    }
    expect(await quit()).toBe(0);
  });

  test("reads a project's file, and grants nothing when a task asks and nobody is there", async () => {
    const [person, site] = [await personWith(client), await serveShop()];
    await person.configure({ model: 'scripted', modelUrl: `${site}/v1` });
    await person.porthole('setup', client.name, '--write', '--project', '--tools', 'all');
    const { call, quit } = await person.start(client.approval);
    await call('navigate', { url: site });
    expect((await call('run', { task: 'Pay', mode: 'act', timeout_seconds: 20 })).text).toContain('needs_user_input');
    expect((await call('network')).text).not.toContain('/api/pay');
    expect(await quit()).toBe(0);
  });
});

/** A line of a list of skills: Codex gives only the file, and the others the description. */
const SKILL = /porthole\/SKILL\.md|Drive a real, isolated browser from the shell/;

describe.each(Object.entries(CLIENTS).filter(([, { shell }]) => shell))('%s', (_, client) => {
  // Codex's shell is always sandboxed.
  if (client.sandbox?.length !== 0)
    test('finds the skill, and uses the browser from its shell', async () => {
      const [person, site] = [await personWith(client), await serveShop()];
      await person.porthole('setup', 'skill', '--write');
      const { context, shell, quit } = await person.start();
      expect(context).toMatch(SKILL);
      expect(await shell(`porthole call navigate ${site}`)).toContain('Status: 200');
      expect(await shell(`porthole call click 'button "Pay"'`)).toContain('POST /api/pay 500');
      expect(await quit()).toBe(0);
    });

  if (client.sandbox)
    test('is told in its sandboxed shell what to do, and never to weaken isolation', async () => {
      const person = await personWith(client);
      await person.porthole('setup', 'skill', '--write');
      const { context, shell, quit } = await person.start(client.sandbox);
      expect(context).toMatch(SKILL);
      async function expectAdvice(command) {
        const output = await shell(`porthole ${command}`);
        expect(output).toMatch(/This shell is sandboxed.*Use its MCP tools.*porthole setup/s);
        expect(output).not.toMatch(/isolation|seccomp|doctor/i);
      }
      for (const command of ['call snapshot', 'doctor', 'install --yes']) await expectAdvice(command);
      await person.porthole('call', 'navigate', 'about:blank');
      for (const command of ['call snapshot', 'status']) await expectAdvice(command);
      expect(await quit()).toBe(0);
    });
});
