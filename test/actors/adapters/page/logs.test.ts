import { describe, expect, test } from 'vitest';
import { reply, script, useBrowser } from '../../../support/page.ts';

const browser = useBrowser();
const withoutPlaces = (text) => text.replace(/ \(at .*\)$/gm, '');

describe('the console', () => {
  test('has levels, formats and the contents of objects', async () => {
    const tab = await browser.open(`<script>
      console.log('%s has %d%c', 'cart', 2, 'color: red', { a: { b: { c: 'deep' } } });
      console.warn(new Map([['k', 1]]));
      console.error('one\\nerror: forged');
    </script>`);
    expect(withoutPlaces(await tab.run('console')).split('\n')).toEqual([
      "log: cart has 2 {a: {b: {c: 'deep'}}}",
      'warning: {k: 1}',
      'error: one\\nerror: forged',
    ]);
  });

  test('has uncaught errors with their stacks, and rejections', async () => {
    const tab =
      await browser.open(`<script>function inner() { throw new TypeError('no theme') }\nfunction outer() { inner() }\nouter()</script>
      <script>Promise.reject(new Error('refused'))</script>`);
    await expect.poll(() => tab.run('console')).toContain('error: Uncaught (in promise) Error: refused');
    expect(await tab.run('console')).toMatch(
      /Uncaught TypeError: no theme \(at inner, \/:1:\d+\)\n +from outer, \/:2:/,
    );
  });

  test('hears cross-site frames and every kind of worker from their first line, as the network log does', async () => {
    const kinds = ['frame', 'worker', 'shared', 'service'];
    const source = (kind) => `console.log('in ${kind}'); fetch('/from-${kind}')`;
    const tab = await browser.open({
      '/': `<iframe src="{{other}}/frame"></iframe>
        <script>new Worker('/worker'); new SharedWorker('/shared'); navigator.serviceWorker.register('/service')</script>`,
      ...Object.fromEntries(kinds.map((kind) => [`/${kind}`, script(source(kind))])),
      '/frame': `<script>${source('frame')}</script>`,
    });
    for (const kind of kinds) {
      await expect.poll(() => tab.run('console')).toContain(`in ${kind}`);
      await expect.poll(() => tab.run('network')).toContain(`/from-${kind} 404`);
    }
    expect(await tab.run('wait_for', { networkIdle: true })).toBe('The network is idle.');
  });

  test('is kept across navigations, filters by level and limit, and can be cleared', async () => {
    const tab = await browser.open({
      '/': '<script>console.warn("a"); console.log("b")</script>',
      '/next': '<script>console.log("c")</script>',
    });
    await tab.run('navigate', { url: `${tab.site.other}/next` });
    expect(withoutPlaces(await tab.run('console', { level: 'warning' }))).toMatch(
      /^warning: a\n-- Navigated to \S+next .* --$/,
    );
    expect(withoutPlaces(await tab.run('console', { limit: 2, clear: true }))).toMatch(
      /^log: b\n-- .* --\nlog: c\nThese are 2 of 3/,
    );
    expect(await tab.run('console')).toBe('No messages.');
  });

  test('runs no getter of a logged object', async () => {
    const tab = await browser.open(
      '<script>console.log({ inner: { get trap() { document.title = "ran" } } })</script>',
    );
    expect(await tab.run('console')).toContain('[Getter]');
    expect(await tab.title()).toBe('');
  });
});

describe('the network log', () => {
  async function afterRequests() {
    const tab = await browser.open({
      '/': 'Home',
      '/old': reply(302, '', { location: '/' }),
      '/drop': (request) => request.socket.destroy(),
      '/login': reply(403, '{"error":"locked","token":"tok-1"}', {
        'set-cookie': 'sid=cookie-1',
        'content-type': 'application/json',
      }),
    });
    await tab.evaluate(`const read = (...args) => fetch(...args).then((response) => response.text()).catch(() => {});
      await read('/old');
      await read('/drop');
      await read('${tab.site.other}/');
      await read('/login?api_key=key-1', { method: 'POST', headers: { authorization: 'Bearer bearer-1' }, body: '{"user":"ada","password":"pass-1"}' })`);
    await expect.poll(() => tab.run('network')).not.toMatch(/pending|still open/);
    const list = async (args) =>
      (await tab.run('network', args)).replaceAll(`:${tab.site.port}`, '').replace(/ \(\w+, .*\)$/gm, '');
    return { tab, list };
  }

  test('has a line for each request and each hop, with the cause of a failure', async () => {
    expect((await (await afterRequests()).list()).split('\n')).toEqual([
      'GET http://127.0.0.1/ 200',
      'GET http://127.0.0.1/old 302 to /',
      'GET http://127.0.0.1/ 200',
      expect.stringMatching(/^GET http:\/\/127.0.0.1\/drop failed: net::ERR_(EMPTY_RESPONSE|CONNECTION_)/),
      'GET http://localhost/ failed: blocked by CORS (MissingAllowOriginHeader)',
      'POST http://127.0.0.1/login?api_key=[masked] 403',
    ]);
  });

  test('filters', async () => {
    const { list } = await afterRequests();
    for (const args of [
      { status: '4xx' },
      { status: '403' },
      { method: 'post' },
      { urlPattern: '*/log*' },
      { urlPattern: 'log(in|out)' },
    ])
      expect(await list(args)).toMatch(/^POST \S+ 403$/);
    expect(await list({ hostname: 'localhost', status: 'failed' })).toMatch(/^GET http:\/\/localhost\/ failed.*$/);
    await expect(list({ status: 'bad' })).rejects.toThrow(/^INVALID_ARGUMENT/);
  });

  test('in full has headers and bodies, even of a page that has gone, with credentials masked', async () => {
    const { tab, list } = await afterRequests();
    await tab.run('navigate', { url: tab.site.other });
    const full = await list({ method: 'POST', format: 'full' });
    expect(full).toContain('> body: {"user":"ada","password":"[masked]"}');
    expect(full).toContain('< body: {"error":"locked","token":"[masked]"}');
    expect(full).not.toMatch(/(tok|cookie|key|bearer|pass)-1/);
  });

  test('keeps no body while it is told not to', async () => {
    const tab = await browser.open('Home');
    tab.page.setPrivate(true);
    await tab.evaluate('fetch("/", { method: "POST", body: "private" }).then((response) => response.text())');
    expect(await tab.run('network', { method: 'POST', format: 'full' })).not.toMatch(/private|Home/);
  });

  test('is counted by host, method and status, and can be cleared', async () => {
    const { tab } = await afterRequests();
    expect(await tab.run('network_summary')).toMatch(
      /^6 requests.\nBy host: 127.0.0.1:\d+ 5, localhost:\d+ 1\nBy method: GET 5, POST 1\nBy status: 2xx 2, failed 2, 3xx 1, 4xx 1$/,
    );
    await tab.run('clear_network');
    expect(await tab.run('network')).toBe('No requests.');
  });
});
