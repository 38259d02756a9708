import { extractText, getDocumentProxy } from 'unpdf';
import { describe, expect, test } from 'vitest';
import { pageTools } from '../../../../protocol/tools/page-tools.ts';
import { bare, sizeOf, useBrowser } from '../../../support/page.ts';

const browser = useBrowser();

describe('compare', () => {
  const SHOP = `<h1>Shop</h1><input autofocus><p id="stock">12 in stock</p><iframe src="{{other}}/frame"></iframe>
    <div style="height: 3000px"></div><footer><button id="pay"><b>Pay</b></button></footer>`;
  async function withBaseline(args = {}, pages = { '/': SHOP, '/frame': '<a href="/">Help</a>' }) {
    const tab = await browser.load(pages);
    await tab.run('screenshot', { ...args, path: 'old.png' });
    return {
      ...tab,
      compare: async (more) => bare(await tab.run('screenshot', { ...args, compare: 'old.png', ...more })),
    };
  }

  test('of the same picture is one line', async () => {
    const tab = await withBaseline();
    expect(await tab.blocks('screenshot', { compare: 'old.png' })).toEqual([
      { type: 'text', text: 'No difference from "old.png" (1280x720).' },
    ]);
  });

  test('names each changed region, in a frame too, and saves the new picture', async () => {
    const tab = await withBaseline();
    await tab.evaluate('stock.textContent = "11 in stock"');
    await tab.evaluate('element.style.background = "#f3f3f3"', { selector: 'iframe >>> a' });
    expect(await tab.compare({ path: 'new.png' })).toMatch(
      /in 2 regions:\n.*: link "Help" @\n.*: p "11 in stock" @\n.*\nSaved new.png/,
    );
    expect(await tab.compare({ compare: 'new.png' })).toMatch(/^No difference/);
  });

  test('of a long page shows the part that changed', async () => {
    const tab = await withBaseline({ fullPage: true });
    await tab.evaluate('pay.style.color = "red"');
    const [image, { text }] = await tab.blocks('screenshot', { fullPage: true, compare: 'old.png' });
    expect(bare(text)).toMatch(/at \d+,3\d{3}: button "Pay" @\n.* It shows 1280x\d+ at 0,3\d{3}/);
    expect(sizeOf(image)[1]).toBeLessThan(300);
  });

  test('of an element works on a dense screen', async () => {
    const tab = await browser.load(`<meta name="viewport" content="width=device-width">${SHOP}`);
    await tab.run('emulate', { device: 'iPhone 15' });
    await tab.run('screenshot', { selector: 'footer', path: 'old.png' });
    await tab.evaluate('pay.style.color = "red"');
    expect(await tab.run('screenshot', { selector: 'footer', compare: 'old.png' })).toMatch(
      /1 region:\n.*: button "Pay"/,
    );
  });

  test('refuses another size, a lossy or damaged picture and any other file, and saves nothing', async () => {
    const tab = await withBaseline({}, 'Boats');
    const { stored } = tab.files;
    for (const path of ['old.jpg', 'old.webp']) await tab.run('screenshot', { path });
    stored.set('cut.png', stored.get('old.png').subarray(0, 200)).set('note.png', 'Hello').set('empty.png', '');
    for (const [args, error] of [
      [{ region: { x: 0, y: 0, width: 90, height: 50 } }, 'is 1280x720 and the new picture is 90x50'],
      [{ compare: 'old.jpg' }, 'is a JPEG, whose compression'],
      [{ compare: 'old.webp' }, 'is a WebP, whose compression'],
      [{ compare: 'cut.png' }, 'is a damaged PNG'],
      [{ compare: 'note.png' }, 'is not a PNG'],
      [{ compare: 'empty.png' }, 'is not a PNG'],
    ])
      await expect(tab.compare({ ...args, path: 'new.png' })).rejects.toThrow(error);
    expect(stored.has('new.png')).toBe(false);
  });
});

describe('a PDF', () => {
  const textIn = async (bytes) =>
    (await extractText(await getDocumentProxy(new Uint8Array(bytes)), { mergePages: true })).text;

  test('has all of the page, in its print styles', async () => {
    const tab = await browser.load(
      '<style>@media print { nav { display: none } }</style><nav>Menu</nav>One<p style="break-before: page">Two',
    );
    expect(await tab.run('screenshot', { format: 'pdf', path: 'page.pdf' })).toBe('Saved page.pdf (2 pages).');
    expect(await textIn(tab.files.stored.get('page.pdf'))).toMatch(/^One\sTwo$/);
  });

  test('holds no secret, and leaves the page as it was', async () => {
    const tab = await browser.load({
      '/': `<title>Hi tide-5f3a</title><input id="word" type="password" value="tide-5f3a"><input value="Ann">
        <p>It is <b>tide</b>-5f3a here</p><a href="/?word=tide-5f3a">Link</a><p id="late"></p><iframe src="{{other}}/card"></iframe>
        <script>onbeforeprint = () => (late.textContent = 'Copy ' + word.value); onafterprint = () => late.replaceChildren()</script>`,
      '/card': 'Card <input autocomplete="cc-number" value="4242 4242 4242 4242"> <i>4242424242424242</i>',
    });
    await tab.run('snapshot');
    await tab.evaluate('word.type = "text"');
    const html = () => tab.evaluate('document.documentElement.outerHTML');
    const before = await html();
    expect(await tab.run('screenshot', { path: 'page.pdf' })).toContain('is masked in it');
    const pdf = tab.files.stored.get('page.pdf');
    const text = await textIn(pdf);
    expect(text).toMatch(/Ann\sIt is •+ here\sLink\sCopy •+\sCard\s•+/);
    expect(text + pdf.toString('latin1')).not.toMatch(/tide|4242 ?4242/);
    expect(await html()).toBe(before);
  });

  test.each([
    [{ format: 'pdf' }, 'a path that ends in .pdf'],
    [{ format: 'pdf', path: 'page.png' }, 'a path that ends in .pdf'],
    [{ path: 'page.pdf', selector: 'p' }, 'Leave out selector'],
  ])('is refused for %o', async (args, error) => {
    const tab = await browser.open();
    await expect(tab.run('screenshot', args)).rejects.toThrow(error);
  });
});

test("a task compares no file, and the person's own browser prints none", () => {
  const { inTask, inOwnBrowser } = pageTools.screenshot.policy;
  expect(inTask.refusalFor({ compare: 'old.png' })).toContain('cannot read files');
  expect(inOwnBrowser.refusalFor({ path: 'page.pdf' })).toContain('cannot print');
  expect([inTask.refusalFor({}), inOwnBrowser.refusalFor({ compare: 'old.png' })]).toEqual([undefined, undefined]);
});
