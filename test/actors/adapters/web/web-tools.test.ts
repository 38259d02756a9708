import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { download, MAX_BODY_BYTES } from '../../../../actors/adapters/web/download.ts';
import { textOf } from '../../../../protocol/result.ts';
import { localDialer } from '../../../../protocol/transport/dialer.ts';
import { freePort } from '../../../support/ports.ts';
import { newProject } from '../../../support/host.ts';
import { sharedSetUp } from '../../../support/clean-up.ts';
import { serve } from '../../../support/site.ts';

const sends = (headers, body) => (_, response) => response.writeHead(200, headers).end(body);
const redirect = ({ url }, response) =>
  response.writeHead(302, { 'set-cookie': 'a=1', location: new URL(url, 'http://site').searchParams.get('to') }).end();

const PROSE =
  'Tides rise and fall twice a day, because the moon pulls at the sea, and the earth turns under it. '.repeat(6);
const ARTICLE = `<title>Tides</title><nav><a href="/">Menu entry</a></nav><script>track()</script>
  <article><h2>Why</h2><p>${PROSE}<a href="/moon">The moon</a></p><p>${PROSE}</p>
  <table><thead><tr><th>Port<th>Height</thead><tr><td>Brest<td>7 m</table></article>`;

const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const latin1 = (text) => Buffer.from(text, 'latin1');
const utf16le = (text) => Buffer.from(text, 'utf16le');
const NIHON_IN_SHIFT_JIS = [0x93, 0xfa, 0x96, 0x7b];
const META_LATIN1 = '<meta charset=iso-8859-1>';

/** Each case's name, Content-Type, body, and the text that it holds. */
const ENCODINGS = [
  ['windows-1252', 'text/html; charset=windows-1252', bytes([0x93, 0x41, 0x94, 0x80]), '“A”€'],
  ['a UTF-8 BOM served as iso-8859-1', 'text/html; charset=iso-8859-1', bytes('\ufeffcafé'), 'café'],
  ['UTF-16BE with a BOM', 'text/html', utf16le('\ufeff<p>café').swap16(), 'café'],
  ['UTF-8 with <meta charset=utf-16>', 'text/html', bytes('<meta charset=utf-16>café'), 'café'],
  [
    "a script's charset before the meta",
    'text/html',
    bytes('<script charset=iso-8859-1></script><meta charset=utf-8>café'),
    'café',
  ],
  ['Shift_JIS declared in a meta', 'text/html', bytes('<meta charset=Shift_JIS>', NIHON_IN_SHIFT_JIS), '日本'],
  ['Shift_JIS in a quoted parameter', 'text/plain; Charset="shift_jis"', bytes(NIHON_IN_SHIFT_JIS), '日本'],
  ['a header that overrides the meta', 'text/html; charset=utf-8', bytes(META_LATIN1, 'café'), 'café'],
  ['an unknown label, then the meta', 'text/html; charset=klingon', latin1(`${META_LATIN1}café`), 'café'],
  ['an unknown label as UTF-8', 'text/plain; charset=klingon', bytes('café'), 'café'],
  ['undeclared HTML as UTF-8', 'text/html', bytes('<p>café'), 'café'],
  ['untyped HTML by its meta', '', latin1(`<!doctype html>${META_LATIN1}café`), 'café'],
  ['untyped UTF-16LE with a BOM', '', utf16le('\ufeffcafé'), 'café'],
  ['plain text in iso-8859-1', 'text/plain; charset=iso-8859-1', latin1('café'), 'café'],
  ...['text/plain', 'application/json', ''].map((type) => {
    const text = `"${META_LATIN1}café"`;
    return [`${type || 'untyped text'} as UTF-8, ignoring a meta in it`, type, bytes(text), text];
  }),
];

describe('the web tools', () => {
  let site, project, client, bridgePort;
  sharedSetUp(async () => {
    site = await serve({
      '/article': ARTICLE,
      '/app': '<div id="root"></div><script src="/app.js"></script>',
      '/data': sends({ 'content-type': 'application/json' }, '{"id":12345678901234567890,"tags":["a, b"],"none":{ }}'),
      '/picture': sends({ 'content-type': 'image/png' }, 'PNG'),
      '/long': sends({ 'content-type': 'text/plain' }, `${'x'.repeat(50_000)}end`),
      '/cookie': ({ headers }, response) => response.end(`cookie: ${headers.cookie}`),
      '/go': redirect,
      '/encoded': ({ url }, response) => {
        const [, type, body] = ENCODINGS.find(([name]) => name === decodeURIComponent(url.split('?')[1]));
        response.writeHead(200, type ? { 'content-type': type } : {}).end(body);
      },
    });
    bridgePort = await freePort();
    project = newProject({ PORTHOLE_BRIDGE_PORT: String(bridgePort) });
    ({ client } = await project.agent(['--tools', 'web']));
  });
  const use = (name) => async (path, more) =>
    textOf(await client.callTool({ name, arguments: { url: site.url + path, ...more } }));
  const [fetchUrl, research] = [use('fetch_url'), use('research_url')];

  test('are fetch_url and research_url', async () => {
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['fetch_url', 'research_url']);
  });

  test("fetch_url returns a page's text, URL, status and title", async () => {
    expect(await fetchUrl('/article')).toMatch(
      /^Menu entry\nWhy\nTides[^]*Brest\t7 m\nURL: .*\nStatus: 200\nTitle: "Tides"$/,
    );
  });

  test('research_url returns only the article, as Markdown', async () => {
    const article = await research('/article');
    expect(article).toMatch(/^## Why\n[^]*\[The moon\]\(http:.*\/moon\)[^]*\| Brest \| 7 m \|/);
    expect(article).not.toMatch(/Menu entry|track|real browser/);
  });

  test('say that a client-rendered page needs a browser', async () => {
    expect(await research('/app')).toMatch(/needs a real browser, as its scripts/);
  });

  test('pretty-print JSON without rounding its numbers', async () => {
    expect(await fetchUrl('/data')).toContain(
      '{\n  "id": 12345678901234567890,\n  "tags": [\n    "a, b"\n  ],\n  "none": {}\n}',
    );
  });

  test.each(ENCODINGS)('decode %s', async (name, _type, _body, text) => {
    expect((await fetchUrl(`/encoded?${encodeURIComponent(name)}`)).split('\n')[0]).toBe(text);
  });

  test.each([
    ['report an error status', '/missing', /Status: 404/],
    ['refuse a file that is not text', '/picture', /^INVALID_ARGUMENT.*not text/],
    ['send no cookies', '/go?to=/cookie', /^cookie: undefined/],
    ['refuse a redirect to a file: URL', '/go?to=file:///notes.txt', /^BLOCKED_BY_POLICY.*only http/],
  ])('%s', async (_, path, expected) => {
    expect(await fetchUrl(path)).toMatch(expected);
  });

  test("refuse a redirect to Porthole's own port", async () => {
    expect(await fetchUrl(`/go?to=http://127.0.0.1:${bridgePort}/`)).toMatch(/^BLOCKED_BY_POLICY.*Porthole's own/);
  });

  test('continue from an offset', async () => {
    expect(await fetchUrl('/long', { offset: 49_999 })).toMatch(/^xend/);
  });

  test('start no browser', async () => {
    await fetchUrl('/data');
    expect((await project.status()).workspaces).toMatchObject([{ state: 'absent' }]);
  });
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

test('a download stops at 5 MB after decompression', async () => {
  const { get } = await internet({ '/bomb': sends({ 'content-encoding': 'gzip' }, gzipSync(Buffer.alloc(20e6, 'x'))) });
  const { body, isTruncated } = await get('/bomb');
  expect([body.length, isTruncated]).toEqual([MAX_BODY_BYTES, true]);
});

test('a download stops at a redirect loop', async () => {
  const { get } = await internet({ '/loop': (_, response) => response.writeHead(302, { location: '/loop' }).end() });
  await expect(get('/loop')).rejects.toThrow(/redirects too often/);
});

test('a download stops when it is aborted', async () => {
  const late = new AbortController();
  const { get } = await internet({
    '/drip': (_, response) => response.write('x', () => late.abort(new Error('Too late'))),
  });
  await expect(get('/drip', late.signal)).rejects.toThrow('Too late');
});
