import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { WebSocketServer } from 'ws';
import { reply, script, useBrowser } from '../../../support/page.ts';

const browser = useBrowser();

const json = (body) => reply(200, JSON.stringify(body), { 'content-type': 'application/json' });
const button = (code) => `<button id="go">Go</button><script>go.onclick = async () => { ${code} }</script>`;
const since = (...lines) => ['Since your last call:', ...lines].join('\n  ');

/** A handler that keeps its response for the test to write. */
function held(start?) {
  const handler = (_, response) => {
    handler.response = response;
    start?.(response);
  };
  return handler;
}

/** Waits until the tab's log has `total` observations of a kind. */
const logged = ({ page }, kind, total = 1) =>
  vi.waitFor(() => expect(page.tab.log.since(0, kind).length).toBeGreaterThanOrEqual(total), { timeout: 10_000 });

/** A tab whose page has opened `socket`, and the server's end of that. */
async function withSocket(html, address = `'ws://' + location.host + '/live'`) {
  const tab = await browser.open(html);
  const server = new WebSocketServer({ server: tab.site.server });
  const connected = new Promise((resolve) => server.once('connection', resolve));
  await tab.evaluate(`await new Promise((opened) => ((window.socket = new WebSocket(${address})).onopen = opened)); 1`);
  const peer = await connected;
  onTestFinished(() => peer.terminate());
  return { ...tab, peer };
}

describe('since your last call', () => {
  test('a pending request that fails is told once, with its body, and ends its lease', async () => {
    const save = held();
    const tab = await browser.open({ '/': button(`fetch('/save', { method: 'POST' })`), '/save': save });
    expect(await tab.click('#go')).toContain('Request: POST /save pending');
    expect([await tab.news(), browser.leases]).toEqual(['', 1]);
    save.response.writeHead(500).end('database is locked');
    await vi.waitFor(() => expect(browser.leases).toBe(0));
    expect(await tab.news()).toBe(since('Failed request: POST /save 500 "database is locked"'));
    expect(await tab.news()).toBe('');
  });

  test('a pending request that succeeds is told only to the reader who saw it pending', async () => {
    const save = held();
    const tab = await browser.open({ '/': button(`fetch('/save')`), '/save': save });
    await tab.click('#go');
    save.response.end('ok');
    await logged(tab, 'request.ended', 2);
    expect([await tab.news({}), await tab.news()]).toEqual(['', since('Request ended: GET /save 200')]);
  });

  test('what an effect has shown is news only to another reader', async () => {
    const tab = await browser.open(button(`await fetch('/gone'); throw new Error('no cart')`));
    expect(await tab.click('#go')).toMatch(/404[^]*no cart/);
    expect(await tab.news()).toBe('');
    expect(await tab.news({})).toMatch(/404[^]*no cart/);
  });

  test('what the console and the network log have shown is no news', async () => {
    const tab = await browser.open('Shop');
    await tab.evaluate(`console.error('late'); (await fetch('/gone')).text()`);
    await tab.run('console');
    expect(await tab.news()).toBe(since('Failed request: GET /gone 404 "Not found"'));
    await tab.evaluate(`console.error('later'); (await fetch('/lost')).text()`);
    await tab.run('network');
    expect(await tab.news()).toBe(since('Console error: later'));
  });

  test('a flood of errors is counted', async () => {
    const tab = await browser.open('Shop');
    await tab.evaluate(`for (let n = 0; n < 900; n++) console.error('fault ' + n); 1`);
    const lines = (await tab.news()).split('\n');
    expect([lines.length, lines.at(-1)]).toEqual([5, '  And 897 more: see browser_console and browser_network.']);
  });

  test('a navigation that nobody asked for is told, and an error from before it says so', async () => {
    const tab = await browser.open({ '/': 'Shop', '/login': 'Log in' });
    expect(await tab.news()).toBe('');
    await tab.evaluate(`console.error('expired'); setTimeout(() => (location = '/login')); 1`);
    await logged(tab, 'navigation', 2);
    expect(await tab.news()).toBe(
      since('Console error: expired (before the page was last loaded)', `The page navigated to ${tab.site.url}/login`),
    );
  });

  test('an error overlay is told once, and an ordinary error dialog is not', async () => {
    const tab = await browser.open('<h1>Shop</h1>');
    const cover = (text) => `'<div style="position: fixed; inset: 0">${text}</div>'`;
    await tab.evaluate(`document.body.innerHTML += ${cover('Payment failed')}; console.error('a'); 1`);
    expect(await tab.news()).not.toContain('overlay');
    await tab.evaluate(`document.body.appendChild(document.createElement('x-y')).attachShadow({ mode: 'open' })
      .innerHTML = ${cover('Unexpected token src/a.ts:3:5')}; 1`);
    expect(await tab.news()).toBe(since('An error overlay covers the page: "Unexpected token src/a.ts:3:5"'));
    expect(await tab.news()).toBe('');
  });

  test('a page that a hot update blanks is said to have gone blank', async () => {
    const tab = await withSocket('<h1>Shop</h1>', `'ws://' + location.host, 'dev-hmr'`);
    await tab.evaluate(`socket.onmessage = () => document.body.replaceChildren(); 1`);
    tab.peer.send('{"type":"update"}');
    await logged(tab, 'socket.chatter');
    await vi.waitFor(async () => expect(await tab.news()).toContain('The page went blank'));
  });

  test('a pause is told of a page that runs by itself, and not of a static one', async () => {
    const still = await browser.open('Shop');
    const ticking = await browser.open('<p id="p"></p><script>setInterval(() => (p.innerText = Date.now()))</script>');
    await ticking.evaluate('await new Promise((done) => setTimeout(done, 20)); 1');
    await browser.pages.catchUp(24_000);
    expect([await still.news(), await ticking.news()]).toEqual(['', since('The page was paused for 24 s while idle.')]);
  });

  test('a quiet page is asked nothing', async () => {
    const tab = await browser.open('Shop');
    const send = vi.spyOn(tab.page.tab.session, 'send');
    expect([await tab.news(), send.mock.calls]).toEqual(['', []]);
  });

  test('a private tab has no news, and its socket messages are not recorded', async () => {
    const tab = await withSocket('Shop');
    tab.page.setPrivate(true);
    tab.peer.send('hunter2');
    tab.peer.close(4000, 'hunter2');
    await logged(tab, 'socket.closed');
    expect(await tab.news()).toBe('');
    tab.page.setPrivate(false);
    expect(await tab.news()).toBe(since('WebSocket /live closed: 4000'));
    expect(await tab.run('network', { format: 'full' })).not.toContain('hunter2');
  });
});

describe('errors inside a 200', () => {
  test('a GraphQL error is a failed request, in the effect and in the log', async () => {
    const page = button(`await (await fetch('/graphql', { method: 'POST' })).json()`);
    const tab = await browser.open({ '/': page, '/graphql': json({ errors: [{ message: 'No field totl' }] }) });
    expect(await tab.click('#go')).toContain('Failed request: POST /graphql 200 GraphQL error "No field totl"');
    expect(await tab.news()).toBe('');
    expect(await tab.run('network', { status: 'failed' })).toContain('/graphql 200');
  });

  test.each([
    ['fetch', `const body = (await fetch('/chat')).body.getReader(); while (!(await body.read()).done);`],
    ['EventSource', `new EventSource('/chat')`],
  ])('a stream read with %s is pending, and its error event is told later', async (_, code) => {
    const chat = held((response) =>
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: The\n\n'),
    );
    const tab = await browser.open({ '/': button(code), '/chat': chat });
    expect(await tab.click('#go')).toMatch(/Request: GET \/chat (200 )?pending/);
    await vi.waitFor(() => expect(chat.response).toBeDefined());
    chat.response.write('event: error\ndata: overloaded\n\n');
    await vi.waitFor(async () =>
      expect(await tab.news()).toBe(since('Failed request: GET /chat 200 stream error "overloaded"')),
    );
  });

  test('the error at the end of a stream that the page reads piece by piece is told', async () => {
    const headers = { 'content-type': 'application/x-ndjson', 'cache-control': 'no-store' };
    const chat = held((response) => response.writeHead(200, headers).write('{"word":"The"}\n'));
    const code = `const body = (await fetch('/chat')).body.getReader(); while (!(await body.read()).done);`;
    const tab = await browser.open({ '/': button(code), '/chat': chat });
    expect(await tab.click('#go')).toContain('pending');
    chat.response.end('{"error":"overloaded"}\n');
    await logged(tab, 'request.failed');
    expect(await tab.news()).toMatch(
      /^Since your last call:\n {2}Failed request: GET \/chat 200 stream error .*overloaded.*$/,
    );
  });

  test('a no-store response that the page never reads is not pending', async () => {
    const headers = { 'content-type': 'application/json', 'cache-control': 'no-store' };
    const tab = await browser.open({ '/': button(`window.kept = await fetch('/a')`), '/a': reply(200, '{}', headers) });
    expect(await tab.click('#go')).toMatch(/GET \/a 200$/m);
  });
});

describe('sockets and cookies', () => {
  test('an effect has the messages that its action caused, without heartbeats or credentials', async () => {
    const tab = await withSocket(button(`socket.send('ping'); socket.send('{"token":"abc123"}')`));
    tab.peer.on('message', (data) => tab.peer.send(String(data) === 'ping' ? 'pong' : 'room is required'));
    expect((await tab.click('#go')).split('\n').slice(1)).toEqual([
      'WebSocket /live sent: {"token":"[masked]"}',
      'WebSocket /live received: room is required',
    ]);
  });

  test('a flood of messages is counted, and the close has its code and reason', async () => {
    const tab = await withSocket('Shop');
    for (let n = 0; n < 2_000; n += 1) tab.peer.send(`row ${n} ${'x'.repeat(200)}`);
    tab.peer.close(4401, 'token expired');
    await logged(tab, 'socket.closed');
    expect(await tab.news()).toBe(since('WebSocket /live closed: 4401 "token expired"'));
    expect(await tab.run('network', { format: 'full', urlPattern: '/live' })).toMatch(/Left out: 1970 [^]*row 1999/);
  });

  test('a socket that the page closes is no news', async () => {
    const tab = await withSocket('Shop');
    await tab.evaluate('await new Promise((closed) => { socket.onclose = closed; socket.close() }); 1');
    expect(await tab.news()).toBe('');
  });

  test('a refused cookie has its name and reason, and not its value', async () => {
    const login = reply(302, '', { location: '/', 'set-cookie': 'sid=s3cr3t; SameSite=None' });
    const tab = await browser.open({ '/': button(`await fetch('/login')`), '/login': login });
    const replies = [await tab.click('#go'), await tab.run('network', { format: 'full', urlPattern: '/login' })];
    for (const text of replies) expect(text).toContain('Cookie refused: "sid" (SameSiteNoneInsecure)');
    expect(replies.join()).not.toContain('s3cr3t');
  });
});

describe('the logs', () => {
  test('the full format leaves out routine headers, and the body of a script unless it is picked', async () => {
    const tab = await browser.open({ '/': '<script src="/app.js"></script>', '/app.js': script('var marker') });
    expect(await tab.run('network', { format: 'full' })).not.toMatch(/marker|sec-fetch|user-agent|accept/i);
    expect(await tab.run('network', { format: 'full', urlPattern: 'app.js' })).toContain('var marker');
  });

  test('the console folds repeated errors, and marks a reload after them', async () => {
    const tab = await browser.open('Shop');
    await tab.evaluate(`console.error('a'); console.log('b'); console.error('a'); 1`);
    await tab.run('reload');
    expect((await tab.run('console')).split('\n')).toEqual([
      'error: a (2 times)',
      'log: b',
      `-- Reloaded ${tab.site.url}/ (the messages above are from an earlier page) --`,
    ]);
  });

  test('the console blames the caller of a wrapper that a source map ignores', async () => {
    const map = { version: 3, sources: ['wrapper.ts'], names: [], mappings: 'AAAA', ignoreList: [0] };
    const tab = await browser.open({
      '/': '<script src="/chunk.js"></script><script src="/app.js"></script>',
      '/chunk.js': script(
        `function warn(text) { console.error(text) }\n//# sourceMappingURL=data:,${JSON.stringify(map)}`,
      ),
      '/app.js': script(`warn('no key')`),
    });
    expect(await tab.run('console')).toBe('error: no key (at /app.js:1:1)');
  });

  test('a server that accepted the connection is not said to be down', async () => {
    const tab = await browser.open({ '/': 'Shop', '/slow': held() });
    await expect(tab.run('navigate', { url: `${tab.site.url}/slow`, timeout: 1_000 })).rejects.toThrow(
      'The server accepted the connection',
    );
  });
});
