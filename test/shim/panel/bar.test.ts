import { expect, test } from 'vitest';
import { newInternet, PUBLIC } from '../../support/internet.ts';
import { atPanel } from '../../support/person.ts';
import { serve } from '../../support/site.ts';

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"><rect width="1" height="1"/></svg>`;
const coloured = (title: string, colour: string) => `<title>${title}</title><body style="background: ${colour}">`;

test('the address field takes hosts and searches, and the buttons and their shortcuts move through history', async () => {
  const search = await serve({ '*': 'Results' });
  const { person, site, address, button, urls, sees } = await atPanel(
    { '*': 'Page', '/slow': () => undefined },
    { variables: { PORTHOLE_SEARCH_URL: `${search.url}/?q=%s` } },
  );
  const go = (text: string) => address.fill(text).then(() => address.press('Enter'));
  const isAt = (path: string) => expect.poll(() => address.inputValue()).toBe(`127.0.0.1:${site.port}${path}`);
  await isAt('');
  await go(`127.0.0.1:${site.port}/two`);
  await isAt('/two');
  await button('Back').click();
  await isAt('');
  await button('Forward').click();
  await isAt('/two');
  const loads = () => site.requests.filter((request) => request === 'GET /two').length;
  const before = loads();
  await button('Reload').click();
  await expect.poll(loads).toBe(before + 1);
  await person.keyboard.press('Control+r');
  await expect.poll(loads).toBe(before + 2);
  await person.keyboard.press('Control+l');
  await person.keyboard.press('Control+[');
  await person.keyboard.press('Escape');
  await isAt('');
  await person.keyboard.press('Control+]');
  await isAt('/two');

  await button('Share').click();
  await sees('Link copied');
  expect(await person.evaluate(() => navigator.clipboard.readText())).toBe(`${site.url}/two`);

  await go(`${site.url}/slow`);
  await button('Stop').click();
  await button('Stop').waitFor({ state: 'detached' });
  await go('chrome://settings');
  await sees(/can be opened|cannot be opened|Only http/i);
  await go('red shoes');
  await expect.poll(urls).toEqual([expect.stringMatching(/\?q=red(%20|\+)shoes$/)]);
});

test('tabs open, switch and close, with titles as text, and a pop-up that the person opens comes to the front', async () => {
  const { person, site, button, urls, colourAt, middleOf } = await atPanel(
    {
      '/': `${coloured('&lt;img src=x&gt;', 'red')}<link rel="icon" href="/icon"><button onclick="window.open('/blue')">Open</button>`,
      '/icon': (_, response) => response.end(ICON),
      '/green': coloured('Green', 'lime'),
      '/blue': coloured('Blue', 'blue'),
    },
    { timings: { touchMs: 30_000 } },
  );
  const opener = await middleOf('button');
  await button('New tab').click();
  await person.keyboard.type(`${site.url}/green\n`);
  await expect.poll(colourAt).toBe('010');
  expect(await urls()).toEqual(['/', '/green']);

  const first = button('<img src=x>');
  expect(await first.locator('img').getAttribute('src')).toBe(`data:image/svg+xml;base64,${btoa(ICON)}`);
  await first.click();
  await expect.poll(colourAt).toBe('100');
  await person.mouse.click(...opener);
  await expect.poll(colourAt).toBe('001');
  await person.keyboard.press('Alt+w');
  await expect.poll(colourAt).toBe('100');

  await button('Green').hover();
  await button('Close Green').click();
  await expect.poll(urls).toEqual(['/']);
  await button('Green').waitFor({ state: 'detached' });
  await person.getByRole('application').press('Control+t');
  await expect.poll(urls).toEqual(['/', 'about:blank']);
  await person.getByText('Start browsing').waitFor();
  await person.keyboard.press('Control+w');
  await expect.poll(urls).toEqual(['/']);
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

test('DevTools has the page’s elements, a console that runs in it, and its requests', async () => {
  const { person, agent, view, page, button } = await atPanel(
    { '/': '<main id="needle">Page</main>', '/api/cart': '{}' },
    { screen: { viewport: { width: 1200, height: 900 } } },
  );
  // It has hundreds of files to load.
  person.setDefaultTimeout(60_000);
  await view.press('F12');
  const tools = person.frameLocator('iframe[title=DevTools]');
  await tools.getByText('needle').first().waitFor();

  await tools.getByRole('tab', { name: 'Console' }).click();
  await tools.getByRole('textbox', { name: 'Console prompt' }).pressSequentially('window.answer = 42\n');
  await page('window.answer').toBe(42);

  await tools.getByRole('tab', { name: 'Network' }).click();
  await tools.getByText('Currently recording').waitFor();
  await agent.evaluate('fetch("/api/cart").then(() => 0)');
  await tools
    .getByRole('gridcell', { name: /cart/ })
    .or(tools.locator('td.name-column', { hasText: 'cart' }))
    .first()
    .waitFor();
  await button('DevTools').click();
  await person.locator('iframe').waitFor({ state: 'detached' });
}, 120_000);
