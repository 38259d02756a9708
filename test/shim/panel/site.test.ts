import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { sharedSetUp } from '../../support/clean-up.ts';
import { putFile, scratchFolder } from '../../support/files.ts';
import { newProject } from '../../support/host.ts';
import { selfSigned } from '../../support/internet.ts';
import { atPanel, controlsOf, newPerson } from '../../support/person.ts';

const attachment = (name: string) => ({ 'content-disposition': `attachment; filename=${name}`, 'content-length': 9e6 });

const STORE = `(async () => {
  document.cookie = 'cart=3';
  await (await caches.open('shell')).put('/app', new Response('App'));
  await new Promise((done) => (indexedDB.open('orders').onsuccess = ({ target }) => done(target.result.close())));
})()`;
const STORED = `(async () => [document.cookie, ...(await caches.keys()), ...(await indexedDB.databases()).map(({ name }) => name)].join())()`;

const shared = sharedSetUp(() =>
  atPanel(
    {
      '/': '<main id="needle">Page</main>',
      '/api/cart': '{}',
      '/endless': (_, response) => response.writeHead(200, attachment('film.bin')).write(Buffer.alloc(50_000)),
      '/broken': (_, response) =>
        response.writeHead(200, attachment('backup.bin')).write(Buffer.alloc(50_000), () => response.socket.end()),
    },
    { screen: { viewport: { width: 1200, height: 900 } } },
  ),
);

async function serveHttps() {
  const credentials = selfSigned();
  const server = createServer(credentials, (_, response) => response.end('Secret')).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `https://localhost:${server.address().port}`, certificate: new X509Certificate(credentials.cert) };
}

test("site information shows a local server's own certificate, as not verified", async () => {
  const { person, agent, button, sees } = shared;
  const { url, certificate } = await serveHttps();
  await agent.goto(url);
  await button('Site information').click();
  await sees('The certificate is not verified');
  const text = await person.getByRole('dialog', { name: 'Site information' }).textContent();
  expect(text).toContain(certificate.fingerprint256.replaceAll(':', ' '));
  expect(text).not.toMatch(/is secure|stands in/);
  await person.keyboard.press('Escape');
});

test('site information calls it verified if a trusted authority has signed it, for its own name only', async () => {
  const [{ url, certificate }, person] = await Promise.all([serveHttps(), newPerson()]);
  const project = newProject({ NODE_EXTRA_CA_CERTS: putFile(join(scratchFolder(), 'ca.pem'), certificate.toString()) });
  const [agent, { button, sees }] = [await project.agent(), controlsOf(person)];
  await agent.goto(url.replace('localhost', 'dev.localhost'));
  await person.goto((await project.porthole('open', '--print')).stdout.trim());
  await button('Site information').click();
  await sees('The connection is secure');
  const text = await person.getByRole('dialog', { name: 'Site information' }).textContent();
  expect(text).toContain(certificate.fingerprint256.replaceAll(':', ' '));
  await person.keyboard.press('Escape');
  await agent.goto(url);
  await button('Site information').click();
  await sees('The certificate is not verified');
});

describe('a download', () => {
  const download = (path: string) => shared.agent.evaluate(`void (location = '${path}')`);
  const listed = async (name: string) => (await shared.agent.json('downloads')).find((each) => each.name === name);

  test('is cancelled by the person, and the agent learns that', async () => {
    const { person, agent, site, button, sees } = shared;
    await agent.goto(site.url);
    await download('/endless');
    await button('Downloads').click();
    await button('Cancel film.bin').click();
    await sees('Cancelled');
    await person.keyboard.press('Escape');
    expect(await listed('film.bin')).toMatchObject({ state: 'cancelled', error: expect.stringContaining('person') });
  });

  test('that fails says why', async () => {
    await Promise.all([shared.sees(/Could not download backup.bin. .*connection broke/), download('/broken')]);
    expect(await listed('backup.bin')).toMatchObject({ state: 'failed', path: null });
  });
});

describe('DevTools', { timeout: 120_000 }, () => {
  const tools = () => shared.person.frameLocator('iframe[title=DevTools]');

  async function showPanel(name: string) {
    await tools().getByRole('button', { name: 'More tabs' }).first().focus();
    await shared.person.keyboard.press('Control+Shift+p');
    await tools().getByRole('dialog').waitFor();
    await shared.person.keyboard.type(`Show ${name}`);
    await tools()
      .getByRole('option', { selected: true })
      .filter({ hasText: `Show ${name}` })
      .click();
  }

  test('opens with the DOM tree in view', async () => {
    // It has hundreds of files to load.
    shared.person.setDefaultTimeout(60_000);
    await shared.agent.goto(shared.site.url);
    await shared.view.press('F12');
    await tools().getByText('needle').first().waitFor();
    const { width, height } = await tools().locator('#elements-content').boundingBox();
    expect(Math.min(width, height)).toBeGreaterThan(200);
  });

  test('has a console that runs in the page', async () => {
    await tools().getByRole('tab', { name: 'Console' }).click();
    await tools().getByRole('textbox', { name: 'Console prompt' }).pressSequentially('window.answer = 42\n');
    await shared.page('window.answer').toBe(42);
  });

  test("lists the page's requests", async () => {
    await tools().getByRole('tab', { name: 'Network' }).click();
    await tools().getByText('Currently recording').waitFor();
    await shared.agent.evaluate('fetch("/api/cart").then(() => 0)');
    await expect.poll(() => tools().locator('td.name-column', { hasText: 'cart' }).count()).toBe(1);
  });

  test('has an origin of its own, from which the app is not served', async () => {
    const { origin } = new URL(await shared.person.locator('iframe').getAttribute('src'));
    const app = new URL(shared.person.url()).origin;
    expect(origin).not.toBe(app);
    expect((await fetch(origin, { redirect: 'manual' })).headers.get('location')).toBe(`${app}/`);
  });

  test("lists the page's storage, and clears it for this tab's user only", async () => {
    const { agent, site, page } = shared;
    await agent.evaluate(STORE);
    const [{ id: first }] = await agent.json('list_tabs');
    await agent.call('new_tab', { user: 'admin', url: site.url });
    await agent.evaluate(STORE);
    await shared.sees('admin');
    await tools().getByText('needle').first().waitFor();
    await showPanel('Application');
    for (const [kind, name] of [
      ['IndexedDB', 'orders'],
      ['Cache storage', 'shell'],
    ]) {
      await tools().getByRole('treeitem', { name: kind, exact: true }).click();
      await shared.person.keyboard.press('ArrowRight');
      await tools().getByRole('treeitem', { name }).waitFor({ state: 'attached' });
    }
    await tools().getByRole('treeitem', { name: 'Storage', exact: true }).first().click();
    await tools()
      .getByRole('button', { name: /^Clear (site data|selected)/ })
      .click();
    await page(STORED).toBe('');

    await agent.call('activate_tab', { id: first });
    await page(STORED).toBe('cart=3,shell,orders');
  });

  test("does not call a local server's certificate valid", async () => {
    await shared.agent.goto((await serveHttps()).url);
    await showPanel('Security');
    await tools().getByText('not verified by Porthole').waitFor();
    expect(
      await tools()
        .getByText(/page is secure|valid and trusted|Alternative Name|stands in/)
        .count(),
    ).toBe(0);
  });

  test('closes on F12 while it has the focus, which goes to the page', async () => {
    const { person, view } = shared;
    await tools().getByRole('tab', { name: 'Console' }).press('F12');
    await person.locator('iframe').waitFor({ state: 'detached' });
    expect(await view.evaluate((element) => element.matches(':focus-within'))).toBe(true);
  });
});
