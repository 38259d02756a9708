import { once } from 'node:events';
import { get } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { connectHost } from '../../../../shim/library/index.ts';
import { newWorkspace } from '../../../support/person.ts';
import { sharedSetUp } from '../../../support/clean-up.ts';
import { serve } from '../../../support/site.ts';

const ORIGIN = 'http://app.test';
const ROOM = { width: 400, height: 300, density: 1 };
const ANIMATED = `<p id="count">0</p><script>(function tick() { count.textContent++; requestAnimationFrame(tick) })()</script>`;

/** The status with which a WebSocket is accepted or refused. */
const statusOf = (url: string, options = {}) =>
  new Promise((resolve, reject) => {
    const socket = new WebSocket(url, options).on('error', reject);
    socket.on('open', () => (resolve(101), socket.close()));
    socket.on('unexpected-response', (_, response) => resolve(response.resume().statusCode));
  });

/** A viewer without a screen, which paints only when it is told to. */
async function viewerOf(workspace) {
  const url = await workspace.panelUrl({ origin: ORIGIN });
  const socket = new WebSocket(url, { origin: ORIGIN });
  onTestFinished(() => socket.terminate());
  const heard = { pictures: 0, key: '', devToolsOrigin: '', state: undefined, notices: [] };
  socket.on('message', (data, isPicture) => {
    if (isPicture) return void (heard.pictures += 1);
    const { type, key, devToolsOrigin, state, text } = JSON.parse(data.toString());
    if (type === 'welcome') Object.assign(heard, { key, devToolsOrigin });
    if (type === 'state') heard.state = state;
    if (type === 'notice') heard.notices.push(text);
  });
  await once(socket, 'open');
  const say = (message: object) => socket.send(JSON.stringify(message));
  say({ type: 'view', visible: true, room: ROOM });
  return { socket, heard, say, host: new URL(url).host };
}

describe('the gateway', () => {
  let workspace, agent, url;
  sharedSetUp(async () => {
    ({ workspace, agent } = await newWorkspace());
    url = await workspace.panelUrl({ origin: ORIGIN });
  });

  test('listens on loopback', () => {
    expect(new URL(url).hostname).toBe('127.0.0.1');
  });

  test('accepts a panel with its token and its origin', async () => {
    expect(await statusOf(url, { origin: ORIGIN })).toBe(101);
  });

  test('refuses a wrong token', async () => {
    expect(await statusOf(`${url}x`, { origin: ORIGIN })).toBe(401);
  });

  test("refuses a panel's token for the app", async () => {
    expect(await statusOf(url.replace('/panel/', '/app/'), { origin: ORIGIN })).toBe(401);
  });

  test.each(['http://other.test', undefined])('refuses the origin %s', async (origin) => {
    expect(await statusOf(url, { origin })).toBe(403);
  });

  test('refuses another Host header, as in DNS rebinding', async () => {
    expect(await statusOf(url, { origin: ORIGIN, headers: { host: `rebound.test:${new URL(url).port}` } })).toBe(403);
  });

  test("refuses a download without a viewer's key", async () => {
    const [download] = await once(get(`http://${new URL(url).host}/viewer/guess/download/1`), 'response');
    expect(download.resume().statusCode).toBe(401);
  });

  test("cannot be reached from the agent's browser", async () => {
    await expect(agent.goto(await workspace.appUrl())).rejects.toThrow("that port is Porthole's own");
  });

  test("gives an embedded panel's DevTools an origin that can use no token, and that no page reaches", async () => {
    const { heard } = await viewerOf(workspace);
    await expect.poll(() => heard.devToolsOrigin).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
    expect(await statusOf(url, { origin: heard.devToolsOrigin })).toBe(403);
    await expect(agent.goto(heard.devToolsOrigin)).rejects.toThrow("that port is Porthole's own");
  });

  test('disconnects a viewer that sends an invalid message', async () => {
    const { socket } = await viewerOf(workspace);
    socket.send('{"type":"nonsense"}');
    expect((await once(socket, 'close'))[0]).toBe(1008);
  });
});

test('a viewer that does not paint gets two frames and blocks nothing, and a hidden one lets the browser suspend', async () => {
  const [{ workspace, agent }, site] = await Promise.all([
    newWorkspace({ timings: { suspendMs: 100 } }),
    serve({ '/': ANIMATED }),
  ]);
  await agent.goto(site.url);
  const { heard, say } = await viewerOf(workspace);
  const untilManyFrames = async () => {
    const from = await agent.evaluate('Number(count.textContent)');
    await expect.poll(() => agent.evaluate('Number(count.textContent)')).toBeGreaterThan(from + 20);
  };
  await expect.poll(() => heard.pictures).toBe(2);
  await untilManyFrames();
  expect(heard.pictures).toBe(2);
  say({ type: 'painted' });
  await expect.poll(() => heard.pictures).toBe(3);

  say({ type: 'view', visible: false, room: ROOM });
  await expect.poll(agent.state).toBe('suspended');
  say({ type: 'painted' });
  await untilManyFrames();
  expect(heard.pictures).toBe(3);
});

test('a panel and its DevTools reach only their own tab, and no files', async () => {
  const [{ project, workspace, agent }, site] = await Promise.all([newWorkspace(), serve({ '*': 'Page' })]);
  const neighbour = await project.agent(['--workspace=blog']);
  await Promise.all([agent.goto(site.url), neighbour.goto(`${site.url}/blog`)]);
  const [{ id: theirs }] = await neighbour.json('list_tabs');
  const { heard, say, host } = await viewerOf(workspace);
  await expect.poll(() => heard.pictures).toBeGreaterThan(0);
  expect(heard.state.tabs.map(({ url }) => url)).toEqual([`${site.url}/`]);
  say({ type: 'navigate', tab: theirs, address: site.url });
  await expect.poll(() => heard.notices).toEqual(['That tab has closed.']);

  const bridgeTo = (tab: string) =>
    new WebSocket(`ws://${host}/viewer/${heard.key}/inspect/${tab}`, { origin: `http://${host}` });
  await once(bridgeTo(theirs), 'close');
  const bridge = bridgeTo(heard.state.shown);
  await once(bridge, 'open');
  const ask = async (method: string, params = {}, sessionId = undefined) => {
    bridge.send(JSON.stringify({ id: 1, method, params, sessionId }));
    const { result, error } = JSON.parse(String((await once(bridge, 'message'))[0]));
    return error?.message ?? result;
  };
  expect(await ask('Runtime.evaluate', { expression: '6 * 7' })).toMatchObject({ result: { value: 42 } });
  for (const method of ['Target.getTargets', 'Browser.getVersion', 'DOM.setFileInputFiles', 'Page.setDownloadBehavior'])
    expect(await ask(method)).toContain('Porthole refuses');
  expect(await ask('Page.navigate', { url: `file://${project.folder}` })).toContain('Porthole refuses');
  for (const named of [{ origin: site.other }, { origin: site.url, storageKey: `${site.other}/` }, {}])
    expect(await ask('Storage.clearDataForOrigin', { ...named, storageTypes: 'all' })).toContain('Porthole refuses');
  expect(await ask('Runtime.evaluate', { expression: '1' }, 'another')).toContain('not one of this tab');
  say({ type: 'panel', open: false });
  await once(bridge, 'close');
});

test('connectHost has the same API and events as an embedded host, and closing it stops nothing', async () => {
  const { project, host, agent } = await newWorkspace();
  const connection = await connectHost({ home: project.home, env: project.env });
  const [embedded, connected] = [[], []];
  host.subscribe((event) => embedded.push(event));
  connection.subscribe((event) => connected.push(event));
  await agent.goto('about:blank');
  for (const events of [embedded, connected]) {
    const call = expect.objectContaining({ workspace: 'shop', session: 'checkout', tool: 'navigate' });
    await expect.poll(() => events).toContainEqual({ type: 'call', call });
  }

  const workspace = connection.workspace('shop');
  await workspace.session('checkout').closePanel();
  await agent.call('reload');
  await workspace.session('checkout').sleep();
  const checkout = {
    name: 'checkout',
    agent: 'test',
    waitingFor: null,
    recording: null,
    connected: true,
    asleep: true,
    panelOpen: false,
    acting: true,
  };
  expect(await workspace.state()).toEqual({
    name: 'shop',
    browser: 'running',
    hasControl: false,
    tabs: 1,
    focused: 'checkout',
    waitingFor: null,
    sessions: [checkout],
  });
  expect(await connection.workspaces()).toEqual(await host.workspaces());
  await expect(workspace.panelUrl({ origin: 'http://app.test/page' })).rejects.toThrow('without a path');
  await expect(workspace.session('').focus()).rejects.toThrow('Give the session a name');

  await connection.close();
  await expect(workspace.state()).rejects.toThrow('Call connectHost again');
  expect(await agent.state()).toBe('running');
});
