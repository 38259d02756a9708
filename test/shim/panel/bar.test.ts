import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { sharedSetUp } from '../../support/clean-up.ts';
import { newInternet, PUBLIC } from '../../support/internet.ts';
import { atPanel } from '../../support/person.ts';
import { serve } from '../../support/site.ts';

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"><rect width="1" height="1"/></svg>`;
const coloured = (title: string, colour: string) => `<title>${title}</title><body style="background: ${colour}">`;

describe('the address bar', () => {
  const shared = sharedSetUp(async () => {
    const search = await serve({ '*': 'Results' });
    return atPanel(
      { '*': 'Page', '/slow': () => undefined },
      { variables: { PORTHOLE_SEARCH_URL: `${search.url}/?q=%s` } },
    );
  });
  const go = (text: string) => shared.address.fill(text).then(() => shared.address.press('Enter'));
  const isAt = (path: string) =>
    expect.poll(() => shared.address.inputValue()).toBe(`127.0.0.1:${shared.site.port}${path}`);

  beforeEach(async () => {
    for (const path of ['/one', '/two']) {
      await go(`127.0.0.1:${shared.site.port}${path}`);
      await expect.poll(shared.urls).toEqual([path]);
      await isAt(path);
    }
  });

  test('Back and Forward move through history', async () => {
    await shared.button('Back').click();
    await isAt('/one');
    await shared.button('Forward').click();
    await isAt('/two');
  });

  test('their shortcuts do too, from the address field as well', async () => {
    for (const key of ['Control+l', 'Control+[', 'Escape']) await shared.person.keyboard.press(key);
    await isAt('/one');
    await shared.person.keyboard.press('Control+]');
    await isAt('/two');
  });

  test('Reload and its shortcut each load the page again', async () => {
    const loads = () => shared.site.requests.filter((request) => request === 'GET /two').length;
    const before = loads();
    await shared.button('Reload').click();
    await expect.poll(loads).toBe(before + 1);
    await shared.person.keyboard.press('Control+r');
    await expect.poll(loads).toBe(before + 2);
  });

  test('Share copies the URL', async () => {
    await shared.button('Share').click();
    await shared.sees('Link copied');
    expect(await shared.person.evaluate(() => navigator.clipboard.readText())).toBe(`${shared.site.url}/two`);
  });

  test('Stop ends a slow load', async () => {
    await go(`${shared.site.url}/slow`);
    await expect.poll(() => shared.site.requests).toContain('GET /slow');
    await shared.button('Stop').click();
    await expect.poll(() => shared.button('Stop').count()).toBe(0);
  });

  test("the browser's own pages are refused", async () => {
    await go('chrome://settings');
    await shared.sees(/can be opened|cannot be opened|Only http/i);
    expect(await shared.urls()).toEqual(['/two']);
  });

  test('text that is not an address is searched for', async () => {
    await go('red shoes');
    await expect.poll(shared.urls).toEqual([expect.stringMatching(/\?q=red(%20|\+)shoes$/)]);
  });
});

describe('tabs', () => {
  const shared = sharedSetUp(async () => {
    const panel = await atPanel(
      {
        '/': `${coloured('&lt;img src=x&gt;', 'red')}<link rel="icon" href="/icon"><button onclick="window.open('/blue')">Open</button>`,
        '/icon': (_, response) => response.end(ICON),
        '/green': coloured('Green', 'lime'),
        '/blue': coloured('Blue', 'blue'),
      },
      { timings: { touchMs: 30_000 } },
    );
    return { ...panel, opener: await panel.middleOf('button') };
  });
  const firstTab = () => shared.button('<img src=x>');

  async function openGreenTab() {
    await shared.button('New tab').click();
    await shared.person.keyboard.type(`${shared.site.url}/green\n`);
    await expect.poll(shared.colourAt).toBe('010');
  }

  afterEach(async () => {
    const { address, button, site, urls, colourAt } = shared;
    for (let tabs = (await urls()).length; tabs > 1; tabs -= 1) {
      await button('Close tab').click();
      await expect.poll(urls).toHaveLength(tabs - 1);
    }
    await expect.poll(() => button('Close tab').count()).toBe(0);
    await address.fill(site.url);
    await address.press('Enter');
    await expect.poll(colourAt).toBe('100');
  });

  test('a new tab takes what is typed next as its address', async () => {
    await openGreenTab();
    expect(await shared.urls()).toEqual(['/', '/green']);
  });

  test('a background tab shows its title as text, beside its icon', async () => {
    await openGreenTab();
    await expect
      .poll(() => firstTab().locator('img').getAttribute('src'))
      .toBe(`data:image/svg+xml;base64,${btoa(ICON)}`);
  });

  test('a background tab comes to the front when it is clicked', async () => {
    await openGreenTab();
    await firstTab().click();
    await expect.poll(shared.colourAt).toBe('100');
  });

  test('a background tab is closed by its own button', async () => {
    await openGreenTab();
    await firstTab().hover();
    await shared.button('Close <img src=x>').click();
    await expect.poll(shared.urls).toEqual(['/green']);
  });

  test('a pop-up that the person opens comes to the front, and closing it shows its opener', async () => {
    await shared.person.mouse.click(...shared.opener);
    await expect.poll(shared.colourAt).toBe('001');
    await shared.person.keyboard.press('Alt+w');
    await expect.poll(shared.colourAt).toBe('100');
  });

  test('Ctrl+T opens a tab and Ctrl+W closes it', async () => {
    const { person, urls } = shared;
    await person.getByRole('application').press('Control+t');
    await expect.poll(urls).toEqual(['/', 'about:blank']);
    await person.getByText('Start browsing').waitFor();
    await person.keyboard.press('Control+w');
    await expect.poll(urls).toEqual(['/']);
  });
});

test('the split is dragged between its bounds, the viewport follows, and a drag past the minimum closes it', async () => {
  const { person, view, page, button } = await atPanel(
    { '/': 'Page' },
    { screen: { viewport: { width: 1600, height: 400 } } },
  );
  const edge = person.getByRole('separator', { name: 'Panel width' });
  const dragTo = async (x: number) => {
    await edge.hover();
    await person.mouse.down();
    await person.mouse.move(x, 200, { steps: 2 });
    await person.mouse.up();
  };
  await page('innerWidth').toBe(640);
  await dragTo(10);
  await page('innerWidth').toBe(1400);
  await edge.press('Home');
  await edge.press('ArrowLeft');
  await page('innerWidth').toBe(400);
  await dragTo(1400);
  await view.waitFor({ state: 'hidden' });
  await page('innerWidth').toBe(1280);

  await person.keyboard.press('Control+Alt+b');
  await page('innerWidth').toBe(400);
  expect(await button('Browser').getAttribute('aria-pressed')).toBe('true');
  await person.keyboard.press('Control+Alt+b');
  await view.waitFor({ state: 'hidden' });
});

test('site information tells a local site from one with a certificate that is not trusted, and shows the chain', async () => {
  const internet = newInternet();
  internet.names.set('shop.example', [PUBLIC]);
  await internet.serve(`${PUBLIC}:443`, {}, { secure: true });
  const { person, address, button, sees, site } = await atPanel(
    { '/': 'Page' },
    {
      dialer: () => internet.dialer,
      variables: { PORTHOLE_NETWORK: 'open' },
      prepare: (site) => internet.ports.set(`127.0.0.1:${site.port}`, site.port),
    },
  );
  const information = person.getByRole('dialog', { name: 'Site information' });
  await button('Site information').click();
  await sees('on the agent’s machine');
  expect(await information.textContent()).toContain(site.url);
  await person.keyboard.press('Escape');
  await information.waitFor({ state: 'detached' });

  await address.fill('shop.example');
  await address.press('Enter');
  await button('Site information').click();
  await sees('The certificate is not trusted');
  await expect.poll(() => information.textContent()).toMatch(/Certificate chain.*Issued by.*SHA-256/s);
});

test("a user's tab is named, takes the person's input and picks, and shows its mocks", async () => {
  const { agent, site, person, sees, clickOn, page } = await atPanel({
    '/': `<title>Shop</title><button onclick="document.title = confirm('Sure?')">Buy</button>`,
  });
  await agent.call('new_tab', { user: 'admin', url: site.url });
  await agent.call('route', { url: '/api', status: 500 });
  await expect.poll(() => person.locator('.pill.active .user').textContent()).toBe('admin');
  await sees('1 mock');
  await clickOn('button');
  await person.getByRole('button', { name: 'OK', exact: true }).click();
  await page('document.title').toBe('true');
  const picked = agent.call('pick_element');
  await sees('Click an element');
  await person
    .getByRole('application')
    .locator('canvas')
    .click({ position: { x: 20, y: 15 } });
  expect(await picked).toContain('Buy');
});
