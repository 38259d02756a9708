import { describe, expect, test } from 'vitest';
import { offsetInHtml } from '../../../../actors/adapters/page/audit/long-tasks.ts';
import { figuresOf } from '../../../../actors/adapters/page/audit/performance.ts';
import { formatAudit } from '../../../../actors/adapters/page/audit/report.ts';
import { transformSync } from 'esbuild';
import { bare, heldReply, reply, script, useBrowser } from '../../../support/page.ts';

const browser = useBrowser();

const page = (body) => `<html lang="en"><title>Shop</title><main><h1>Shop</h1>${body}</main>`;
const withPolicy = (policy, body) =>
  reply(200, `<!doctype html>${page(body)}`, { 'content-type': 'text/html', 'content-security-policy': policy });
const LONG = 'The harbour master keeps a list of every boat that comes in, and of every one that leaves again.';
const FAR = '<div style="height: 3000px"></div>';

/** The id of the element that each place of a report starts with. */
async function idsIn(tab, report) {
  const ids = [];
  for (const [, selector] of report.matchAll(/^ {2}.*?(@e\d+)/gm))
    ids.push(await tab.evaluate('element.id', { selector }));
  return ids;
}

describe('an audit', () => {
  test('of a sound page is one line', async () => {
    const tab = await browser.load(page('<p>Boats</p><label>Name <input></label>'));
    expect(await tab.run('audit', { checks: ['accessibility', 'layout'] })).toBe(
      'No problems found at 1280x720 (layout, accessibility).',
    );
  });

  test('reaches frames of any site, sandboxes and shadow roots, under a strict policy', async () => {
    const tab = await browser.load({
      '/': page(`<iframe title="a" src="/strict"></iframe><iframe title="b" src="{{other}}/sandboxed"></iframe>
        <iframe hidden src="/strict"></iframe><x-a></x-a><x-b></x-b><div id="module"></div><script>
        for (const [tag, mode] of [['x-a', 'open'], ['x-b', 'closed']])
          customElements.define(tag, class extends HTMLElement {
            constructor() { super(); this.attachShadow({ mode }).innerHTML = '<input id="' + mode + '">' }
          })</script>`),
      '/strict': withPolicy("default-src 'none'; require-trusted-types-for 'script'", '<input id="strict">'),
      '/sandboxed': withPolicy('sandbox', '<input id="sandboxed">'),
    });
    const report = await tab.run('audit', { checks: ['accessibility'] });
    expect(report).toMatch(/^1 problem .*\n\[critical\] Form elements must have labels \(label\)\. Fix: Add a <label/);
    const hints = [...report.matchAll(/hint="(\w+)" @e/g)].map(([, hint]) => hint);
    expect(hints.sort()).toEqual(['closed', 'open', 'sandboxed', 'strict']);
  });

  test('that leaves a frame out does not pass for a clean one', async () => {
    const tab = await browser.load({
      '/': page('<iframe title="Map" src="/broken"></iframe>'),
      '/broken': (request) => request.socket.destroy(),
    });
    expect(await tab.run('audit', { checks: ['layout'] })).toMatch(/^Incomplete: .* Not audited: iframe "Map" @e/);
  });

  test('keeps to a selector, with the frames in it', async () => {
    const tab = await browser.load({
      '/': page('<input id="out"><form><input id="in" name="children"><iframe title="a" src="/frame"></iframe></form>'),
      '/frame': '<input id="framed">',
    });
    const report = await tab.run('audit', { selector: 'form', checks: ['accessibility'] });
    expect(await idsIn(tab, report)).toEqual(['in', 'framed']);
  });

  test('is not seen by the page, and cannot be broken by it', async () => {
    const tab = await browser.load(
      page(`<input id="bare">${FAR}<p style="color: #ccc">Faint</p><script>
        const seen = [], globals = Object.keys(window).length;
        new MutationObserver(() => seen.push('mutation')).observe(document, { subtree: true, childList: true, attributes: true });
        for (const type of ['scroll', 'focusin', 'message', 'resize']) addEventListener(type, () => seen.push(type), true);
        Element.prototype.getAttribute = window.getComputedStyle = window.PerformanceObserver = null</script>`),
    );
    const requests = () => tab.site.requests.filter((each) => !each.includes('favicon'));
    const report = await tab.run('audit');
    expect(bare(report)).toContain('p "Faint" @: #cccccc on #ffffff is 1.6:1, needs 4.5:1');
    expect(await tab.evaluate('[seen, Object.keys(window).length - globals]')).toEqual([[], 0]);
    expect(requests()).toEqual(['GET /']);
  });
});

describe('the layout check', () => {
  const box = (style, body) => `<div style="position: relative; ${style}">${body}</div>`;
  const clip = (style, body) => box(`width: 200px; overflow: hidden; ${style}`, body);
  const over = (style) => `<div style="position: absolute; inset: 0; ${style}"></div>`;
  const slides =
    '<div class="item" style="flex: 0 0 180px; height: 90px">A slide <a href="/">with a link</a></div>'.repeat(3);
  const bar = (side) =>
    `<div style="position: fixed; ${side}: 0; left: 0; right: 0; height: 150px; background: red"></div>`;

  test.each([
    ['too wide', '<section><div id="it" style="width: 2400px"><p>One</p><p><b>Two</b></p></div></section>'],
    ['too wide', '<div style="display: flex"><div><div id="it" style="width: 2400px">One</div></div></div>'],
    ['a row does not wrap', `<nav id="it" style="display: flex">${'<b style="flex: 0 0 400px">A</b>'.repeat(6)}</nav>`],
    ['text does not wrap', `<p id="it">${'w'.repeat(300)}</p>`],
    ['Text is clipped', clip('white-space: nowrap', `<p id="it">${LONG}</p>`)],
    ['Text is clipped', FAR + clip('height: 20px', `<span id="it">${LONG}</span>`)],
    ['A control is clipped', clip('white-space: nowrap', '<button id="it" style="margin-left: 300px">Pay</button>')],
    ['A control is covered', box('', `<button id="it">Pay</button>${over('')}`)],
    ['A control is covered', FAR + box('', `<button id="it">Pay</button>${over('background: red')}`)],
    ['Text is covered', box('', `<p id="it">${LONG}</p>${over('background: red')}`)],
    ['A control is covered', `<button id="it" style="position: absolute; bottom: 9px">Pay</button>${bar('bottom')}`],
  ])('names only the culprit: %s (%#)', async (problem, body) => {
    const tab = await browser.load(page(body));
    const report = await tab.run('audit', { checks: ['layout'] });
    expect(report).toContain(`${problem}. Fix: `);
    expect(await idsIn(tab, report)).toEqual(['it']);
  });

  test('passes what is hidden, cut or covered by design', async () => {
    const tab = await browser.load(
      page(`<span style="position: absolute; width: 1px; height: 1px; overflow: hidden">${LONG}</span>
        <a href="/" style="position: absolute; left: -9999px">Skip</a>
        ${clip('white-space: nowrap; text-overflow: ellipsis', LONG)}
        ${clip('display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 1', LONG)}
        ${clip('overflow: auto', `<p style="width: 3000px">${LONG}</p>`)}
        ${clip('display: flex', slides)}${clip('height: 0', LONG)}
        ${box('', `<p>${LONG}</p>${over('')}`)}
        ${FAR}${box('', `${over('background: red')}<button style="position: relative">Pay</button>`)}
        ${bar('bottom')}<p style="position: absolute; top: 650px">${LONG}</p>${FAR}`),
    );
    expect(await tab.run('audit', { checks: ['layout'] })).toBe('No problems found at 1280x720 (layout).');
  });

  test('looks only inside an open modal for covers', async () => {
    const tab = await browser.load(
      page('<button>Pay</button><dialog id="ask"><button>Yes</button></dialog><script>ask.showModal()</script>'),
    );
    expect(await tab.run('audit', { checks: ['layout'] })).toMatch(/^No problems found .* A modal is open/);
  });

  test('tells a phone page with no viewport tag', async () => {
    const tab = await browser.load(page(''));
    await tab.run('emulate', { device: 'iPhone 15' });
    expect(await tab.run('audit', { checks: ['layout'] })).toContain('Fix: Add <meta name="viewport"');
  });
});

describe('the performance check', () => {
  const perf = async (tab) => bare(await tab.run('audit', { checks: ['performance'] }));
  const painted = (tab) =>
    tab.evaluate(
      "new Promise((done) => new PerformanceObserver(() => done(0)).observe({ type: 'largest-contentful-paint', buffered: true }))",
    );

  test('maps a slow handler to its source, and names what was clicked', async () => {
    const source = `// The basket.\n\nfunction total() {\n  for (const end = Date.now() + 300; Date.now() < end; );\n}\npay.onclick = total;`;
    const { code } = transformSync(source, { minifyWhitespace: true, sourcemap: 'inline', sourcefile: 'basket.ts' });
    const tab = await browser.load({
      '/': page('<button id="pay">Pay</button><script src="/app.js"></script>'),
      '/app.js': script(code),
    });
    await painted(tab);
    expect(await perf(tab)).toMatch(/LCP [\d.]+ m?s, CLS 0.000, INP unknown \(no interaction yet\)/);
    await tab.click('#pay');
    await expect
      .poll(() => perf(tab))
      .toMatch(/INP is .*\n {2}button "Pay" @: click waited[^]* {2}total, \/basket.ts:3:\d+: /);
  });

  test('names what shifted, and a heavy request', async () => {
    const data = heldReply('x'.repeat(600_000), {});
    const tab = await browser.load({
      '/': page(`<div id="ad"></div><p style="height: 600px">${LONG}</p><script>
        fetch('/data?token=abc123xyz').then((it) => it.text()).then(() => (ad.style.height = '400px'))</script>`),
      '/data': data,
    });
    await painted(tab);
    data.release();
    await expect.poll(() => perf(tab)).toMatch(/CLS is 0\.\d+ .*\n {2}p "The harbour.*" @: moved 4\d\d px/);
    expect(await perf(tab)).toMatch(/Heavy requests.*\n {2}\/data\?token=\[masked\]: 60\d kB/);
  });

  test('does not call a request pending whose answer the page never read', async () => {
    const tab = await browser.load({ '/': page(''), '/ping': reply(200, 'x', { 'cache-control': 'no-store' }) });
    await tab.evaluate('fetch("/ping").then((it) => void (window.kept = it))');
    tab.page.tab.network.listed.at(-1).beganAt -= 5_000;
    expect(await perf(tab)).not.toContain('pending');
  });

  test('says that throttling is on, and that the route has changed', async () => {
    const tab = await browser.load(page(`<script>history.pushState(0, '', '/basket')</script>`));
    await tab.run('emulate', { network: '4g' });
    expect(await perf(tab)).toMatch(/Throttling is on \(network 4g\).* count from the load of \/\. Reload/);
  });

  test('says that a buffer overflowed', async () => {
    const tab = await browser.load(page('<p id="it">Boats</p>'));
    await tab.evaluate(`for (let n = 0; n < 170; n++) {
      it.style.marginTop = (n % 2) * 90 + 'px';
      await new Promise(requestAnimationFrame);
    }`);
    expect(await perf(tab)).toContain("Chromium's buffer overflowed, so CLS may be too low.");
  });

  test('gives no figure that the buffers cannot tell', () => {
    expect(figuresOf({ hiddenAtMs: 0, inp: { value: 16 }, interactions: 3, longTasks: [] })).toBe(
      'LCP unknown (loaded in a background tab), CLS unknown, INP under 104 ms, 0 long tasks in scripts.',
    );
  });

  test('finds the inline script that an offset is in, unless several fit', () => {
    const html = '<script>let a = 1</script>\r\n<script>\r\nfunction slow() {}</script>';
    expect(offsetInHtml(html, { position: 14, functionName: 'slow', isWholeScript: false })).toBe(html.indexOf('()'));
    expect(offsetInHtml(html, { position: 0, functionName: '', isWholeScript: true })).toBeUndefined();
  });
});

test('a long report comes worst first, in pages under 4 kB that hold every place once', () => {
  const findings = Array.from({ length: 30 }, (_, rule) => ({
    severity: rule === 29 ? 'critical' : 'minor',
    problem: `Rule ${rule}`,
    fix: 'Mend it.',
    places: Array.from({ length: 8 }, (_, place) => `${'船'.repeat(40)} @e${rule * 8 + place}`),
  }));
  const pages = [];
  for (let offset = '0'; offset; offset = /offset=(\d+)/.exec(pages.at(-1))?.[1])
    pages.push(formatAudit({ checks: [{ check: 'layout', findings }], subject: 'here', notes: [] }, Number(offset)));
  expect(pages[0].split('\n')[1]).toBe('[critical] Rule 29, 3 of 8 shown. Fix: Mend it.');
  expect(Math.max(...pages.map((each) => Buffer.byteLength(each)))).toBeLessThan(4_000);
  const refs = pages.join().match(/@e\d+/g);
  expect([refs.length, new Set(refs).size]).toEqual([240, 240]);
});
