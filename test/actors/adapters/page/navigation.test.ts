import { describe, expect, test } from 'vitest';
import { serve } from '../../../support/site.ts';
import { drive, heldReply, reply, useBrowser } from '../../../support/page.ts';

const browser = useBrowser();
const go = (tab, path, args) => tab.run('navigate', { url: tab.site.url + path, ...args });
const ATTACHMENT = reply(200, 'total\n40\n', { 'content-disposition': 'attachment; filename="bill.csv"' });

describe('navigate', () => {
  test('gives the final address, status and title after redirects of both kinds', async () => {
    const tab = await browser.open({
      '/': reply(302, '', { location: '/script' }),
      '/script': '<script>location.replace("/end")</script>',
      '/end': '<title>End</title>',
    });
    expect(tab.arrival).toBe(`Navigated.\nURL: ${tab.site.url}/end\nStatus: 200\nTitle: "End"`);
  });

  test('takes an HTTP error for an answer, even one without a body', async () => {
    expect((await browser.open({ '/': reply(500) })).arrival).toContain('Status: 500');
  });

  test('reports the errors of the page as it loaded', async () => {
    const { arrival } = await browser.load('<script src="/app.js"></script><script>start()</script>');
    expect(arrival).toMatch(/Failed request: GET \/app.js 404\nConsole error: Uncaught ReferenceError: start/);
  });

  test('is not held up by an image or a frame that never loads', async () => {
    const tab = await browser.open({
      '/': '<h1>Here</h1><img src="/never"><iframe src="{{other}}/never"></iframe>',
      '/never': () => {},
    });
    expect(await tab.outline()).toContain('heading "Here"');
  });

  test('waits for the load event if asked, and says when that does not come', async () => {
    const tab = await browser.open({ '/': 'Home', '/slow': '<img src="/never">', '/never': () => {} });
    await expect(go(tab, '/slow', { waitUntil: 'load', timeout: 500 })).rejects.toThrow(/^TIMEOUT/);
  });

  test.each([
    ['a CAPTCHA', '<div class="g-recaptcha"></div>', 'CAPTCHA'],
    [
      'a demand for a password',
      reply(401, 'no', { 'www-authenticate': 'Basic realm="x"' }),
      'asks for a user name and a password',
    ],
  ])('points out %s', async (_, page, note) => {
    expect((await browser.open({ '/': page })).arrival).toContain(note);
  });

  test('says why a server could not be reached', async () => {
    const [tab, stopped] = [await browser.open(), await serve({})];
    stopped.server.close();
    await expect(tab.run('navigate', { url: stopped.url })).rejects.toThrow(/^NAVIGATION_FAILED: .*refused/i);
  });

  test('gives up on a server that never answers, and leaves the page usable', async () => {
    const tab = await browser.open({ '/': '<title>Home</title>', '/never': () => {} });
    await expect(go(tab, '/never', { timeout: 300 })).rejects.toThrow(/^TIMEOUT: .* did not answer/);
    expect(await tab.title()).toBe('Home');
  });

  test.each([
    ['a 204', reply(204), 'answered 204 without a page'],
    ['a download', ATTACHMENT, 'Download: "bill.csv"'],
  ])('to %s leaves the page as it was', async (_, answer, said) => {
    const tab = await browser.open({ '/': '<title>Home</title>', '/it': answer });
    expect(await go(tab, '/it')).toContain(said);
    expect(await tab.title()).toBe('Home');
  });
});

describe('history', () => {
  test('goes back and forward between documents and within one', async () => {
    const tab = await browser.open({ '/': 'One', '/two': 'Two' });
    await go(tab, '/two');
    await go(tab, '/two#part');
    expect(await tab.run('back')).toContain('/two\n');
    expect(tab.site.requests.filter((line) => line === 'GET /two')).toHaveLength(1);
    await tab.run('back');
    expect(await tab.run('get_text')).toBe('One');
    expect(await tab.run('forward')).toContain('/two\n');
  });

  test('says when there is nowhere to go', async () => {
    await expect((await browser.open('One')).run('forward')).rejects.toThrow(/^NAVIGATION_FAILED: There is no page/);
  });

  test('a reload can ignore the cache', async () => {
    const kept = reply(200, '', { 'content-type': 'text/css', 'cache-control': 'max-age=999' });
    const tab = await browser.load({ '/': '<link rel="stylesheet" href="/a.css">', '/a.css': kept });
    await tab.run('reload');
    await tab.run('reload', { ignoreCache: true });
    await expect.poll(() => tab.site.requests.filter((line) => line === 'GET /a.css')).toHaveLength(2);
  });
});

describe('wait_for', () => {
  test.each([
    [{ text: 'all  DONE' }, 'The page shows'],
    [{ selector: 'h1' }, 'heading "All done"'],
    [{ url: '*/next' }, 'The URL is'],
    [{ text: 'Working', gone: true }, 'does not show'],
  ])('%j keeps waiting across a navigation', async (args, seen) => {
    const tab = await browser.open({ '/': 'Working', '/next': '<h1>All done</h1>' });
    const waiting = tab.run('wait_for', args);
    await go(tab, '/next');
    expect(await waiting).toContain(seen);
  });

  test('networkIdle waits for an open request, and names it if it stays open', async () => {
    const data = heldReply('ok');
    const tab = await browser.open({ '/': '<script>fetch("/data").then((r) => r.text())</script>', '/data': data });
    await expect(tab.run('wait_for', { networkIdle: true, timeout: 100 })).rejects.toThrow(/^TIMEOUT: .*\/data/);
    data.release();
    expect(await tab.run('wait_for', { networkIdle: true })).toBe('The network is idle.');
  });

  test.each([{ text: 'Saved' }, { selector: 'p' }])('%j is not met by what is transparent', async (args) => {
    const tab = await browser.open('<p style="opacity: 0">Saved</p>');
    await expect(tab.run('wait_for', { ...args, timeout: 100 })).rejects.toThrow(/^TIMEOUT/);
  });

  test('takes exactly one condition', async () => {
    await expect((await browser.open()).run('wait_for', { text: 'a', url: 'b' })).rejects.toThrow(/^INVALID_ARGUMENT/);
  });
});

describe('a dialog', () => {
  test('ends the click that opened it, refuses other tools, and its answer reports the rest', async () => {
    const tab = await browser.open(`<button onclick="document.body.append(prompt('Name?', 'Ann'))">Go</button>`);
    expect(await tab.click('button')).toContain('The page shows a prompt dialog "Name?" (default "Ann")');
    await expect(tab.run('snapshot')).rejects.toThrow(/^DIALOG_OPEN/);
    expect(await tab.run('console')).toBe('No messages.');
    expect(await tab.run('dialog', { accept: true, text: 'Bea' })).toBe('Accepted the prompt dialog.\n+ text "Bea"');
  });

  test('ends a navigation that it interrupts', async () => {
    const tab = await browser.open('<script>document.title = confirm("Restore?")</script>');
    expect(tab.arrival).toContain('a confirm dialog "Restore?"');
    await tab.run('dialog', { accept: false });
    expect(await tab.title()).toBe('false');
  });

  test('ends a wait', async () => {
    const tab = await browser.open('Home');
    const waiting = expect(tab.run('wait_for', { text: 'never' })).rejects.toThrow(/^DIALOG_OPEN/);
    await expect(tab.evaluate('alert(1)')).rejects.toThrow(/^DIALOG_OPEN/);
    await waiting;
  });

  test('before unloading lets the agent stay, or leave', async () => {
    const tab = await browser.open({
      '/': '<button onclick="onbeforeunload = () => true">Edit</button>',
      '/next': 'Next',
    });
    await tab.click('button');
    expect(await go(tab, '/next')).toContain('a beforeunload dialog');
    await tab.run('dialog', { accept: false });
    expect(await tab.run('get_text')).toBe('Edit');
    await go(tab, '/next');
    expect(await tab.run('dialog', { accept: true })).toContain('+ text "Next"');
  });

  test('cannot be answered when there is none', async () => {
    await expect((await browser.open()).run('dialog', { accept: true })).rejects.toThrow(
      /^INVALID_ARGUMENT: No dialog/,
    );
  });

  test('may be raised by any number of clicks', async () => {
    const tab = await browser.open(`<button onclick="document.title -= confirm('Sure?')">Go</button>`);
    for (let times = 0; times < 12; times += 1) {
      await tab.click('button');
      await tab.run('dialog', { accept: true });
    }
    expect(await tab.title()).toBe('-12');
  });
});

describe('a pop-up', () => {
  const newest = () => drive([...browser.tabs].at(-1));

  test('is announced, can be driven, and may close itself under a click', async () => {
    const tab = await browser.open({
      '/': `<button onclick="window.open('/consent')">Sign in</button>`,
      '/consent': `<button onclick="opener.document.title = 'allowed'; window.close()">Allow</button>`,
    });
    const effect = await tab.click('button');
    const popup = newest();
    expect(effect).toContain(`New tab ${popup.page.id}: ${tab.site.url}/consent`);
    expect(await popup.click('button')).toMatch(/^Clicked button "Allow"/);
    await expect.poll(() => browser.changes).toContain(`${popup.page.id} closed`);
    expect(await tab.title()).toBe('allowed');
  });

  test('that a modifier opens is announced with its address', async () => {
    const tab = await browser.open({ '/': '<a href="/next">Next</a>', '/next': 'Next' });
    expect(await tab.click('a', { button: 'middle' })).toMatch(/New tab t\d+: http:.*\/next/);
  });

  test('whose dialog stops its opener is named', async () => {
    const tab = await browser.open({
      '/': `<button onclick="window.open('/next')">Go</button>`,
      '/next': '<button onclick="alert(1)">Hi</button>',
    });
    await tab.click('button');
    await newest().click('button');
    await expect(tab.run('snapshot')).rejects.toThrow(`DIALOG_OPEN: Tab ${newest().page.id} holds this page up`);
  });
});

test('a download is listed, and its file is handed over', async () => {
  const tab = await browser.open({
    '/': '<a href="/bill">Bill</a>',
    '/bill': reply(200, 'paid', { 'content-disposition': 'attachment; filename="paid.txt"' }),
  });
  expect(await tab.click('a')).toContain('Download: "paid.txt"');
  const list = async () => JSON.parse((await browser.pages.downloads(1_000, tab.context()))[0].text);
  await expect.poll(list).toContainEqual({ name: 'paid.txt', path: 'paid.txt', bytes: 4, state: 'completed' });
  expect(String(tab.files.stored.get('paid.txt'))).toBe('paid');
});
