// @module-tag linux
// The window that opens itself. A script stands in for Chromium, and test/desktop has the real one.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { afterEach, expect, onTestFinished, test } from 'vitest';
import { connectHost } from '../../../shim/library/index.ts';
import { cleanUpLater, sharedSetUp } from '../../support/clean-up.ts';
import { startCluster } from '../../support/cluster.ts';
import { putProgram } from '../../support/files.ts';
import { newGuest, remoteAgent } from '../../support/guest.ts';
import { newProject } from '../../support/host.ts';
import { abortRuns, calls, scriptedModel } from '../../support/model.ts';
import { controlsOf, newPerson, newWorkspace } from '../../support/person.ts';
import { commandOf, descendantsOf } from '../../support/processes.ts';
import { newRemote, portholeOn, startRelay } from '../../support/relay.ts';
import { serve } from '../../support/site.ts';

const NOBODY = /Nobody has the panel open/;

const shared = sharedSetUp(async () => {
  const [site, model] = await Promise.all([serve({ '/': '<button>Pay</button>' }), scriptedModel()]);
  // A short pick also shortens the wait for a viewer that is not coming.
  const project = newProject({ ...model.env, PORTHOLE_PICK_MS: '200' });
  const host = await connectHost({ home: project.home, env: project.env });
  cleanUpLater(() => host.close());
  const log = join(project.folder, 'windows');
  const chromium = putProgram(join(project.folder, 'chromium'), `echo "$PPID $1" >> '${log}'`);
  const desktop = { DISPLAY: ':99', PORTHOLE_CHROMIUM: chromium, PORTHOLE_OPEN_WINDOW: '' };
  return { site, model, project, host, log, desktop };
});

afterEach(() => rmSync(shared.log, { force: true }));

const windows = () => (existsSync(shared.log) ? readFileSync(shared.log, 'utf8').trim().split('\n') : []);

/** An agent on the desktop, in a session of its own. */
async function desktopAgent(variables = {}, flags = [], elicit = undefined) {
  const agent = await shared.project.agent(['--tools=all', ...flags], { ...shared.desktop, ...variables }, elicit);
  onTestFinished(() => agent.client.close());
  await agent.goto(shared.site.url);
  return agent;
}

/** Loads the address that the window was started with. */
async function atWindow() {
  const [person] = await Promise.all([newPerson(), expect.poll(windows).toHaveLength(1)]);
  await person.goto(windows()[0].split('--app=')[1]);
  return controlsOf(person);
}

const handoff = (agent) => agent.json('window', { action: 'handoff', prompt: 'Sign in, please' });
const pick = (agent) => agent.call('pick_element').catch(({ message }) => message);
/** Polls, as the host may not yet have seen the last window close. */
const isRefused = (agent) => expect.poll(() => pick(agent)).toMatch(NOBODY);

async function opensNone(agent) {
  await agent.goto(shared.site.url);
  await isRefused(agent);
  expect(windows()).toEqual([]);
}

/** Resolves once the host has seen the app close. */
async function close(person, agent) {
  await person.close();
  await expect.poll(async () => (await agent.json('window', { action: 'status' })).panel).not.toBe('shown');
}

test('a handoff opens the window on its session, once, and not again after the person has closed it', async () => {
  const agent = await desktopAgent();
  await desktopAgent();
  expect(windows()).toEqual([]);
  const asked = handoff(agent);
  const { person, sees, button } = await atWindow();
  await sees('Sign in, please');
  await button('Hand back').click();
  expect(await asked).toMatchObject({ handoff: 'handed back', panel: 'shown' });
  await close(person, agent);
  await isRefused(agent);
  expect(windows()).toHaveLength(1);
});

test("two agents that ask at once get one window, which is no descendant of either's server", async () => {
  const slow = putProgram(join(shared.project.folder, 'slow'), `echo "$$ $1" >> '${shared.log}'; exec sleep 30`);
  const agents = await Promise.all([1, 2].map(() => desktopAgent({ PORTHOLE_CHROMIUM: slow })));
  const picks = agents.map(pick);
  await atWindow();
  const pid = parseInt(windows()[0]);
  onTestFinished(() => void process.kill(pid));
  expect(commandOf(pid)).toBe('sleep 30');
  expect(agents.flatMap((agent) => descendantsOf(agent.pid))).not.toContain(pid);
  for (const picked of picks) expect(await picked).not.toMatch(NOBODY);
  expect(windows()).toHaveLength(1);
});

test('a permission opens the window, where the person answers it', async () => {
  const agent = await desktopAgent();
  shared.model.play(calls('click', { selector: 'button' }), 'Paid.');
  const { run_id } = await agent.json('run', { task: 'Pay', mode: 'act' });
  await (await atWindow()).button('Allow once').click();
  await expect.poll(() => agent.json('status', { run_id })).toMatchObject({ result: 'Paid.' });
});

test('a permission that the client puts to the person opens none', async () => {
  const agent = await desktopAgent({}, [], () => ({ action: 'accept', content: { answer: 'once' } }));
  shared.model.play(calls('click', { selector: 'button' }), 'Paid.');
  expect(await agent.json('run', { task: 'Pay', mode: 'act' })).toMatchObject({ result: 'Paid.' });
  await abortRuns(agent);
  expect(windows()).toEqual([]);
});

test('with openWindow at always, the first use opens it', async () => {
  const agent = await desktopAgent({ PORTHOLE_OPEN_WINDOW: 'always' });
  await (await atWindow()).view.waitFor();
  await agent.call('snapshot');
  expect(windows()).toHaveLength(1);
});

test('a session that the person watched in a window of their own, and closed, opens none', async () => {
  const [agent, person] = await Promise.all([desktopAgent({}, ['--session=watched']), newPerson()]);
  await person.goto((await shared.project.porthole('open', '--session=watched', '--print')).stdout.trim());
  await controlsOf(person).view.waitFor();
  await close(person, agent);
  await isRefused(agent);
  expect(windows()).toEqual([]);
});

test.each(['closePanel', 'sleep'])("none opens after the person's %s", async (action) => {
  const agent = await desktopAgent({}, [`--session=${action}`]);
  await shared.host.workspace(shared.project.folder).session(action)[action]();
  await isRefused(agent);
  expect(windows()).toEqual([]);
});

test.each([{ PORTHOLE_OPEN_WINDOW: 'never' }, { DISPLAY: '' }])('none opens with %j', async (variables) => {
  await isRefused(await desktopAgent(variables));
  expect(windows()).toEqual([]);
});

test("a host app's agent opens none, on the person's host or the app's own", async () => {
  const { args, env } = await shared.host.workspace(shared.project.folder).session('chat').mcpConfig();
  await isRefused(await desktopAgent(env, args.slice(2)));
  const { project } = await newWorkspace({ timings: { pickMs: 200 } });
  await isRefused(await project.agent([], shared.desktop));
  expect(windows()).toEqual([]);
});

test('a relayed agent opens none, on either machine', async () => {
  const everywhere = { ...shared.desktop, PORTHOLE_OPEN_WINDOW: 'always' };
  const [desktop, remote] = [newProject({ PORTHOLE_PICK_MS: '200' }), newRemote()];
  // The host starts first, with the real Chromium.
  await (await desktop.agent()).state();
  Object.assign(desktop.env, everywhere);
  await startRelay(desktop, '--exec', `${portholeOn(remote)} relay --stdio`);
  await opensNone(await remote.agent(['--browser=desktop', '--tools=all'], everywhere));
});

test('a guest opens none, even if it asks for one', async () => {
  const guest = await newGuest(shared.project);
  const { call } = remoteAgent(guest.dial, { ...guest.credential, opensWindow: 'always' });
  await call('navigate', { url: shared.site.url });
  expect([await call('pick_element'), windows()]).toEqual([expect.stringMatching(NOBODY), []]);
});

test("a fleet's agent opens none", async () => {
  const cluster = await startCluster(1);
  await cluster.startHost([], { PORTHOLE_PICK_MS: '200' });
  const machine = cluster.machine('agent', { ...shared.desktop, PORTHOLE_OPEN_WINDOW: 'always' });
  await opensNone(await machine.agent(['--workspace=shop', '--tools=all']));
});

test('an HTTP client opens none', async () => {
  const { project, desktop } = shared;
  const { output } = newProject({ ...desktop, PORTHOLE_HOME: project.home }).start('mcp', '--http', '0');
  await expect.poll(() => output.stdout).toContain('/mcp');
  const headers = { authorization: `Bearer ${readFileSync(join(project.home, 'mcp-token'), 'utf8').trim()}` };
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StreamableHTTPClientTransport(new URL(output.stdout.trim()), { requestInit: { headers } }));
  const { content } = await client.callTool({ name: 'browser_pick_element', arguments: {} });
  await client.close();
  expect([content[0].text, windows()]).toEqual([expect.stringMatching(NOBODY), []]);
});
