import { expect, test } from 'vitest';
import { drive, reply, useBrowser } from '../../../support/page.ts';
import { pdfOf } from '../../../support/pdf.ts';

const browser = useBrowser();

const INVOICE = pdfOf('Total due 418 EUR');
const served = (body, headers) => reply(200, body, { 'content-type': 'application/pdf', ...headers });

test('a linked PDF is read page by page, and downloaded', async () => {
  const file = pdfOf('Terms', 'Prices');
  const tab = await browser.open({ '/': '<a href="/offer.pdf">Offer</a>', '/offer.pdf': served(file) });
  expect(await tab.click('a')).toContain('This is a PDF. Read it with browser_get_text');
  expect(await tab.run('get_text')).toBe('[Page 1 of 2]\nTerms\n\n[Page 2 of 2]\nPrices');
  const [listed] = await browser.pages.downloads(5_000, tab.context());
  expect(JSON.parse(listed.text)).toMatchObject([{ name: 'offer.pdf', state: 'completed' }]);
  expect(String(tab.files.stored.get('offer.pdf'))).toBe(file);
});

test('a blob PDF in a new tab is read, even after its address was revoked', async () => {
  const tab = await browser.open('<button onclick="window.open(address)">Invoice</button>');
  await tab.evaluate(
    `window.address = URL.createObjectURL(new Blob([${JSON.stringify(INVOICE)}], { type: 'application/pdf' }))`,
  );
  await tab.click('button');
  const popup = drive([...browser.tabs].at(-1));
  await expect.poll(() => popup.run('get_text'), { timeout: 20_000 }).toBe('Total due 418 EUR');
  await tab.evaluate('URL.revokeObjectURL(address)');
  expect(await popup.run('get_text')).toBe('Total due 418 EUR');
});

test('a PDF that answers a form is read without another request', async () => {
  const tab = await browser.open({
    '/': '<form method="post" action="/invoice"><button>Print</button></form>',
    '/invoice': served(INVOICE),
  });
  await tab.click('button');
  expect(await tab.run('get_text')).toBe('Total due 418 EUR');
  expect(tab.site.requests.filter((line) => line.endsWith('/invoice'))).toEqual(['POST /invoice']);
});

test('a PDF in a frame is part of the text of its page', async () => {
  const tab = await browser.load({ '/': '<h1>Order</h1><iframe src="/a.pdf"></iframe>', '/a.pdf': served(INVOICE) });
  expect(await tab.run('get_text')).toMatch(/^Order\s+Total due 418 EUR$/);
});

test('a screenshot of a PDF waits for the viewer', async () => {
  const tab = await browser.open({ '/': served(INVOICE) });
  const [image] = await tab.blocks('screenshot');
  expect(await tab.pixel(image, 1_000, 100)).toBe('255,255,255');
});

test('a damaged PDF is an error that says what to do', async () => {
  const tab = await browser.open({ '/': served('%PDF-1.4 and no more') });
  await expect(tab.run('get_text')).rejects.toThrow(/The PDF cannot be read.*browser_downloads/);
});
