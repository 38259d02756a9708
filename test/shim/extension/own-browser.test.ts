import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test, vi } from 'vitest';
import { newProject } from '../../support/host.ts';
import { calls, scriptedModel } from '../../support/model.ts';
import { personsBrowser } from '../../support/own-browser.ts';
import { freePort } from '../../support/ports.ts';
import { newRemote, portholeOn, startRelay } from '../../support/relay.ts';
import { serve } from '../../support/site.ts';

vi.setConfig({ testTimeout: 150_000 });

const SESSION = 'sid=cookie-of-the-person';

const DASHBOARD = `<title>Payments</title><p>Payment 7 failed: 120 EUR</p>
  <button id="retry" onclick="fetch('/retry', {headers: {authorization: 'Bearer token-of-the-person'}})">Retry</button>
  <form action="/refund" method="post"><input name="why" aria-label="Why"><button id="refund">Refund</button></form>
  <a id="help" href="/help" target="_blank">Help</a> <a id="report" href="/report">Report</a>
  <iframe src="{{other}}/widget"></iframe>`;

/** A person who is signed in to a site, with the extension paired and an agent connected. */
async function signedIn() {
  const site = await serve({
    '/sign-in': (_, response) => response.writeHead(302, { 'set-cookie': `${SESSION}; HttpOnly`, location: '/' }).end(),
    '/': ({ headers }, response) =>
      response
        .writeHead(200, { 'content-type': 'text/html' })
        .end(headers.cookie === SESSION ? DASHBOARD.replace('{{other}}', site.other) : 'Sign in'),
    '/report': (_, response) =>
      response.writeHead(200, { 'content-disposition': 'attachment; filename=r.csv' }).end('1'),
    '/widget': '<button id="chat" onclick="fetch(`/chat`)">Chat</button>',
    '*': '<title>Other</title>Thanks',
  });
  const [model, port, person] = await Promise.all([scriptedModel(), freePort(), personsBrowser()]);
  const project = newProject({ ...model.env, PORTHOLE_BRIDGE_PORT: String(port) });
  const [agent, printed] = await Promise.all([project.agent(['--browser', 'mine']), project.porthole('pairing-key')]);
  const key = printed.stdout.trim();
  const panel = await person.sidePanel();
  await person.open(`${site.url}/private`);
  const tab = await person.open(`${site.url}/sign-in`);
  const pair = async () => {
    await person.pair(port, key);
    await expect.poll(person.status).toMatch(/Connected/);
    await tab.bringToFront();
  };
  // The panel's tab is in the background, where a pointer's click waits seconds for a frame.
  const answer = async (question, button) =>
    panel
      .getByRole('region')
      .filter({ hasText: question })
      .getByRole('button', { name: button })
      .dispatchEvent('click');
  const ended = async ({ run_id }) => {
    await expect.poll(async () => (await agent.json('status', { run_id })).status).toMatch(/completed|failed|aborted/);
    return agent.json('status', { run_id });
  };
  return { site, model, port, person, project, agent, panel, tab, pair, answer, ended };
}

test("pairs through its settings, and asks, extracts and acts in the person's signed-in tab", async () => {
  const { site, model, port, person, project, agent, panel, tab, pair, answer, ended } = await signedIn();
  const problem = async () => (await agent.json('connection')).extension.problem;
  expect((await agent.client.listTools()).tools).toHaveLength(6);

  await person.pair(port, '0'.repeat(64));
  await expect.poll(person.status).toMatch(/Wrong pairing key/);
  expect(await problem()).toMatch(/wrong pairing key.*pairing-key/);
  await pair();
  expect(await agent.json('connection')).toMatchObject({ ok: true, extension: { ok: true }, model: { ok: true } });

  model.play(
    calls('get_text'),
    calls('click', { selector: '#retry' }),
    calls('list_tabs'),
    calls('screenshot'),
    'One failed.',
  );
  expect(await agent.json('run', { task: 'What failed?' })).toMatchObject({
    status: 'completed',
    result: 'One failed.',
  });
  const [read, clicked, tabs] = model.results();
  expect(read).toMatch(/120 EUR[^]*Chat/);
  expect(clicked).toMatch(/^BLOCKED_BY_POLICY/);
  expect(JSON.parse(tabs)).toMatchObject([{ title: 'Payments' }]);
  expect(JSON.stringify(model.requests.at(-1))).toContain('data:image/png;base64,');
  await expect.poll(person.lentTabs).toEqual([]);

  model.play(calls('get_text'), '{"amount": 120}');
  const output_schema = { type: 'object', properties: { amount: { type: 'number' } }, required: ['amount'] };
  expect((await agent.json('extract', { task: 'How much?', output_schema })).result).toEqual({ amount: 120 });

  model.play(
    calls('click', { selector: '#retry' }),
    calls('network', { format: 'full' }),
    calls('click', { selector: '#chat' }),
    calls('ask_user', { question: 'Why is it refunded?' }),
    () => calls('fill', { selector: 'input', value: model.results().at(-1) }),
    calls('click', { selector: '#refund' }),
    'Refunded.',
  );
  const run = await agent.json('run', { task: 'Refund payment 7', mode: 'act' });
  expect(run).toMatchObject({ status: 'needs_user_input', next: expect.stringMatching(/side panel/) });
  const { run_id, clarify_id } = run;
  await expect(agent.call('respond', { run_id, clarify_id, answer: 'once' })).rejects.toThrow(/^BLOCKED_BY_POLICY/);
  expect(site.requests).not.toContain('GET /retry');
  expect(await person.lentTabs()).toEqual([`${site.url}/`]);

  await answer(`click on ${site.url}`, 'Allow once');
  await answer(`click on ${site.other}`, 'Deny');
  await panel.getByLabel('Your answer').fill('Paid twice');
  await panel.getByRole('button', { name: 'Send' }).dispatchEvent('click');
  await answer('type on', 'Always allow');
  await answer('submit a form', 'Allow once');
  expect(await ended(run)).toMatchObject({ status: 'completed', result: 'Refunded.' });
  expect(site.requests.filter((line) => /retry|chat|refund/.test(line))).toEqual(['GET /retry', 'POST /refund']);
  expect(model.results()[1]).toContain('/retry');
  expect(JSON.stringify(model.requests.map(({ messages }) => messages))).not.toMatch(
    /-of-the-person|authorization:|cookie:/i,
  );
  expect(tab.url()).toBe(`${site.url}/refund`);
  expect((await project.porthole('grants')).stdout).toMatch(/^type +http.* in your own browser\n$/);

  // A relayed agent has the grants of no other workspace, and its own limits hold in its runs.
  const lent = { lendModel: true, model: 'scripted', modelUrl: model.url, allowRemoteEvaluate: false };
  writeFileSync(join(project.home, 'settings.json'), JSON.stringify(lent));
  const remote = newRemote();
  await startRelay(project, '--lend', 'mine', '--exec', `${portholeOn(remote)} relay --stdio`);
  const far = await remote.agent(['--browser', 'desktop', '--tools', 'tasks']);
  model.play(calls('get_text'), calls('evaluate', { expression: '1' }), calls('press_key', { key: 'a' }));
  const relayed = await far.json('run', { task: 'From afar', mode: 'act' });
  expect(model.results()).toEqual(['Thanks', expect.stringMatching(/^BROWSER_REMOTE_EVALUATE_BLOCKED/)]);
  expect(relayed.question).toMatch(/type on/);
  await expect(far.call('status', { run_id })).rejects.toThrow(/^RUN_NOT_FOUND/);

  await project.porthole('pairing-key', '--rotate');
  await expect.poll(person.status).toMatch(/Wrong pairing key/);
  await expect(agent.call('run', { task: 'Read' })).rejects.toThrow(/^EXTENSION_UNAVAILABLE.*wrong pairing key/);
});

test('lends the tabs that a run opens, holds its downloads, stops when told, and never takes the browser along', async () => {
  const { site, model, person, project, agent, panel, tab, pair, answer, ended } = await signedIn();
  await pair();

  const lastTab = () => ({ id: JSON.parse(model.results().at(-1)).at(-1).id });
  model.play(
    calls('click', { selector: '#report' }),
    calls('downloads'),
    calls('click', { selector: '#report' }),
    calls('click', { selector: '#help' }),
    calls('list_tabs'),
    () => calls('activate_tab', lastTab()),
    calls('get_text'),
    calls('new_tab', { url: `${site.url}/opened` }),
    calls('press_key', { key: 'Control+V' }),
  );
  const run = await agent.json('run', { task: 'Look around', mode: 'act' });
  await answer('click on', 'Allow once');
  await answer('download files', 'Allow once');
  await answer('open pages', 'Allow once');
  await expect.poll(() => model.requests.length).toBe(10);
  expect(model.results()).toMatchObject({
    1: expect.stringMatching(/r\.csv.*stopped/),
    6: 'Thanks',
    8: expect.stringMatching(/^BLOCKED_BY_POLICY.*clipboard/),
  });
  await expect.poll(() => readdirSync(person.downloads)).toEqual(['r.csv']);
  expect((await person.lentTabs()).sort()).toEqual(['/', '/help', '/opened'].map((path) => site.url + path));

  await tab.bringToFront();
  const other = await project.agent(['--browser', 'mine', '--workspace', 'other', '--tools', 'all']);
  await expect(other.call('run', { task: 'Me too' })).rejects.toThrow(/^TAB_BUSY/);
  expect(await other.json('status')).toEqual([]);
  await panel.getByRole('button', { name: 'Stop' }).dispatchEvent('click');
  expect((await ended(run)).status).toBe('aborted');

  await expect(other.call('get_text')).rejects.toThrow(/^BLOCKED_BY_POLICY.*ownBrowserTools/);
  await project.porthole('config', 'set', 'ownBrowserTools', 'true');
  expect(await other.call('get_text')).toContain('120 EUR');
  const denied = expect(other.call('evaluate', { expression: 'document.cookie' })).rejects.toThrow(
    /^PERMISSION_DENIED/,
  );
  await answer('run scripts', 'Deny');
  await denied;
  await project.porthole('config', 'set', 'denyHosts', 'localhost:9');
  await expect(other.goto('http://127.0.0.1:9/')).rejects.toThrow(/^BLOCKED_BY_POLICY.*denyHosts has "localhost:9"/);
  await expect(other.goto('http://elsewhere.invalid/')).rejects.toThrow(/^BLOCKED_BY_POLICY.*is loopback/);
  const [{ id }] = await other.json('list_tabs');
  await expect(other.call('close_tab', { id })).rejects.toThrow(/the person's/);

  model.play();
  const leaving = await person.open(`${site.url}/leaving`);
  const left = await agent.json('run', { task: 'Think', wait: false });
  await leaving.goto(pathToFileURL(person.downloads).href);
  expect((await ended(left)).error).toMatch(/^TAB_NOT_FOUND.*took it back/);

  await tab.bringToFront();
  const cutOff = await agent.json('run', { task: 'Think', wait: false });
  await person.settings.getByRole('switch').click();
  expect(await ended(cutOff)).toMatchObject({
    status: 'failed',
    error: expect.stringMatching(/^EXTENSION_UNAVAILABLE/),
  });
  await expect.poll(person.lentTabs).toEqual([]);
  await project.porthole('stop');
  expect(await tab.title()).toBe('Payments');
});
