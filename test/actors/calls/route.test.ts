import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test } from 'vitest';
import { sharedSetUp } from '../../support/clean-up.ts';
import { reply, script } from '../../support/page.ts';
import { hostWithPerson } from '../../support/shared-host.ts';
import { serve } from '../../support/site.ts';

const SHOW = `fetch('/api').then((reply) => reply.text(), () => 'Offline')`;
const SHOP = `<p id="out">Loading</p><script>${SHOW}.then((text) => (out.textContent = text))</script>`;
const echo = (request, response) => response.end(request.headers['x-key'] ?? 'none');

let project, personIn, agent;
sharedSetUp(async () => {
  ({ project, personIn } = await hostWithPerson());
  agent = await project.agent(['--session=tester']);
});
afterEach(() => agent.call('route', { action: 'clear' }));

const route = (args) => agent.call('route', args);
const shows = (text, more = {}) => agent.call('wait_for', { text, ...more });
const fetched = (url, init = {}) =>
  agent.evaluate(`fetch('${url}', ${JSON.stringify(init)}).then((reply) => reply.text(), () => 'Offline')`);

async function open(pages = {}) {
  const site = await serve({ '/': 'Home', '/api': reply(200, 'Real'), ...pages });
  await agent.goto(site.url);
  return site;
}

describe('a rule', () => {
  test('precedes the browser, is marked wherever its request is told, and can be removed', async () => {
    await route({ url: '**/api', status: 503, body: 'Down' });
    expect(await agent.state()).toBe('absent');
    const site = await open({ '/': `${SHOP}<button onclick="fetch('/api')">Again</button>` });
    await shows('Down');
    expect(await agent.call('click', { selector: 'button' })).toContain('GET /api 503 mocked "Down"');
    expect(await agent.call('network')).toMatch(/\/ 200(?! mocked)[^]*\/api 503 mocked/);
    expect(await route({ action: 'list' })).toContain('"**/api" answers 503 (matched 2 requests)');
    expect(site.requests).not.toContain('GET /api');
    await route({ action: 'remove', url: '**/api' });
    expect(await fetched('/api')).toBe('Real');
  });

  test('that is the latest wins, for its method and its number of times', async () => {
    await open();
    await route({ url: '/api', body: 'Old' });
    await route({ url: '/api', abort: true, times: 1 });
    await route({ url: '/api', method: 'post', body: 'Posted' });
    const answers = [await fetched('/api'), await fetched('/api'), await fetched('/api', { method: 'POST' })];
    expect(answers).toEqual(['Offline', 'Old', 'Posted']);
    expect(await agent.call('network')).toMatch(/\/api failed: aborted by browser_route mocked/);
  });

  test('delays a request until it is removed', async () => {
    await route({ url: '/api', delay: 100_000 });
    const site = await open({ '/': SHOP });
    await expect.poll(() => agent.call('network')).toContain('/api pending mocked');
    expect(site.requests).not.toContain('GET /api');
    await route({ action: 'clear' });
    await shows('Real');
  });

  test.each([
    [{ body: { stock: 'née' } }, 'application/json', '{"stock":"née"}'],
    [{ body: '<h1>Née</h1>' }, 'text/html; charset=utf-8', '<h1>Née</h1>'],
    [{ path: 'stock.csv' }, 'text/csv; charset=utf-8', 'a,b'],
    [{ status: 499, body: '1', headers: { 'Content-Type': 'text/x-own' } }, 'text/x-own', '1'],
  ])('with %j answers as %s', async (args, type, body) => {
    writeFileSync(join(project.folder, 'stock.csv'), 'a,b');
    await open();
    await route({ url: '/api', ...args });
    const read = `fetch('/api').then(async (reply) => [reply.headers.get('content-type'), await reply.text()])`;
    expect(await agent.evaluate(read)).toEqual([type, body]);
  });

  test('answers another origin, preflight and credentials included', async () => {
    const site = await open();
    await route({ url: '/api', method: 'PUT', body: 'Saved', times: 1 });
    const init = { method: 'PUT', credentials: 'include', headers: { 'x-key': '1' } };
    expect(await fetched(`${site.other}/api`, init)).toBe('Saved');
    expect(site.requests.join()).not.toContain('/api');
    expect(await fetched(`${site.other}/api`, init)).toBe('Offline');
  });

  test('is neither hidden by a cache nor kept in one', async () => {
    const forever = { 'cache-control': 'max-age=3600' };
    const site = await open({
      '/': '<script src="/app.js"></script>',
      '/app.js': reply(200, 'document.title = "Real"', forever),
    });
    const title = async () => (await agent.goto(site.url), agent.evaluate('document.title'));
    await route({ url: '/app.js', body: 'document.title = "Mock"', headers: forever });
    expect(await title()).toBe('Mock');
    await route({ action: 'clear' });
    expect(await title()).toBe('Real');
  });

  test('ends its request even if the page does not read the answer, and no cache keeps that', async () => {
    await route({ url: '/api', body: 'Mock', headers: { 'cache-control': 'max-age=3600' } });
    await open({ '/': `<script>fetch('/api')</script>` });
    await agent.call('wait_for', { networkIdle: true });
    await route({ action: 'clear' });
    expect(await fetched('/api')).toBe('Real');
  });

  test('adds a header within its pattern only, through redirects too', async () => {
    await open({
      '/api/echo': echo,
      '/echo': echo,
      '/api/in': reply(302, '', { location: '/api/echo' }),
      '/api/out': reply(302, '', { location: '/echo?from=/api/' }),
    });
    await route({ url: '/api/', requestHeaders: { 'X-Key': 'k1' } });
    expect([await fetched('/api/in'), await fetched('/api/out')]).toEqual(['k1', 'none']);
  });

  test('leaves no response to an added header in the cache', async () => {
    await open({ '/api': (request, response) => echo(request, response.setHeader('cache-control', 'max-age=3600')) });
    await route({ url: '/api', requestHeaders: { 'x-key': 'k1' } });
    expect(await fetched('/api')).toBe('k1');
    await route({ action: 'clear' });
    expect(await fetched('/api')).toBe('none');
  });

  test('cannot lead a page past the network policy', async () => {
    const site = await open();
    await route({ url: '/away', status: 302, headers: { location: 'http://shop.invalid/' } });
    await expect(agent.goto(`${site.url}/away`)).rejects.toThrow(/PORTHOLE_NETWORK is loopback/);
  });

  test.each([
    [{ url: '**/{a', status: 500 }, 'unmatched'],
    [{ status: 500 }, 'needs a url'],
    [{ url: '/api' }, 'would do nothing'],
    [{ url: '/api', status: 500, abort: true }, 'one of the three'],
    [{ url: '/api', headers: { a: 'b' } }, 'requestHeaders'],
    [{ url: '/api', body: 'a', path: 'stock.csv' }, 'one body'],
    [{ url: '/api', path: 'missing.json' }, 'no such file'],
    [{ url: '/api', path: '.env' }, 'dot-file'],
    [{ url: '/api', requestHeaders: { Origin: 'http://localhost' } }, 'Only the browser sets'],
    [{ url: '/api', requestHeaders: { a: 'b\r\nc: d' } }, 'not valid'],
    [{ url: '/api', status: 302, headers: { location: 'chat://join' } }, 'only to an http'],
    [{ action: 'remove', url: '/api' }, 'No rule has'],
  ])('of %j is refused, and changes nothing', async (args, said) => {
    await expect(route(args)).rejects.toThrow(said);
    expect(await route({ action: 'list' })).toBe('No rules.');
  });
});

describe("a session's rules", () => {
  const PAGES = {
    '/shop': SHOP,
    '/worker.js': script(`${SHOW}.then(postMessage)`),
    '/shared.js': script(`onconnect = ({ ports }) => ${SHOW}.then((text) => ports[0].postMessage(text))`),
    '/service.js': script(
      `onactivate = () => clients.claim(); onfetch = (event) => event.respondWith(fetch(event.request))`,
    ),
  };
  const showing = (start) =>
    `<p id="out"></p><script>const show = ({ data }) => (out.textContent = data); ${start}</script>`;
  const SERVICE = showing(`const { serviceWorker } = navigator;
    const ask = () => ${SHOW}.then((data) => show({ data }));
    if (serviceWorker.controller) ask();
    serviceWorker.oncontrollerchange = ask;
    serviceWorker.register('/service.js')`);

  test.each([
    ['a cross-site frame', '<iframe src="{{other}}/shop"></iframe>'],
    ['a worker', showing(`new Worker('/worker.js').onmessage = show`)],
    ['a shared worker', showing(`new SharedWorker('/shared.js').port.onmessage = show`)],
    ['a service worker', SERVICE],
  ])('cover %s from its first request', async (_, page) => {
    await route({ url: '/api', body: 'Mock' });
    await open({ ...PAGES, '/': page });
    await shows('Mock');
    expect(await agent.call('network')).toContain('/api 200 mocked');
  });

  test.each([
    ['a pop-up', `<a href="/popup" target="_blank">Open</a>`, {}],
    ['a tab that a middle click opens', `<a href="/popup">Open</a>`, { button: 'middle' }],
  ])('cover %s from its first request', async (_, page, how) => {
    await route({ url: '/api', body: 'Mock' });
    await route({ url: '/popup', body: SHOP });
    await open({ '/': page });
    const [, tab] = /New tab (\w+)/.exec(await agent.call('click', { selector: 'a', ...how }));
    await shows('Mock', { tab });
    expect(await agent.call('network', { tab })).toContain('/api 200 mocked');
    await agent.call('close_tab', { id: tab });
  });

  test("leave another session's tab alone, and a service worker that it shares", async () => {
    const other = await project.agent(['--session=other']);
    await route({ url: '/api', body: 'Mock' });
    const site = await open({ ...PAGES, '/service': SERVICE });
    await other.goto(`${site.url}/shop`);
    await other.call('wait_for', { text: 'Real' });
    const said = (await agent.goto(`${site.url}/service`)) + (await shows('Real'));
    expect(said).toMatch(/Not mocked: GET \/api went to the server. Its worker also serves/);
    await other.call('window', { action: 'close' });
  });
});

describe('while the person enters a secret', () => {
  const SIGN_IN = `<input id="word" type="password" autofocus>${SHOP}`;
  afterEach(() => agent.goto('about:blank'));

  test('a mocked page is first loaded afresh, without its mocks', async () => {
    await route({ url: '/api', body: 'Mock' });
    await open({ '/': SIGN_IN });
    await shows('Mock');
    const person = await personIn(agent);
    person.click(30, 18);
    person.type('tide');
    await expect.poll(() => person.live.state.question).toMatchObject({ kind: 'tampered', cause: 'mock' });
    expect(await person.sees('word.value')).toBe('');
    await person.answer(true);
    await expect.poll(() => person.sees('window.out?.textContent')).toBe('Real');
    person.click(30, 18);
    person.type('tide');
    await expect.poll(() => person.sees('word.value')).toBe('tide');
    expect(person.live.state.routes).toEqual({ rules: ['"/api" answers 200'], isPaused: true });
  });

  test('a page that is itself a mock takes none', async () => {
    await route({ url: '/sign-in', body: SIGN_IN });
    expect(await agent.goto(`${(await open()).url}/sign-in`)).toContain('Status: 200 mocked');
    const person = await personIn(agent);
    person.click(30, 18);
    person.type('tide');
    await expect.poll(() => person.live.state.question).toMatchObject({ kind: 'tampered', cause: 'mock' });
  });

  test('no rule applies or can be added until the page is reloaded, and the agent is told', async () => {
    await route({ url: '/session', body: 'Mock' });
    await open({ '/': SIGN_IN, '/session': reply(200, 'Welcome') });
    const person = await personIn(agent);
    person.click(30, 18);
    person.type('tide-table');
    await person.done();
    await person.sees(`fetch('/session').then((reply) => reply.text()).then((text) => (out.textContent = text))`);
    expect(await shows('Welcome')).toContain('Not mocked: GET /session went to the server.');
    await expect(route({ url: '/api', body: 'Mock' })).rejects.toThrow(/^BLOCKED_BY_POLICY: The person entered/);
    await agent.call('reload');
    expect(await fetched('/session')).toBe('Mock');
  });
});

test('rules outlast a browser that is destroyed while idle', async () => {
  const idle = await (await hostWithPerson({ suspendMs: 1, destroyMs: 300 })).project.agent();
  const site = await serve({});
  await idle.call('route', { url: site.url, body: 'Mock' });
  await idle.goto(site.url);
  await expect.poll(idle.state).toBe('absent');
  expect(await idle.goto(site.url)).toContain('Status: 200 mocked');
});

test('closing the browser removes the rules, and says so', async () => {
  await route({ url: '/api', abort: true });
  expect(await agent.json('window', { action: 'close' })).toMatchObject({ routesRemoved: 1 });
});
