import { describe, expect, test } from 'vitest';
import { bare, reply, sizeOf, useBrowser } from '../../../support/page.ts';

const browser = useBrowser();

describe('get_text', () => {
  test('has frames and shadow roots in their places, and nothing hidden', async () => {
    const tab = await browser.load({
      '/': `<div>One</div><div hidden>no</div><iframe src="{{other}}/frame"></iframe>
        <div><template shadowrootmode="open"><style>b {}</style>Three</template>no</div>`,
      '/frame': 'Two',
    });
    expect(await tab.run('get_text')).toBe('One\nTwo\nThree');
  });

  test('as Markdown keeps headings, links, lists, code and tables', async () => {
    const tab = await browser.open(`<h2>Plans</h2><ul><li><a href="/a">Help</a></ul><pre>a\n  b</pre>
      <table><tr><td>Plan<td>Price<tr><td rowspan="2">Team<td>4|0<tr><td>50</table>`);
    expect((await tab.run('get_text', { format: 'markdown' })).split(/\n+/)).toEqual([
      '## Plans',
      `-   [Help](${tab.site.url}/a)`,
      '```',
      'a',
      '  b',
      '```',
      '| Plan | Price |',
      '| --- | --- |',
      '| Team | 4\\|0 |',
      '| Team | 50 |',
    ]);
  });

  test('is paged without splitting a character', async () => {
    const whole = `a${'🎉'.repeat(15_000)}`;
    const tab = await browser.open(`<p style="font-size: 0">${whole}`);
    const pages = [];
    for (let offset = 0; !Number.isNaN(offset);) {
      const [page, note] = await tab.blocks('get_text', { offset });
      pages.push(page.text);
      offset = Number(/offset=(\d+)/.exec(note?.text)?.[1]);
    }
    expect(pages.length).toBeGreaterThan(1);
    expect(pages.join('') === whole).toBe(true);
    await expect(tab.run('get_text', { offset: 99_999 })).rejects.toThrow(
      /^INVALID_ARGUMENT: offset 99999 is past the end/,
    );
  });
});

test('get_links gives absolute addresses, from frames too', async () => {
  const tab = await browser.load({
    '/': '<a href="a"><img alt="Logo"></a><iframe src="{{other}}/frame"></iframe>',
    '/frame': '<a href="b">B</a>',
  });
  expect(JSON.parse(await tab.run('get_links'))).toEqual([
    { text: 'Logo', href: `${tab.site.url}/a` },
    { text: 'B', href: `${tab.site.other}/b` },
  ]);
});

describe('get_html', () => {
  test('includes shadow roots', async () => {
    const html = '<div><template shadowrootmode="open"><b>In</b></template></div>';
    expect(await (await browser.open(html)).run('get_html', { selector: 'div' })).toBe(html);
  });

  test('with styles gives the box, and only the declarations that win, with file and line', async () => {
    const css =
      'body { margin: 0; color: teal }\np { margin: 1px; width: 50px !important }\n.card { margin: 7px; width: 9px; height: 20px }';
    const tab = await browser.load({
      '/': '<link rel="stylesheet" href="/a.css"><p class="card">',
      '/a.css': reply(200, css, { 'content-type': 'text/css' }),
    });
    const text = await tab.run('get_html', { selector: 'p', styles: true });
    expect(text).toContain('box: x=7 y=7 width=50 height=20');
    expect(text.split('winning rules:\n')[1].split('\n')).toEqual([
      '  .card { margin: 7px; height: 20px } /a.css:3:1',
      '  p { width: 50px !important } /a.css:2:1',
      '  body { color: teal } /a.css:1:1, inherited',
    ]);
  });
});

describe('evaluate', () => {
  test('takes expressions, statements, await and functions, and describes what JSON cannot', async () => {
    const tab = await browser.open('<p id="note">Hi</p>');
    const cases = [
      ['undefined', null],
      ['{ a: 1 }', { a: 1 }],
      ['const a = 1; a + 1', 2],
      ['const a = 2; // ; 9\na // again', 2],
      ['if (true) { 8 }', 8],
      ['return await Promise.resolve(3)', 3],
      ['async () => 4', 4],
      ['note', '<p id="note">Hi</p>'],
      ['new Map([["k", new Set([1n])]])', { k: ['1'] }],
      ['const o = {}; o.o = o; o', { o: '[Circular]' }],
      ['new RangeError("far")', expect.objectContaining({ name: 'RangeError', message: 'far' })],
    ];
    for (const [expression, value] of cases) expect(await tab.evaluate(expression), expression).toEqual(value);
  });

  test("binds the element in its own frame's world", async () => {
    const tab = await browser.load({
      '/': '<iframe src="{{other}}/frame"></iframe>',
      '/frame': '<p>In</p><script>const own = 7</script>',
    });
    expect(await tab.evaluate('[element.textContent, own]', { selector: 'p' })).toEqual(['In', 7]);
    expect(await tab.evaluate('const end = "!"; (node) => node.textContent + end', { selector: 'p' })).toBe('In!');
  });

  test('runs under a policy that forbids scripts', async () => {
    const headers = {
      'content-type': 'text/html',
      'content-security-policy': "default-src 'none'; require-trusted-types-for 'script'",
    };
    expect(await (await browser.open({ '/': reply(200, 'Hi', headers) })).evaluate('const a = [1]; a')).toEqual([1]);
  });

  test.each([
    [{ expression: 'missing.value' }, /^EVALUATION_FAILED: .*ReferenceError: missing/],
    [{ expression: 'Promise.reject("no")' }, /^EVALUATION_FAILED: The script threw no/],
    [{ expression: 'let 1' }, /^EVALUATION_FAILED: .*SyntaxError/],
    [{ expression: 'new Promise(() => location.reload())' }, /^EVALUATION_FAILED: The page navigated/],
    [{ expression: 'new Promise(() => {})', timeout: 100 }, /^TIMEOUT/],
  ])('fails clearly on %j', async (args, error) => {
    await expect((await browser.open('Hi')).run('evaluate', args)).rejects.toThrow(error);
  });
});

describe('a screenshot', () => {
  const RED = '255,0,0';
  const page = `<body style="margin: 0; height: 2500px">
    <button style="position: absolute; left: 100px; top: 2200px; width: 60px; height: 40px; border: 0; background: red" aria-label="Far"></button>`;

  test('of the viewport has one pixel for each CSS pixel, on a dense screen too', async () => {
    const tab = await browser.open('<meta name="viewport" content="width=device-width">');
    expect(sizeOf((await tab.blocks('screenshot'))[0])).toEqual([1280, 720]);
    await tab.run('emulate', { device: 'iphone 15' });
    expect(sizeOf((await tab.blocks('screenshot'))[0])).toEqual([393, 852]);
  });

  test('of an element shows just that', async () => {
    const tab = await browser.open(page);
    const [image] = await tab.blocks('screenshot', { selector: 'button' });
    expect([sizeOf(image), await tab.pixel(image, 0, 0), await tab.pixel(image, 59, 39)]).toEqual([[60, 40], RED, RED]);
  });

  test('of a region is measured from the viewport', async () => {
    const tab = await browser.open(page);
    await tab.run('scroll', { amount: 1_700 });
    const [image] = await tab.blocks('screenshot', { region: { x: 90, y: 500, width: 20, height: 10 } });
    expect([sizeOf(image), await tab.pixel(image, 9, 0), await tab.pixel(image, 10, 0)]).toEqual([
      [20, 10],
      '255,255,255',
      RED,
    ]);
  });

  test('of a tall page comes in slices', async () => {
    const tab = await browser.open(page);
    const [top, bottom, note] = await tab.blocks('screenshot', { fullPage: true });
    expect([sizeOf(top)[1], sizeOf(bottom)[1], await tab.pixel(bottom, 110, 210)]).toEqual([2_000, 500, RED]);
    expect(note.text).toBe('2 slices, from the top: y=0 to 2000, y=2000 to 2500.');
  });

  test('with annotations draws and lists the refs in view, and leaves the page alone', async () => {
    const tab = await browser.open(`${page}<button style="position: absolute; left: 50px; top: 50px">Near</button>`);
    const html = await tab.run('get_html');
    const [image, legend] = await tab.blocks('screenshot', { annotate: true });
    expect(bare(legend.text)).toBe('button "Near" @');
    expect(await tab.pixel(image, 50, 37)).not.toBe('255,255,255');
    expect(await tab.run('get_html')).toBe(html);
  });

  test('is saved in the format that its path names', async () => {
    const tab = await browser.open('Hi');
    expect(await tab.run('screenshot', { path: 'a.jpg' })).toBe('Saved a.jpg (1280x720).');
    expect(tab.files.stored.get('a.jpg').toString('hex', 0, 2)).toBe('ffd8');
  });

  test('works on a tab that is behind another', async () => {
    const tab = await browser.open('<body style="background: red">');
    await browser.open('Front');
    expect(await tab.pixel((await tab.blocks('screenshot'))[0], 5, 5)).toBe(RED);
  });

  test.each([
    [{ selector: 'p' }, /^ELEMENT_NOT_ACTIONABLE: .* is not visible/],
    [{ selector: 'p', fullPage: true }, /^INVALID_ARGUMENT/],
    [{ region: { x: 5_000, y: 0, width: 9, height: 9 } }, /^INVALID_ARGUMENT: That lies outside the page/],
  ])('with %j is refused', async (args, error) => {
    await expect((await browser.open('<p hidden>')).run('screenshot', args)).rejects.toThrow(error);
  });
});

describe('emulate', () => {
  const READ = `[innerWidth, matchMedia('(prefers-color-scheme: dark)').matches, navigator.language,
    Intl.DateTimeFormat().resolvedOptions().timeZone]`;

  test('holds across a navigation to another site, until it is reset', async () => {
    const tab = await browser.open('Hi');
    const before = await tab.evaluate(READ);
    expect(
      await tab.run('emulate', { width: 500, colorScheme: 'dark', locale: 'de_DE', timezone: 'Pacific/Fiji' }),
    ).toContain('viewport 500x720, colorScheme dark, locale de-DE, timezone Pacific/Fiji, online');
    await tab.run('navigate', { url: tab.site.other });
    expect(await tab.evaluate(READ)).toEqual([500, true, 'de-DE', 'Pacific/Fiji']);
    await tab.run('emulate', { reset: true });
    await tab.run('reload');
    expect(await tab.evaluate(READ)).toEqual(before);
  });

  test('offline fails requests', async () => {
    const tab = await browser.open('Hi');
    await tab.run('emulate', { offline: true });
    expect(await tab.evaluate('fetch("/").then(() => "sent", () => navigator.onLine)')).toBe(false);
  });

  test.each([{ device: 'toaster' }, { locale: 'no such' }, { timezone: 'Mars/Base' }])('refuses %j', async (args) => {
    await expect((await browser.open()).run('emulate', args)).rejects.toThrow(/^INVALID_ARGUMENT/);
  });
});
