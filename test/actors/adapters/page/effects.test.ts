import { describe, expect, test } from 'vitest';
import { bare, reply, script, stopDriverClocks, useBrowser } from '../../../support/page.ts';

const browser = useBrowser();

/** What a click on a button with this handler reports, after the line that says what was clicked. */
async function effectOf(handler, rest = '', pages = {}) {
  const tab = await browser.open({ '/': `<button id="it" onclick="${handler}">Go</button>${rest}`, ...pages });
  return bare(await tab.click('#it'))
    .replace('Clicked button "Go" @.\n', '')
    .replaceAll(tab.site.url, '');
}

describe('an action reports', () => {
  test('that nothing changed', async () => {
    expect(await effectOf('')).toBe('Nothing changed.');
  });

  test('that only a style changed', async () => {
    expect(await effectOf(`this.className = 'on'`)).toMatch(/^Nothing changed in any text or control/);
  });

  test('that a timer may yet change something', async () => {
    expect(await effectOf('setTimeout(() => {}, 50_000)')).toMatch(/^Nothing changed\. The page has set a timer/);
  });

  test('lines that appeared, changed and went', async () => {
    const rest = '<p id="a">1 item</p><p id="b">Empty</p><a id="c" href="#" hidden>Undo</a>';
    expect(await effectOf(`a.textContent = '2 items'; b.remove(); c.hidden = false`, rest)).toBe(
      '~ text "2 items"\n+ link "Undo" @\n- text "Empty"',
    );
  });

  test('a toast that was only transparent', async () => {
    expect(await effectOf('toast.style.opacity = 1', '<p id="toast" style="opacity: 0">Saved</p>')).toBe(
      '+ text "Saved"',
    );
  });

  test('what a short timer shows', async () => {
    const tab = await browser.open(`<button onclick="setTimeout(() => document.body.append('Saved'), 30)">Go</button>`);
    await stopDriverClocks(tab);
    await tab.run('reload');
    expect(bare(await tab.click('button'))).toBe('Clicked button "Go" @.\n+ text "Saved"');
  });

  test('a new title and address', async () => {
    expect(await effectOf(`history.pushState(0, '', '/cart'); document.title = 'Cart'`)).toBe(
      'URL: /cart\nTitle: "Cart"',
    );
  });

  test('a new page, with its status and its first lines', async () => {
    expect(await effectOf(`location = '/next'`, '', { '/next': '<title>Next</title><button>Back</button>' })).toBe(
      'URL: /next\nStatus: 200\nTitle: "Next"\n+ button "Back" @',
    );
  });

  test('a failed request with the start of its body, and what the page made of it', async () => {
    const handler = `fetch('/pay', { method: 'POST' }).then((r) => r.text()).then(() => document.body.append('Sorry'))`;
    expect(await effectOf(handler, '', { '/pay': reply(500, 'card declined') })).toBe(
      'Failed request: POST /pay 500 "card declined"\n+ text "Sorry"',
    );
  });

  test('a request that is still open as pending', async () => {
    expect(await effectOf(`fetch('/slow')`, '', { '/slow': () => {} })).toBe('Request: GET /slow pending');
  });

  test('an exception at its place in the source', async () => {
    const map = { version: 3, sources: ['/src/cart.ts'], names: [], mappings: 'AAWI' };
    const effect = await effectOf('save()', '<script src="/app.js"></script>', {
      '/app.js': script('function save() { throw new Error("no cart") }\n//# sourceMappingURL=app.js.map'),
      '/app.js.map': reply(200, JSON.stringify(map)),
    });
    expect(effect).toBe('Console error: Uncaught Error: no cart (at save, /src/cart.ts:12:5)');
  });

  test("the browser's own complaint about a form", async () => {
    expect(await effectOf('f.requestSubmit()', '<form id="f"><input aria-label="Email" required></form>')).toContain(
      'The form refused textbox "Email": "Please fill out this field."',
    );
  });

  test('a change in another frame', async () => {
    const tab = await browser.load({
      '/': `<iframe src="/frame"></iframe><p id="note"></p>`,
      '/frame': `<button onclick="top.note.textContent = 'Paid'">Pay</button>`,
    });
    expect(await tab.click('button')).toContain('+ text "Paid"');
  });

  test('a file chooser', async () => {
    expect(await effectOf('picker.click()', '<input id="picker" type="file" hidden>')).toContain('Use browser_upload');
  });

  test('no more than a screenful', async () => {
    const effect = await effectOf(`document.body.insertAdjacentHTML('beforeend', '<p>Row</p>'.repeat(500))`);
    expect(effect.split('\n')).toHaveLength(31);
    expect(effect).toMatch(/And 470 more lines: see browser_snapshot.$/);
  });
});

test('a ref in a report works at once', async () => {
  const tab = await browser.open(
    `<button onclick="next.hidden = false">Go</button><p id="next" hidden onclick="document.title = 'next'">Next</p>`,
  );
  await tab.click(/\+ clickable "Next" (@e\d+)/.exec(await tab.click('button'))[1]);
  expect(await tab.title()).toBe('next');
});

test('a poll, a ticker and an animation stay out of a report', async () => {
  const tab = await browser.open({
    '/': `<style>@keyframes spin { to { rotate: 1turn } }</style>
      <button onclick="fetch('/save').then((r) => r.text()).then(() => (note.textContent = 'Saved'))">Go</button>
      <p id="note"></p><p id="clock"></p><p style="animation: spin 1s infinite; width: 9px; margin: 50px">*</p>
      <script>
        let ticks = 0;
        setInterval(() => {
          fetch('/poll?' + ticks);
          console.error('offline', ticks);
          clock.textContent = 'tick ' + ticks++;
        }, 50);
      </script>`,
    '/poll': reply(503),
    '/save': reply(200, 'ok'),
  });
  const ticks = await tab.evaluate('ticks');
  await expect.poll(() => tab.evaluate('ticks')).toBeGreaterThan(ticks + 6);
  expect(bare(await tab.click('button'))).toBe('Clicked button "Go" @.\nRequest: GET /save 200\n+ text "Saved"');
});

test('a request that the same code made once before is not taken for a poll', async () => {
  const tab = await browser.open({
    '/': `<button onclick="load(2)">Next</button>
      <script>const load = (page) => Promise.resolve().then(() => fetch('/items?page=' + page)); load(1);</script>`,
    '/items': (request, response) => response.writeHead(request.url.endsWith('1') ? 200 : 500).end(),
  });
  expect(await tab.click('button')).toContain('Failed request: GET /items?page=2 500');
});
