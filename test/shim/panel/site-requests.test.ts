import { readFile } from 'node:fs/promises';
import { beforeEach, describe, expect, test } from 'vitest';
import { sharedSetUp } from '../../support/clean-up.ts';
import { pdfOf } from '../../support/pdf.ts';
import { atPanel, clickOnArrival } from '../../support/person.ts';
import { serve } from '../../support/site.ts';

const INVOICE = pdfOf('Total due 418 EUR');

const PAGE = `<title>Shop</title>
  <script>
    const locate = (method = 'getCurrentPosition') => navigator.geolocation[method](
      ({ coords }) => (window.outcome = coords.latitude + ' ' + coords.longitude),
      ({ code }) => (window.outcome = 'error ' + code),
    );
    const notify = () => Notification.requestPermission().then((answer) => {
      window.outcome = answer;
      new Notification('Order shipped', { body: 'It comes on Friday' });
    });
  </script>
  <button id="locate" onclick="locate()">Locate</button>
  <button id="watch" onclick="locate('watchPosition')">Watch</button>
  <button id="notify" onclick="notify()">Notify</button>
  <button id="camera" onclick="navigator.mediaDevices.getUserMedia({ video: true })">Camera</button>
  <button id="screen" onclick="navigator.mediaDevices.getDisplayMedia()">Screen</button>
  <button id="print" onclick="print()">Print</button>`;

const PAGES = {
  '/': PAGE,
  '/rewritten': `<button onclick="document.write('<title>Shop</title>Receipt'); document.close(); print()">Print</button>`,
  '/framed': `<button onclick="frames[0].print()">Print</button><iframe src="/invoice.pdf"></iframe>`,
  '/invoice.pdf': (_, response) => response.writeHead(200, { 'content-type': 'application/pdf' }).end(INVOICE),
};

const shared = sharedSetUp(() =>
  atPanel(PAGES, { screen: { permissions: ['geolocation'], geolocation: { latitude: 48.85, longitude: 2.35 } } }),
);

/** Each test has an origin of its own, and so no earlier answers. */
let site;
beforeEach(async () => {
  site = await serve(PAGES);
  await shared.agent.goto(site.url);
  await expect.poll(() => shared.address.inputValue()).toContain(String(site.port));
});

const outcome = () => shared.page('window.outcome');
const positionField = () => shared.person.getByRole('textbox', { name: 'Latitude, longitude' });

async function allowAt(position: string) {
  await positionField().fill(position);
  await shared.button('Allow').click();
}

describe('a request for the location', () => {
  test("gets the position that the person's own browser supplies", async () => {
    await shared.clickOn('#watch');
    await shared.button('Use my location').click();
    await expect.poll(() => positionField().inputValue()).toBe('48.85000, 2.35000');
    await shared.button('Allow').click();
    await outcome().toBe('48.85 2.35');
  });

  test('waits for a valid position, which is kept for that origin and user only', async () => {
    const { agent, clickOn } = shared;
    await clickOn('#locate');
    await allowAt('95, 10');
    await allowAt('51.5, -0.12');
    await outcome().toBe('51.5 -0.12');
    const locateAt = async (url) => {
      await agent.goto(url);
      await agent.call('click', { selector: '#locate' });
    };
    await locateAt(site.other);
    await outcome().toBe('error 1');
    await locateAt(site.url);
    await outcome().toBe('51.5 -0.12');
    await agent.call('new_tab', { user: 'admin' });
    await locateAt(site.url);
    await outcome().toBe('error 1');
  });

  test('stays blocked until the person resets that in Site information', async () => {
    const { agent, person, clickOn, button, sees } = shared;
    await clickOn('#locate');
    await button('Block').click();
    await outcome().toBe('error 1');
    expect(await agent.call('click', { selector: '#locate' })).toContain('which the person has blocked');
    await button('Site information').click();
    await sees('Blocked');
    await button('Reset location').click();
    await button('Reset location').waitFor({ state: 'detached' });
    await person.keyboard.press('Escape');
    await clickOn('#locate');
    await button('Not now').click();
  });

  test("that an agent's action makes is refused at once, although the person watches", async () => {
    expect(await shared.agent.call('click', { selector: '#locate' })).toContain(
      'Refused: the page asked for permission',
    );
    await outcome().toBe('error 1');
  });

  test('is refused when the person hides the panel', async () => {
    const { person, clickOn, sees, view } = shared;
    await clickOn('#locate');
    await sees('wants to know your location');
    await person.keyboard.press('Control+Alt+b');
    await outcome().toBe('error 1');
    await person.keyboard.press('Control+Alt+b');
    await view.locator('canvas').waitFor();
  });
});

test('notifications are not allowed by the second half of a double click, and are shown once they are', async () => {
  const { person, clickOn, button, sees, agent } = shared;
  await clickOnArrival(person.locator('.page-area'), 'wants to show notifications', 'Allow');
  await clickOn('#notify');
  await button('Allow').click({ trial: true });
  expect(await agent.evaluate('Notification.permission')).not.toBe('granted');
  await button('Allow').click();
  await sees(`Notification from 127.0.0.1:${site.port}: Order shipped — It comes on Friday`);
  await outcome().toBe('granted');
});

test.each([
  ['#camera', 'to use your camera'],
  ['#screen', 'to share your screen'],
])('%s is refused with a notice', async (selector, asked) => {
  await shared.clickOn(selector);
  await shared.sees(`The page asked ${asked}`);
});

describe('printing', () => {
  async function savedBy(act: () => Promise<unknown>) {
    const [download] = await Promise.all([shared.person.waitForEvent('download'), act()]);
    return { name: download.suggestedFilename(), text: await readFile(await download.path(), 'latin1') };
  }
  const savedFromCard = () => savedBy(() => shared.button('Save PDF').click());
  const PRINTED = { name: 'Shop.pdf', text: expect.stringMatching(/^%PDF-.*\/Title \(Shop\)/s) };

  test('by Ctrl+P saves the page as a PDF', async () => {
    expect(await savedBy(() => shared.view.press('Control+p'))).toEqual(PRINTED);
  });

  test('from the menu does too', async () => {
    await shared.button('More').click();
    expect(await savedBy(() => shared.button('Print to PDF').click())).toEqual(PRINTED);
  });

  test('by window.print() asks first', async () => {
    await shared.clickOn('#print');
    expect(await savedFromCard()).toEqual(PRINTED);
  });

  test('by a page that has rewritten itself asks too', async () => {
    await shared.agent.goto(`${site.url}/rewritten`);
    await shared.clickOn('button');
    expect((await savedFromCard()).text).toEqual(PRINTED.text);
  });

  test('by a frame that shows a PDF saves that file', async () => {
    await shared.agent.call('navigate', { url: `${site.url}/framed`, waitUntil: 'load' });
    await shared.clickOn('button');
    expect((await savedFromCard()).text).toBe(INVOICE);
  });

  test("by the PDF viewer's icon saves that file, and the viewer goes on", async () => {
    const { agent, person, view, colourAt } = shared;
    await agent.goto(`${site.url}/invoice.pdf`);
    await expect.poll(() => colourAt(0.3, 0.02)).toBe('000');
    const { x, y, width } = await view.boundingBox();
    const card = person.getByRole('alertdialog', { name: 'Print this document?' });
    // The icon does nothing until the document has loaded.
    await expect
      .poll(() => person.mouse.click(x + width - 68, y + 28).then(() => card.count()), { interval: 500 })
      .toBe(1);
    expect(await savedFromCard()).toEqual({ name: 'invoice.pdf', text: INVOICE });
    expect(await agent.call('get_text')).toContain('Total due');
  });
});
