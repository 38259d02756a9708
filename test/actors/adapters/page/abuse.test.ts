import { describe, expect, test } from 'vitest';
import { sizeOf, useBrowser } from '../../../support/page.ts';

const browser = useBrowser();
const LIMIT = 40_000;

describe('too much', () => {
  test('a page of 50,000 nodes gives bounded results, can be searched, and reports its changes', async () => {
    const rows = '<div><span>row</span><a href="#">link</a><b>x</b><i>y</i></div>'.repeat(10_000);
    const tab = await browser.open(
      `<input><p id="old">Old</p>${rows}<button onclick="old.remove(); this.after('Done')">Last</button>`,
    );
    await tab.run('wait_for', { selector: 'button' });
    for (const tool of ['snapshot', 'get_text', 'get_html', 'get_links']) {
      const text = await tab.run(tool);
      expect(text.length).toBeLessThanOrEqual(LIMIT);
      expect(text).toContain('offset=');
    }
    const [ref] = /@e\d+/.exec(await tab.run('snapshot', { query: 'last' }));
    expect(await tab.click(ref)).toMatch(/\+ text "Done"\n- text "Old"/);
    expect(await tab.fill('input', 'new')).toContain('value="new"');
  });

  test('two errors outlast a flood of console lines', async () => {
    const tab = await browser.open('Hi');
    await tab.evaluate(
      `for (let n = 0; n < 5_000; n += 1) (n === 7 || n === 2_000 ? console.error : console.log)('line ' + n)`,
    );
    const text = await tab.run('console');
    expect(text).toMatch(/^error: line 7\b.*\nerror: line 2000\b[^]*line 4999\b[^]*4000 older messages dropped/);
    expect(text.length).toBeLessThanOrEqual(LIMIT);
  });

  test('a page 30,000 px tall is cut, and says where', async () => {
    const tab = await browser.open('<body style="margin: 0; height: 30000px">');
    await tab.run('emulate', { width: 400 });
    const blocks = await tab.blocks('screenshot', { fullPage: true });
    expect(blocks.slice(0, -1).map((image) => sizeOf(image)[1])).toEqual([2_000, 2_000, 2_000, 2_000]);
    expect(blocks.at(-1).text).toContain('it stops at y=8000 of 30000');
    expect(await tab.run('screenshot', { fullPage: true, path: 'a.png' })).toMatch(
      /Scaled to 50%.\nCut: it stops at y=16000/,
    );
    expect(sizeOf(tab.files.stored.get('a.png'))[1]).toBe(8_000);
  });

  test.each(['"x".repeat(2e8)', 'const big = "x".repeat(2e8); big', '({ inner: ["x".repeat(2e8)] })'])(
    'the 200 MB of %s are cut in the page, and stay JSON',
    async (expression) => {
      const [value, note] = await (await browser.open('Hi')).blocks('evaluate', { expression });
      expect(JSON.stringify(JSON.parse(value.text)).length).toBeLessThan(LIMIT);
      expect(note.text).toContain('The value was cut');
    },
  );

  test('a response without an end holds up neither a navigation nor a click', async () => {
    const endless = (_, response) => {
      response.writeHead(200, { 'content-type': 'text/html' });
      response.write(`<button onclick="fetch('/more')">Go</button>`);
      const timer = setInterval(() => response.write(`<!-- ${'x'.repeat(1_000)} -->`), 20);
      response.on('close', () => clearInterval(timer));
    };
    const tab = await browser.open({ '*': endless });
    expect(tab.arrival).toContain('still loading');
    expect(await tab.click('button')).toContain('Request: GET /more');
    expect((await tab.run('network', { format: 'full' })).length).toBeLessThanOrEqual(LIMIT);
  });

  test('pop-ups past the limit are closed, and leave room for a tab', async () => {
    const tab = await browser.open(`<button onclick="window.open()">Go</button>`);
    for (let opened = 0; opened < 20; opened += 1) await tab.evaluate('void window.open()');
    expect(await tab.click('button')).toContain('A pop-up was closed at once');
    expect(await (await browser.open('<title>Mine</title>')).title()).toBe('Mine');
  });
});

describe('never stuck', () => {
  const withButton = (handler) =>
    browser.open(`<button onclick="${handler}">Go</button><script>document.title = 'fresh'</script>`);
  const BRIEFLY = { timeout: 100 };

  test('a dialog in a loop is stopped after ten answers', { timeout: 120_000 }, async () => {
    const tab = await withButton(`for (;;) alert('Again')`);
    await tab.click('button');
    for (let answers = 1; answers < 10; answers += 1)
      expect(await tab.run('dialog', { accept: true })).toContain('"Again"');
    await tab.run('dialog', { accept: true }).catch(() => undefined);
    await expect.poll(() => tab.title().catch(String), { timeout: 90_000 }).toBe('fresh');
  });

  test.each(['for (;;);', 'setInterval(() => { for (;;); })'])(
    'a page in %s says so, and can be reloaded',
    async (loop) => {
      const tab = await withButton(loop);
      await expect
        .poll(() => tab.click('button', BRIEFLY).catch(({ message }) => message))
        .toMatch(/^TIMEOUT: .*a script may be stuck/);
      expect(await tab.run('reload')).toContain('Status: 200');
      expect(await tab.title()).toBe('fresh');
    },
  );

  test.each(['onbeforeunload', 'onpagehide'])('a page that loops in %s can be left', async (handler) => {
    const tab = await withButton(`${handler} = () => { for (;;); }`);
    await tab.click('button');
    expect(await tab.run('navigate', { url: `${tab.site.url}/?next` })).toContain('Status: 200');
  });

  test('a stuck page can be described and closed', async () => {
    const tab = await withButton('for (;;);');
    await expect(tab.click('button', BRIEFLY)).rejects.toThrow(/^TIMEOUT/);
    expect(await tab.page.describe()).toEqual({ title: 'fresh', url: `${tab.site.url}/` });
    await tab.page.close();
    await expect(tab.run('snapshot')).rejects.toThrow(/^TAB_NOT_FOUND/);
  });

  test('an evaluation that loops is ended, and the page lives on', async () => {
    const tab = await withButton('');
    await expect(tab.evaluate('for (;;);', BRIEFLY)).rejects.toThrow(/^TIMEOUT/);
    expect(await tab.title()).toBe('fresh');
  });

  test('a stuck cross-site frame is marked, and the rest of the page works', async () => {
    const tab = await browser.load({
      '/': `<button onclick="frames[0].postMessage(0, '*'); document.title += 'x'">Go</button><iframe src="{{other}}/frame"></iframe>`,
      '/frame': '<script>onmessage = () => { for (;;); }</script>',
    });
    await tab.click('button');
    await expect.poll(() => tab.outline()).toContain('iframe unresponsive');
    expect(await tab.click('button')).toContain('Title: "xx"');
  });

  test('a crash ends the call in progress, and a reload brings the page back', async () => {
    const tab = await withButton('');
    const waiting = tab.run('wait_for', { text: 'never' });
    tab.page.tab.session.sendMayFail('Page.crash');
    await expect(waiting).rejects.toThrow(/^PAGE_CRASHED/);
    await tab.run('reload');
    expect(browser.changes.slice(-2)).toEqual([`${tab.page.id} crashed`, `${tab.page.id} recovered`]);
    expect(await tab.title()).toBe('fresh');
  });
});
