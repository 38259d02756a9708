import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { sharedSetUp } from '../../support/clean-up.ts';
import { newProject } from '../../support/host.ts';
import { calls, scriptedModel } from '../../support/model.ts';
import { personsBrowser } from '../../support/own-browser.ts';
import { clickOnArrival } from '../../support/person.ts';
import { freePort } from '../../support/ports.ts';
import { newRemote, portholeOn, startRelay } from '../../support/relay.ts';
import { serve } from '../../support/site.ts';

const SESSION = 'sid=cookie-of-the-person';

const DASHBOARD = `<title>Payments</title><p>Payment 7 failed: 120 EUR</p>
  <button id="retry" onclick="fetch('/retry', {headers: {authorization: 'Bearer token-of-the-person'}})">Retry</button>
  <form action="/refund" method="post"><input name="why" aria-label="Why"><input type="password" aria-label="PIN"><button id="refund">Refund</button></form>
  <a id="help" href="/help" target="_blank">Help</a> <a id="report" href="/report">Report</a>
  <iframe src="{{other}}/widget"></iframe>`;

const LOGIN = `<form action="/echo"><input type="password" name="a" aria-label="Password" id="field"><button id="go">Go</button></form>
  <button id="manager" onclick="field.value = 'Kept-by-manager'; field.dispatchEvent(new Event('change')); field.form.submit()">Fill</button>
  <select autocomplete="cc-exp-year" aria-label="Expiry"><option>2031</select><p>Until 2031</p><p id="shown"></p><script>field.oninput = () => (document.title = shown.textContent = 'Typed: ' + field.value)</script>`;

const until = (condition) => vi.waitUntil(condition, { timeout: 20_000 });

/** A person who is signed in to a site, with the extension installed and an agent connected. */
const shared = sharedSetUp(async () => {
  const site = await serve({
    '/sign-in': (_, response) => response.writeHead(302, { 'set-cookie': `${SESSION}; HttpOnly`, location: '/' }).end(),
    '/': ({ headers }, response) =>
      response
        .writeHead(200, { 'content-type': 'text/html' })
        .end(headers.cookie === SESSION ? DASHBOARD.replace('{{other}}', site.other) : 'Sign in'),
    '/report': (_, response) =>
      response.writeHead(200, { 'content-disposition': 'attachment; filename=r.csv' }).end('1'),
    '/widget': '<button id="chat" onclick="fetch(`/chat`)">Chat</button>',
    '/login': LOGIN,
    '/echo': ({ url }, response) =>
      response.writeHead(200, { 'content-type': 'text/html' }).end(`Wrong: ${url.split('=')[1]} is not it`),
    '*': '<title>Other</title>Thanks',
  });
  const [model, port, person] = await Promise.all([scriptedModel(), freePort(), personsBrowser()]);
  const project = newProject({ ...model.env, PORTHOLE_BRIDGE_PORT: String(port) });
  const [agent, panel] = await Promise.all([project.agent(['--browser', 'mine']), person.sidePanel()]);
  // Stays open throughout, and no agent may ever see it.
  const privateTab = await person.open(`${site.url}/private`);
  return { site, model, port, person, project, agent, panel, privateTab };
});

/** The tab that the person has selected. Each test has a fresh one, and starts paired, with no settings or grants. */
let tab;

beforeEach(async () => {
  const { site, model, port, person, project, agent } = shared;
  if (!(await agent.json('connection')).extension.ok) {
    await person.settings.bringToFront();
    await person.settings.getByRole('switch').check();
    await person.pair(port, (await project.porthole('pairing-key')).stdout.trim());
    await until(async () => /Connected/.test(await person.status()));
  }
  tab = await person.open(`${site.url}/sign-in`);
  await tab.bringToFront();
  site.requests.length = 0;
  model.play();
});

afterEach(async () => {
  const { person, project, panel, privateTab } = shared;
  for (const page of person.context.pages())
    if (![person.settings, panel, privateTab].includes(page)) await page.close();
  // Closing a run's tab ends the run.
  await until(async () => (await panel.getByRole('button', { name: 'Stop' }).count()) === 0);
  for (const file of ['settings.json', 'grants.json']) rmSync(join(project.home, file), { force: true });
});

const saveSettings = (settings) => writeFileSync(join(shared.project.home, 'settings.json'), JSON.stringify(settings));

// The side panel's tab is in the background, where a pointer's click waits seconds for a frame.
const press = (name, within = shared.panel) =>
  within.getByRole('button', { name, disabled: false }).dispatchEvent('click');
const answer = (question, button) => press(button, shared.panel.getByRole('region').filter({ hasText: question }));

/** Starts a run in which the model takes these turns. Returns it once it has ended or asks a question. */
function run(mode, ...turns) {
  shared.model.play(...turns);
  return shared.agent.json('run', { task: 'Do it', mode });
}

/** Starts a run whose model never answers. */
async function endlessRun() {
  const started = await shared.agent.json('run', { task: 'Think', wait: false });
  await until(() => shared.model.requests.length > 0);
  return started;
}

async function ended({ run_id }) {
  const status = () => shared.agent.json('status', { run_id });
  await expect.poll(async () => (await status()).status).toMatch(/completed|failed|aborted/);
  return status();
}

/** An agent with every tool, in a workspace of its own. */
const otherAgent = () =>
  shared.project.agent(['--browser', 'mine', '--workspace', crypto.randomUUID(), '--tools', 'all']);

describe('pairing', () => {
  test('an agent of the own browser is offered only the six task tools', async () => {
    expect((await shared.agent.client.listTools()).tools).toHaveLength(6);
  });

  test('with the right key, the connection is reported as working', async () => {
    expect(await shared.agent.json('connection')).toMatchObject({
      ok: true,
      extension: { ok: true },
      model: { ok: true },
    });
  });

  test('porthole status says that it is connected', async () => {
    expect((await shared.project.porthole('status')).stdout).toContain('the extension is connected, with 0 tabs lent');
  });

  test('the settings say to pin the extension', async () => {
    expect(await shared.person.settings.getByRole('heading', { name: /^Pin Porthole/ }).count()).toBe(1);
  });

  test('a wrong key is reported to the person and to the agent', async () => {
    const { person, port, agent } = shared;
    await person.settings.bringToFront();
    await person.pair(port, '0'.repeat(64));
    await expect.poll(person.status).toMatch(/Wrong pairing key/);
    expect((await agent.json('connection')).extension.problem).toMatch(/wrong pairing key.*pairing-key/);
  });

  test('rotating the key disconnects the extension', async () => {
    await shared.project.porthole('pairing-key', '--rotate');
    await expect.poll(shared.person.status).toMatch(/Wrong pairing key/);
    await expect(run('ask')).rejects.toThrow(/^EXTENSION_UNAVAILABLE.*wrong pairing key/);
  });
});

describe('a run that only reads', () => {
  test('reads the signed-in tab and its frames', async () => {
    expect(await run('ask', calls('get_text'), 'One failed.')).toMatchObject({
      status: 'completed',
      result: 'One failed.',
    });
    expect(shared.model.results()[0]).toMatch(/120 EUR[^]*Chat/);
  });

  test('cannot click', async () => {
    await run('ask', calls('click', { selector: '#retry' }), 'Done.');
    expect(shared.model.results()[0]).toMatch(/^BLOCKED_BY_POLICY/);
  });

  test("sees none of the person's other tabs", async () => {
    await run('ask', calls('list_tabs'), 'Done.');
    expect(JSON.parse(shared.model.results()[0])).toMatchObject([{ title: 'Payments' }]);
  });

  test('shows the model a screenshot', async () => {
    await run('ask', calls('screenshot'), 'Done.');
    expect(JSON.stringify(shared.model.requests.at(-1))).toContain('data:image/png;base64,');
  });

  test('audits the page', async () => {
    await run('ask', calls('audit'), 'Done.');
    expect(JSON.stringify(shared.model.requests.at(-1))).toMatch(/LCP .*html-has-lang/);
  });

  test('extracts data that fits a schema', async () => {
    shared.model.play(calls('get_text'), '{"amount": 120}');
    const output_schema = { type: 'object', properties: { amount: { type: 'number' } }, required: ['amount'] };
    expect((await shared.agent.json('extract', { task: 'How much?', output_schema })).result).toEqual({ amount: 120 });
  });

  test('detaches from the tab when it ends', async () => {
    await run('ask', calls('get_text'), 'Done.');
    await expect.poll(shared.person.attachedTabs).toEqual([]);
  });
});

describe('a run that may act', () => {
  const retry = calls('click', { selector: '#retry' });
  const actions = () => shared.site.requests.filter((line) => /retry|chat|refund/.test(line));

  test('waits for the person before it clicks, attached to the selected tab alone', async () => {
    expect(await run('act', retry)).toMatchObject({
      status: 'needs_user_input',
      next: expect.stringMatching(/side panel/),
    });
    expect(actions()).toEqual([]);
    expect(await shared.person.attachedTabs()).toEqual([`${shared.site.url}/`]);
  });

  test('has a notification for as long as its question waits', async () => {
    const notifications = () => shared.panel.evaluate(() => globalThis.chrome.notifications.getAll());
    const { clarify_id } = await run('act', retry, 'Done.');
    await expect.poll(notifications).toEqual({ [clarify_id]: true });
    await answer('click on', 'Deny');
    await expect.poll(notifications).toEqual({});
  });

  test.each([
    ['Why', '"Paid twice"'],
    ['PIN', '[masked]'],
  ])('asks to type in %s with the text as %s, and names the field in its step', async (field, shown) => {
    const { model, panel } = shared;
    const ref = () => new RegExp(`"${field}" (@e\\d+)`).exec(model.results()[0])[1];
    const { question } = await run('act', calls('snapshot'), () =>
      calls('fill', { selector: ref(), value: 'Paid twice' }),
    );
    expect(question).toContain(`textbox "${field}", with the text ${shown}`);
    await expect.poll(() => panel.locator('li.running .hint').textContent()).toBe(`textbox "${field}"`);
  });

  test('cannot be given permission by the agent', async () => {
    const { run_id, clarify_id } = await run('act', retry);
    await expect(shared.agent.call('respond', { run_id, clarify_id, answer: 'once' })).rejects.toThrow(
      /^BLOCKED_BY_POLICY/,
    );
    expect(actions()).toEqual([]);
  });

  test('asks again for a frame of another origin, and does not click there if denied', async () => {
    const started = await run('act', retry, calls('click', { selector: '#chat' }), 'Done.');
    await answer(`click on ${shared.site.url}`, 'Allow once');
    await answer(`click on ${shared.site.other}`, 'Deny');
    await ended(started);
    expect(actions()).toEqual(['GET /retry']);
  });

  test("shows the model requests without the person's cookies and tokens", async () => {
    const started = await run('act', retry, calls('network', { format: 'full' }), 'Done.');
    await answer('click on', 'Allow once');
    await ended(started);
    expect(shared.model.results()[1]).toContain('/retry');
    expect(JSON.stringify(shared.model.requests.map(({ messages }) => messages))).not.toMatch(
      /-of-the-person|authorization:|cookie:/i,
    );
  });

  test("passes the person's answer to the model's question", async () => {
    const started = await run('act', calls('ask_user', { question: 'Why is it refunded?' }), 'Done.');
    await shared.panel.getByLabel('Your answer').fill('Paid twice');
    await press('Send');
    await ended(started);
    expect(shared.model.results()).toEqual([expect.stringContaining('Paid twice')]);
  });

  test('asks separately before a click submits a form', async () => {
    const started = await run('act', calls('click', { selector: '#refund' }), 'Refunded.');
    await answer('click on', 'Allow once');
    await answer('submit a form', 'Allow once');
    expect(await ended(started)).toMatchObject({ status: 'completed', result: 'Refunded.' });
    expect([actions(), tab.url()]).toEqual([['POST /refund'], `${shared.site.url}/refund`]);
  });

  test('is not granted the next permission by a double click', async () => {
    const started = await run('act', calls('click', { selector: '#refund' }), 'Done.');
    await clickOnArrival(shared.panel.locator('body'), 'submit a form', 'Always allow');
    await answer('click on', 'Always allow');
    await answer('submit a form', 'Deny');
    await ended(started);
    expect(actions()).toEqual([]);
    expect((await shared.project.porthole('grants')).stdout).toMatch(/^click [^\n]*\n$/);
  });

  test('saves the grant that the person always allows, and no other', async () => {
    const started = await run('act', retry, calls('fill', { selector: '[name=why]', value: 'Paid twice' }), 'Done.');
    await answer('click on', 'Allow once');
    await answer('type on', 'Always allow');
    await ended(started);
    expect((await shared.project.porthole('grants')).stdout).toMatch(/^type +http.* in your own browser\n$/);
  });

  test('has its download cancelled until the person permits downloads', async () => {
    const report = calls('click', { selector: '#report' });
    await run('act', report, calls('downloads'), report);
    await answer('click on', 'Allow once');
    await answer('download files', 'Allow once');
    await expect.poll(() => shared.model.requests.length).toBe(4);
    expect(shared.model.results()[1]).toMatch(/r\.csv.*stopped/);
    await expect.poll(() => readdirSync(shared.person.downloads)).toEqual(['r.csv']);
  });

  test('can read a pop-up that its click opened', async () => {
    const { model } = shared;
    const activateLast = () => calls('activate_tab', { id: JSON.parse(model.results().at(-1)).at(-1).id });
    const started = await run(
      'act',
      calls('click', { selector: '#help' }),
      calls('list_tabs'),
      activateLast,
      calls('get_text'),
      'Done.',
    );
    await answer('click on', 'Allow once');
    await ended(started);
    expect(model.results().at(-1)).toBe('Thanks');
  });

  test('is attached to a tab that it opens', async () => {
    const { site, person } = shared;
    await run('act', calls('new_tab', { url: `${site.url}/opened` }));
    await answer('open pages', 'Allow once');
    await expect.poll(async () => (await person.attachedTabs()).sort()).toEqual([`${site.url}/`, `${site.url}/opened`]);
  });

  test("cannot paste the person's clipboard", async () => {
    await run('act', calls('press_key', { key: 'Control+V' }), 'Done.');
    expect(shared.model.results()[0]).toMatch(/^BLOCKED_BY_POLICY.*clipboard/);
  });
});

describe('a run that is under way', () => {
  test('keeps its tab from other workspaces, and is hidden from them', async () => {
    const [other] = await Promise.all([otherAgent(), endlessRun()]);
    await expect(other.call('run', { task: 'Me too' })).rejects.toThrow(/^TAB_BUSY/);
    expect(await other.json('status')).toEqual([]);
  });

  test('is aborted by Stop in the side panel', async () => {
    const started = await endlessRun();
    await press('Stop');
    expect(await ended(started)).toMatchObject({ status: 'aborted', next: expect.stringMatching(/person stopped/) });
  });

  test('fails when the person takes its tab to a file', async () => {
    const started = await endlessRun();
    await tab.goto(pathToFileURL(shared.person.downloads).href);
    expect((await ended(started)).error).toMatch(/^TAB_NOT_FOUND.*took it back/);
  });

  test('fails, and detaches, when the person switches the extension off', async () => {
    const started = await endlessRun();
    await shared.person.settings.getByRole('switch').dispatchEvent('click');
    expect(await ended(started)).toMatchObject({
      status: 'failed',
      error: expect.stringMatching(/^EXTENSION_UNAVAILABLE/),
    });
    await expect.poll(shared.person.attachedTabs).toEqual([]);
  });
});

describe('browser tools that an agent calls directly', () => {
  async function permittedAgent(settings = {}) {
    saveSettings({ ownBrowserTools: true, ...settings });
    return otherAgent();
  }

  test('are refused until ownBrowserTools is set', async () => {
    const agent = await otherAgent();
    await expect(agent.call('get_text')).rejects.toThrow(/^BLOCKED_BY_POLICY.*ownBrowserTools/);
    saveSettings({ ownBrowserTools: true });
    expect(await agent.call('get_text')).toContain('120 EUR');
  });

  test('have no mocks, users, storage or video', async () => {
    const agent = await permittedAgent();
    for (const [tool, args] of [
      ['route', { url: '/', abort: true }],
      ['new_tab', { user: 'admin' }],
      ['storage', { action: 'list' }],
      ['record', { action: 'start' }],
    ])
      await expect(agent.call(tool, args)).rejects.toThrow(/^BLOCKED_BY_POLICY.*own browser/);
  });

  test('run no script that the person denies', async () => {
    const agent = await permittedAgent();
    const outcome = agent.call('evaluate', { expression: 'document.cookie' }).catch(({ message }) => message);
    await answer('run scripts', 'Deny');
    expect(await outcome).toMatch(/^PERMISSION_DENIED/);
  });

  test('open no address that denyHosts or network forbids', async () => {
    const agent = await permittedAgent({ denyHosts: ['localhost:9'] });
    await expect(agent.goto('http://127.0.0.1:9/')).rejects.toThrow(/^BLOCKED_BY_POLICY.*denyHosts has "localhost:9"/);
    await expect(agent.goto('http://elsewhere.invalid/')).rejects.toThrow(/^BLOCKED_BY_POLICY.*is loopback/);
  });

  test("cannot close the person's tab", async () => {
    const agent = await permittedAgent();
    await agent.call('get_text');
    const [{ id }] = await agent.json('list_tabs');
    await expect(agent.call('close_tab', { id })).rejects.toThrow(/the person's/);
  });
});

describe('a secret that the page repeats', () => {
  async function agentAtLogin() {
    saveSettings({ ownBrowserTools: true });
    await tab.goto(`${shared.site.url}/login`);
    return otherAgent();
  }

  test('is masked if it was entered before Porthole attached', async () => {
    const agent = await agentAtLogin();
    await tab.fill('#field', 'Entered-earlier');
    expect(await agent.call('get_text')).toContain('Typed: [masked]');
  });

  test('is masked if the person entered and sent it between two calls', async () => {
    const agent = await agentAtLogin();
    await agent.call('get_text');
    await tab.locator('#field').pressSequentially('Entered-meanwhile');
    await Promise.all([tab.waitForURL(/echo/), tab.keyboard.press('Enter')]);
    expect(await agent.call('get_text')).toContain('Wrong: [masked] is not it');
    expect(await agent.call('network', { format: 'full' })).not.toContain('meanwhile');
  });

  test('is masked in the title of a new document that no tool has read', async () => {
    const agent = await agentAtLogin();
    await agent.call('get_text');
    await tab.reload();
    await tab.fill('#field', 'Entered-after-reload');
    await expect.poll(() => agent.json('list_tabs')).toMatchObject([{ title: 'Typed: [masked]' }]);
  });

  test("is masked if it was filled in at the agent's click", async () => {
    const agent = await agentAtLogin();
    const clicked = agent.call('click', { selector: '#manager' });
    await answer('click on', 'Allow once');
    expect(await clicked).not.toContain('Kept-by-manager');
    await tab.waitForURL(/echo/);
    expect(await agent.call('get_text')).toContain('Wrong: [masked] is not it');
  });

  test('is not the first choice of a list', async () => {
    expect(await (await agentAtLogin()).call('get_text')).toContain('Until 2031');
  });

  test('is not masked if the agent typed it', async () => {
    const agent = await agentAtLogin();
    const typed = agent.call('type', { selector: '#field', text: 'Typed-by-agent' });
    await answer('type', 'Allow once');
    await typed;
    expect(await agent.call('get_text')).toContain('Typed: Typed-by-agent');
  });
});

describe('a relayed agent', { tags: 'posix' }, () => {
  const relayed = sharedSetUp(async () => {
    const remote = newRemote();
    await startRelay(shared.project, '--lend', 'mine', '--exec', `${portholeOn(remote)} relay --stdio`);
    return { agent: await remote.agent(['--browser', 'desktop', '--tools', 'tasks']) };
  });
  beforeEach(() =>
    saveSettings({ lendModel: true, model: 'scripted', modelUrl: shared.model.url, allowRemoteEvaluate: false }),
  );

  test('is held to allowRemoteEvaluate in its runs', async () => {
    shared.model.play(calls('get_text'), calls('evaluate', { expression: '1' }), 'Done.');
    await relayed.agent.json('run', { task: 'Read', mode: 'act' });
    expect(shared.model.results()).toEqual([
      expect.stringContaining('120 EUR'),
      expect.stringMatching(/^BROWSER_REMOTE_EVALUATE_BLOCKED/),
    ]);
  });

  test("does not have another workspace's grants", async () => {
    const fill = calls('fill', { selector: '[name=why]', value: 'a' });
    const local = await run('act', fill, 'Done.');
    await answer('type on', 'Always allow');
    await ended(local);
    shared.model.play(fill);
    expect((await relayed.agent.json('run', { task: 'Type', mode: 'act' })).question).toMatch(/type on/);
  });

  test("cannot see another workspace's run", async () => {
    const { run_id } = await run('ask', 'Done.');
    await expect(relayed.agent.call('status', { run_id })).rejects.toThrow(/^RUN_NOT_FOUND/);
  });
});

test("stopping the host during a run leaves the person's tab open", async () => {
  await endlessRun();
  await shared.project.porthole('stop');
  expect(await tab.title()).toBe('Payments');
});

test('the card in chrome://extensions has no errors, with no host running either', async () => {
  const { person, project, agent } = shared;
  const card = await person.open('chrome://extensions');
  const id = new URL(person.settings.url()).host;
  await card.evaluate(async (extensionId) => {
    const { developerPrivate } = globalThis.chrome;
    await developerPrivate.updateProfileConfiguration({ inDeveloperMode: true });
    await developerPrivate.updateExtensionConfiguration({ extensionId, errorCollection: true });
  }, id);
  await Promise.all([person.settings.reload(), shared.panel.reload()]);
  await project.porthole('stop');
  await expect.poll(person.status).toMatch(/Waiting/);
  // Any change of its storage makes the extension dial at once, which is now in vain.
  const worker = person.context.serviceWorkers()[0];
  await worker.evaluate(() => globalThis.chrome.storage.local.set({ redial: 1 }));
  await agent.call('connection');
  await expect.poll(person.status).toMatch(/Connected/);
  const info = await card.evaluate((id) => globalThis.chrome.developerPrivate.getExtensionInfo(id), id);
  expect(info).toMatchObject({
    errorCollection: { isActive: true },
    runtimeErrors: [],
    manifestErrors: [],
    installWarnings: [],
  });
});
