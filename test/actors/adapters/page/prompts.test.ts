import { describe, expect, test } from 'vitest';
import { reply, useBrowser } from '../../../support/page.ts';
import { personAt } from './typist.ts';

const browser = useBrowser();

const OTHER = `<button id="other" onclick="document.title = 'alive'">Other</button>`;
const asking = (script) => `<button id="ask" onclick="${script}">Ask</button>${OTHER}`;

async function expectAlive(tab) {
  await tab.click('#other');
  expect(await tab.title()).toBe('alive');
}

const behind = (password, body) => (request, response) =>
  request.headers.authorization === `Basic ${btoa(`ada:${password}`)}`
    ? reply(200, body, { 'content-type': 'text/html' })(request, response)
    : reply(401, 'Sign in', { 'www-authenticate': 'Basic realm="Staff"' })(request, response);

describe('an app link is refused, and the page stays usable', () => {
  const pages = {
    '/redirect': reply(302, '', { location: 'chat://join' }),
    '/top': '<a id="ask" href="chat://join" target="_top">Join</a>',
  };
  const framing = (url) =>
    asking(`document.body.append(Object.assign(document.createElement('iframe'), { src: '${url}' }))`);

  test.each([
    ['by a click', `<a id="ask" href="chat://join">Join</a>${OTHER}`],
    ['by a script', asking(`location = 'chat://join'`)],
    ['by a redirect', asking(`location = '/redirect'`)],
    ['in a new frame', framing('chat://join')],
    ['in a pop-up', asking(`window.open('chat://join')`)],
    ['from a cross-site frame', `<iframe src="{{other}}/top"></iframe>${OTHER}`],
  ])('%s', async (_, page) => {
    const tab = await browser.load({ ...pages, '/': page });
    const tabs = browser.tabs.size;
    expect(await tab.click('#ask')).toContain('Refused: the page tried to open another app, with chat://join.');
    await expectAlive(tab);
    await expect.poll(() => browser.tabs.size).toBe(tabs);
  });

  test('by a redirect in a pop-up, which is closed', async () => {
    const tab = await browser.open({ ...pages, '/': asking(`window.open('/redirect')`) });
    const tabs = browser.tabs.size;
    await tab.click('#ask');
    await expect.poll(() => tab.page.tab.log.since(0, 'prompt.refused')).toMatchObject([{ url: 'chat://join' }]);
    await expect.poll(() => browser.tabs.size).toBe(tabs);
  });
});

test.each([
  ['a passkey', `navigator.credentials.get({ publicKey: { challenge: new Uint8Array(9) } })`, 'NotAllowedError'],
  ['FedCM', `navigator.credentials.get({ identity: { providers: [] } })`, 'NetworkError'],
  ['screen sharing', 'navigator.mediaDevices.getDisplayMedia()', 'NotAllowedError'],
  ['USB', 'navigator.usb.requestDevice({ filters: [] })', 'NotFoundError'],
  ['HID', 'navigator.hid.requestDevice({ filters: [] })', ''],
  ['notifications', 'Notification.requestPermission()', 'denied'],
  ['print', `Promise.resolve(print() ?? 'returned')`, 'returned'],
])('a prompt for %s is dismissed and reported', async (feature, call, outcome) => {
  const tab = await browser.open(asking(`window.outcome = ${call}.then(String, ({ name }) => name)`));
  expect(await tab.click('#ask')).toMatch(new RegExp(`Refused: the page asked for .*${feature}`));
  expect(await tab.evaluate('await outcome')).toBe(outcome);
  await expectAlive(tab);
});

test('a script that reloads the result of a form leaves the page usable', async () => {
  const tab = await browser.open({
    '/': '<form method="post" action="/sent"><button>Send</button></form>',
    '/sent': asking('location.reload()'),
  });
  await tab.click('button');
  await tab.click('#ask');
  await expectAlive(tab);
});

describe('HTTP sign-in', () => {
  test.each([
    ['a fetch', `fetch('/private')`],
    ['an image', `new Image().src = '/private'`],
    ['a script', `import('/private')`],
    ['a frame', `document.body.append(Object.assign(document.createElement('iframe'), { src: '/private' }))`],
  ])('that %s asks for is refused, and the page stays usable', async (_, script) => {
    const tab = await browser.open({ '/': asking(script), '/private': behind('tide', 'In') });
    await tab.click('#ask');
    await expect.poll(() => tab.page.tab.log.since(0, 'prompt.refused')).toMatchObject([{ feature: 'httpAuth' }]);
    await expectAlive(tab);
  });

  test('that the page itself asks for leaves the page usable', async () => {
    const headers = { 'www-authenticate': 'Basic realm="Staff"', 'content-type': 'text/html' };
    await expectAlive(await browser.open({ '/': reply(401, OTHER, headers) }));
  });

  test('is answered by the credentials in an address, which leave it', async () => {
    const tab = await browser.open({ '/': 'Home', '/app': behind('t@de%', 'App'), '/api': behind('t@de%', 'Orders') });
    const url = `${tab.site.url}/app`;
    expect(await tab.run('navigate', { url: url.replace('//', '//ada:t%40de%@') })).toContain('Status: 200');
    expect(await tab.evaluate(`[document.URL, await (await fetch('/api')).text()]`)).toEqual([url, 'Orders']);
  });

  test('gets no credentials at another origin, and wrong ones only once', async () => {
    const tab = await browser.open({
      '/': 'Home',
      '/private': behind('tide', 'In'),
      '/away': (request, response) => reply(302, '', { location: `${tab.site.other}/private` })(request, response),
    });
    const go = (password, path) =>
      tab.run('navigate', { url: tab.site.url.replace('//', `//ada:${password}@`) + path });
    expect(await go('tide', '/away')).toContain('Status: 401');
    expect(await go('wrong', '/private')).toContain('Status: 401');
  });

  test("that a fetch asks for takes the person's answer", async () => {
    const tab = await browser.open({
      '/': `<script>fetch('/api').then(({ status }) => (document.title = status))</script>`,
      '/api': behind('tide-table', 'Orders'),
    });
    const { live } = await personAt(browser, tab);
    await expect.poll(() => live.state.question?.realm).toBe('Staff');
    await live.answer({ question: live.state.question.id, accept: true, text: 'ada', password: 'tide-table' }, []);
    await expect.poll(async () => (await tab.page.describe()).title).toBe('200');
  });
});

describe('input', () => {
  test.each([
    ['click', { selector: '#other' }],
    ['click', { x: 300, y: 300 }],
    ['press_key', { key: 'Enter' }],
    ['type', { selector: 'input', text: 'a' }],
  ])('that the browser drops fails %s %j', async (tool, args) => {
    const tab = await browser.open(`${OTHER}<input>`);
    await tab.page.tab.session.send('Input.setIgnoreInputEvents', { ignore: true });
    await expect(tab.run(tool, args)).rejects.toThrow('The input did not reach the page');
  });

  test.each([
    [
      'swallows',
      `for (const type of ['keydown', 'keyup']) addEventListener(type, (e) => e.stopImmediatePropagation(), true)`,
    ],
    ['has rewritten itself before', `onload = () => document.write('New')`],
  ])('is not taken for lost in a page that %s it', async (_, script) => {
    const tab = await browser.load(`<script>${script}</script>`);
    expect(await tab.run('press_key', { key: 'a' })).toContain('Nothing changed');
  });
});
