import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { cdpDriver } from '../../../actors/adapters/page/browser/cdp-driver.ts';
import { withRedactor } from '../../../actors/calls/redaction.ts';
import { Listeners } from '../../../actors/runtime/listeners.ts';
import { EnteredSecrets } from '../../../protocol/redaction/entered-secrets.ts';
import { textOf } from '../../../protocol/result.ts';
import { publicName, toolNames } from '../../../protocol/tools/catalog.ts';
import { createHost } from '../../../shim/library/index.ts';
import { cleanUpLater, sharedSetUp } from '../../support/clean-up.ts';
import { newProject } from '../../support/host.ts';
import { calls, scriptedModel } from '../../support/model.ts';
import { serve } from '../../support/site.ts';

const SECRET = 'tide-table-5f3a';
const TOKEN = 'made-up-4471';

const PAGE = `<title>${SECRET}</title><p>Hello ${SECRET}</p><a href="/reset?token=link-1&j=${SECRET}">Reset</a>
  <input aria-label="${SECRET}"><input type="file" id="file" aria-label="${SECRET}">
  <select><option value="a">${SECRET}</option></select>
  <button onclick="document.body.insertAdjacentHTML('beforeend', '<p>Go to /next?token=link-2</p>')">${SECRET}</button>
  <script>console.log('${SECRET}', { password: '${TOKEN}' })</script>`;

describe('what leaves the host', () => {
  let site, model, project, agent, address;
  sharedSetUp(async () => {
    [site, model] = await Promise.all([serve({ '*': PAGE }), scriptedModel()]);
    project = newProject(model.env);
    const connect = vi.spyOn(cdpDriver, 'connect');
    const host = await createHost({ home: project.home, env: project.env, timings: { pickMs: 100 } });
    cleanUpLater(() => host.close());
    agent = await project.agent(['--tools', 'all']);
    address = `${site.url}/?j=${SECRET}&token=${TOKEN}`;
    await agent.goto(site.url);
    for (const [, owner] of connect.mock.calls) owner.secretEntered('password', SECRET);
    writeFileSync(join(project.folder, 'note.txt'), 'A note');
  });

  const reply = async (tool, args) => textOf(await agent.client.callTool({ name: publicName(tool), arguments: args }));
  const tabId = async () => (await agent.json('list_tabs')).find(({ active }) => active).id;
  const task = (turn, more = {}) => (model.play(turn), { task: 'Read it', ...more });

  /** For each tool, arguments that make its reply or its error quote the secret. */
  const QUOTING = {
    navigate: () => ({ url: address }),
    back: async () => (await agent.goto(`${site.url}/later`), {}),
    forward: async () => (await agent.call('back'), {}),
    reload: () => ({}),
    wait_for: () => ({ url: 'elsewhere', timeout: 0 }),
    snapshot: () => ({}),
    get_text: () => ({}),
    get_html: () => ({ selector: 'p' }),
    get_links: () => ({}),
    screenshot: () => ({ selector: `#${SECRET}` }),
    audit: () => ({ checks: ['accessibility'] }),
    evaluate: () => ({ expression: 'btoa(document.title)' }),
    click: () => ({ selector: 'button' }),
    fill: () => ({ selector: 'input', value: 'a' }),
    type: () => ({ selector: 'input', text: 'a' }),
    press_key: () => ({ selector: 'input', key: 'a' }),
    select: () => ({ selector: 'select', values: ['a'] }),
    hover: () => ({ selector: 'button' }),
    scroll: () => ({ selector: 'button' }),
    drag: () => ({ from: 'button', to: 'input' }),
    upload: () => ({ selector: '#file', paths: ['note.txt'] }),
    dialog: async () => {
      await agent.evaluate(
        `document.querySelector('button').onclick = () => confirm() && console.error(document.title); null`,
      );
      await agent.call('click', { selector: 'button' });
      return { accept: true };
    },
    clipboard: async () => (await agent.call('clipboard', { action: 'write', text: SECRET }), { action: 'read' }),
    emulate: () => ({ device: SECRET }),
    console: () => ({}),
    network: () => ({ format: 'full' }),
    new_tab: () => ({ url: address }),
    route: () => ({ url: `/never?j=${SECRET}&token=${TOKEN}`, status: 500 }),
    storage: async () => {
      await agent.evaluate(`Object.assign(localStorage, { note: document.title, token: '${TOKEN}' }); null`);
      return { action: 'list' };
    },
    list_tabs: () => ({}),
    activate_tab: async () => ({ id: await tabId() }),
    close_tab: () => ({ id: SECRET }),
    pick_element: () => ({ tab: SECRET }),
    network_summary: () => ({ tab: SECRET }),
    clear_network: () => ({ tab: SECRET }),
    record: () => ({ action: 'status' }),
    batch: () => ({ steps: [{ tool: 'get_text' }, { tool: 'wait_for', args: { url: 'elsewhere', timeout: 0 } }] }),
    run: () => task(SECRET),
    extract: () => task(`"${SECRET}"`, { output_schema: { type: 'string' } }),
    status: () => ({}),
    respond: () => ({ run_id: SECRET, clarify_id: 'q', answer: 'Yes' }),
    abort: () => ({ run_id: SECRET }),
    fetch_url: () => ({ url: address }),
    research_url: () => ({ url: address }),
    downloads: async () => {
      await agent.evaluate(
        `Object.assign(document.createElement('a'), { href: '/', download: document.title }).click()`,
      );
      return { wait: 5_000 };
    },
  };
  /** These quote a page only after a handoff, or never. */
  const OTHERS = { window: { action: 'status' }, connection: {} };

  test.each(toolNames)('has no secret in it, from %s', async (tool) => {
    expect({ ...QUOTING, ...OTHERS }).toHaveProperty(tool);
    await agent.goto(address);
    const text = await reply(tool, OTHERS[tool] ?? (await QUOTING[tool]()));
    expect(text).not.toContain(SECRET);
    expect(text).not.toContain(TOKEN);
    if (tool in QUOTING) expect(text).toContain('[masked]');
  });

  test.each([
    ['get_text', { path: 'page.txt' }],
    ['evaluate', { path: 'title.json', expression: '({ title: document.title })' }],
  ])('has no secret in it, in a file that %s saves', async (tool, args) => {
    await agent.goto(address);
    await agent.call(tool, args);
    const saved = readFileSync(join(project.folder, args.path), 'utf8');
    expect(saved).toContain('[masked]');
    expect(saved).not.toContain(SECRET);
  });

  test("keeps the links of a page's content usable", async () => {
    await agent.goto(address);
    expect((await agent.json('get_links'))[0].href).toBe(`${site.url}/reset?token=link-1&j=[masked]`);
    expect(await agent.call('batch', { steps: [{ tool: 'get_links' }] })).toContain('token=link-1');
    expect(await agent.call('click', { selector: 'button' })).toContain('token=link-2');
  });

  test.each(['get_text', 'get_html', 'fetch_url'])('has no piece of a secret at an offset of %s', async (tool) => {
    await agent.goto(address);
    const args = tool === 'fetch_url' ? { url: address } : { selector: 'p' };
    expect(await reply(tool, { ...args, offset: 11 })).not.toContain('5f3a');
  });

  test("does not let a wait or a filter confirm a guess at a secret's start", async () => {
    await agent.goto(address);
    expect(await reply('wait_for', { text: 'Hello tid', timeout: 0 })).toMatch(/^TIMEOUT/);
    expect(await reply('wait_for', { url: 'j=tid', timeout: 0 })).toMatch(/^TIMEOUT/);
    expect(await reply('network', { urlPattern: 'j=tid' })).toMatch(/^None of/);
  });

  test("has no secret in it, for a task's model", async () => {
    await agent.goto(address);
    model.play(calls('snapshot'), calls('wait_for', { url: 'elsewhere', timeout: 0 }), 'Done.');
    await agent.json('run', { task: 'Read it' });
    expect(model.results()).toEqual([expect.stringContaining('[masked]'), expect.stringContaining('token=[masked]')]);
    expect(JSON.stringify(model.requests)).not.toContain(SECRET);
  });

  test('has no secret in it, for the timeline', async () => {
    await agent.goto(address);
    await agent.call('hover', { selector: 'button' });
    const activity = async () => (await project.porthole('journal', '--activity')).stdout;
    await expect.poll(activity, { timeout: 10_000 }).toMatch(/j=\[masked]&token=\[masked][^]*Hovered over button/);
    expect(await activity()).not.toMatch(new RegExp(`${SECRET}|${TOKEN}`));
  });
});

test('the secrets of a browser that came and went during a call are masked in its error', async () => {
  const changes = new Listeners();
  const workspace = { browser: undefined, watch: changes.watch };
  const call = withRedactor(workspace, () => {
    workspace.browser = { secrets: new EnteredSecrets() };
    changes.emit();
    workspace.browser.secrets.enter('password', SECRET);
    workspace.browser = undefined;
    changes.emit();
    return Promise.reject(new Error(`It showed ${SECRET}`));
  });
  await expect(call).rejects.toThrow('It showed [masked].');
});
