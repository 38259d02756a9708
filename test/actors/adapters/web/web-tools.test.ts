import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { download, MAX_BODY_BYTES } from '../../../../actors/adapters/web/download.ts';
import { textOf } from '../../../../protocol/result.ts';
import { localDialer } from '../../../../protocol/transport/dialer.ts';
import { freePort } from '../../../support/ports.ts';
import { newProject } from '../../../support/host.ts';
import { serve } from '../../../support/site.ts';

const sends = (headers, body) => (_, response) => response.writeHead(200, headers).end(body);
const redirect = ({ url }, response) =>
  response.writeHead(302, { 'set-cookie': 'a=1', location: new URL(url, 'http://site').searchParams.get('to') }).end();

const PROSE =
  'Tides rise and fall twice a day, because the moon pulls at the sea, and the earth turns under it. '.repeat(6);
const ARTICLE = `<title>Tides</title><nav><a href="/">Menu entry</a></nav><script>track()</script>
  <article><h2>Why</h2><p>${PROSE}<a href="/moon">The moon</a></p><p>${PROSE}</p>
  <table><thead><tr><th>Port<th>Height</thead><tr><td>Brest<td>7 m</table></article>`;

test('fetch_url and research_url read pages without a browser', async () => {
  const site = await serve({
    '/article': ARTICLE,
    '/app': '<div id="root"></div><script src="/app.js"></script>',
    '/data': sends({ 'content-type': 'application/json' }, '{"id":12345678901234567890,"tags":["a, b"],"none":{ }}'),
    '/old': sends({ 'content-type': 'text/plain; charset=iso-8859-1' }, Buffer.from('café', 'latin1')),
    '/picture': sends({ 'content-type': 'image/png' }, 'PNG'),
    '/long': sends({ 'content-type': 'text/plain' }, `${'x'.repeat(50_000)}end`),
    '/cookie': ({ headers }, response) => response.end(`cookie: ${headers.cookie}`),
    '/go': redirect,
  });
  const bridgePort = await freePort();
  const project = newProject({ PORTHOLE_BRIDGE_PORT: String(bridgePort) });
  const { client } = await project.agent(['--tools', 'web']);
  const use = (name) => async (path, more) =>
    textOf(await client.callTool({ name, arguments: { url: site.url + path, ...more } }));
  const [fetchUrl, research] = [use('fetch_url'), use('research_url')];
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['fetch_url', 'research_url']);

  const [page, article, app] = await Promise.all([fetchUrl('/article'), research('/article'), research('/app')]);
  expect(page).toMatch(/^Menu entry\nWhy\nTides[^]*Brest\t7 m\nURL: .*\nStatus: 200\nTitle: "Tides"$/);
  expect(article).toMatch(/^## Why\n[^]*\[The moon\]\(http:.*\/moon\)[^]*\| Brest \| 7 m \|/);
  expect(article).not.toMatch(/Menu entry|track|real browser/);
  expect(app).toMatch(/needs a real browser, as its scripts/);

  expect(await fetchUrl('/data')).toContain(
    '{\n  "id": 12345678901234567890,\n  "tags": [\n    "a, b"\n  ],\n  "none": {}\n}',
  );
  expect(await fetchUrl('/old')).toMatch(/^café/);
  expect(await fetchUrl('/missing')).toMatch(/Status: 404/);
  expect(await fetchUrl('/picture')).toMatch(/^INVALID_ARGUMENT.*not text/);
  expect(await fetchUrl('/long', { offset: 49_999 })).toMatch(/^xend/);
  expect(await fetchUrl('/go?to=/cookie')).toMatch(/^cookie: undefined/);
  expect(await fetchUrl(`/go?to=http://127.0.0.1:${bridgePort}/`)).toMatch(/^BLOCKED_BY_POLICY.*Porthole's own/);
  expect(await fetchUrl('/go?to=file:///notes.txt')).toMatch(/^BLOCKED_BY_POLICY.*only http/);
  expect((await project.status()).workspaces).toMatchObject([{ state: 'absent' }]);
});

/** Every name and address leads to the one server, so only the policy keeps a request from it. */
async function internet(pages) {
  const site = await serve(pages);
  const dialer = {
    resolve: async (name) => [name === 'rebound.example' ? '10.0.0.5' : '93.184.216.34'],
    dial: (_addresses, _port, signal) => localDialer.dial(['127.0.0.1'], site.port, signal),
  };
  const lists = () => ({ allowHosts: [], denyHosts: ['denied.example'] });
  const route = { network: 'open', dialer, lists, isOwnPort: () => false };
  const get = (path, signal = new AbortController().signal) =>
    download(new URL(path, 'http://news.example'), route, signal);
  return { site, get };
}

test.each(['localhost:3000', '10.0.0.5', 'rebound.example', 'denied.example'])(
  'a public page cannot redirect to %s',
  async (host) => {
    const { site, get } = await internet({ '/go': redirect, '*': 'Secret' });
    await expect(get(`/go?to=http://${host}/secret`)).rejects.toMatchObject({ code: 'BLOCKED_BY_POLICY' });
    expect(site.requests).toHaveLength(1);
  },
);

test('stops at 5 MB of what is unpacked, at a loop of redirects, and when told', async () => {
  const late = new AbortController();
  const { get } = await internet({
    '/bomb': sends({ 'content-encoding': 'gzip' }, gzipSync(Buffer.alloc(20e6, 'x'))),
    '/loop': (_, response) => response.writeHead(302, { location: '/loop' }).end(),
    '/drip': (_, response) => response.write('x', () => late.abort(new Error('Too late'))),
  });
  const { body, isTruncated } = await get('/bomb');
  expect([body.length, isTruncated]).toEqual([MAX_BODY_BYTES, true]);
  await expect(get('/loop')).rejects.toThrow(/redirects too often/);
  await expect(get('/drip', late.signal)).rejects.toThrow('Too late');
});
