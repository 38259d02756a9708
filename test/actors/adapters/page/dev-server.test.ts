import react from '@vitejs/plugin-react';
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { createServer } from 'vite';
import { expect, onTestFinished, test } from 'vitest';
import { newProject } from '../../../support/host.ts';
import { bare } from '../../../support/page.ts';

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));

const orders = {
  name: 'orders',
  configureServer({ middlewares }) {
    middlewares.use('/api/order', async (request, response) => {
      const { country } = await json(request);
      response.writeHead(country ? 201 : 422).end(country ? '' : 'country is required');
    });
  },
};

/** Serves a copy of the shop from `root`, and gives its address. */
async function serveShop(root) {
  cpSync(beside('shop'), root, { recursive: true });
  symlinkSync(beside('../../../../node_modules'), join(root, 'node_modules'), 'junction');
  const server = await createServer({
    root,
    configFile: false,
    cacheDir: join(root, '.vite'),
    logLevel: 'silent',
    plugins: [react(), orders],
    server: { host: '127.0.0.1', port: 0 },
  });
  onTestFinished(() => server.close());
  return (await server.listen()).resolvedUrls.local[0];
}

test('each fault of a Vite and React app is found and fixed from a shell', { timeout: 180_000 }, async () => {
  const { folder, porthole } = newProject();
  const call = async (...words) => {
    const { stdout, stderr } = await porthole('call', ...words);
    return (stdout + stderr).trim();
  };
  const edit = (file, wrong, right) => {
    const path = join(folder, 'src', file);
    writeFileSync(path, readFileSync(path, 'utf8').replace(wrong, right));
  };
  const hotReload = (file) =>
    expect.poll(() => call('console', '--level', 'debug', '--clear')).toContain(`hot updated: /src/${file}`);

  expect(await call('navigate', await serveShop(folder))).toContain('Title: "Shop"');
  await call('wait_for', '--text', 'in the cart');
  const snapshot = await call('snapshot');
  const ref = (name) => snapshot.split(`"${name}" `)[1].match(/@e\d+/)[0];
  expect(bare(snapshot)).toContain('clickable "Kettle" @\n  clickable "Teapot" @');

  expect(await call('click', ref('Kettle'))).toContain('~ text "1 in the cart"');
  expect(bare(await call('select', ref('Country'), 'Niger'))).toContain('~ combobox "Country" @ value="Niger"');
  expect(await call('click', ref('Order'))).toContain('Failed request: POST /api/order 422 "country is required"');
  expect(await call('network', '--status', '4xx', '--format', 'full')).toContain('contry');
  expect(await call('click', ref('Total'))).toMatch(/TypeError: .*'amount'.*\/src\/total\.js:2:/);
  expect(await call('console', '--level', 'error')).toMatch(/from onClick, \/src\/App\.jsx:\d+:\d+$/);
  expect(await call('get_html', ref('Teapot'), '--styles')).toMatch(
    /\.card\.featured \{ margin-top: 14px \} .*\/src\/cards\.css:12/,
  );

  edit('total.js', 'item.cost', 'item.price');
  await hotReload('App.jsx');
  expect(await call('click', ref('Total'))).toContain('status "Total: 30"');

  edit('App.jsx', 'contry: country', 'country');
  await hotReload('App.jsx');
  edit('cards.css', 'margin-top: 14px', 'color: red');
  await hotReload('cards.css');
  expect(await call('click', ref('Order'))).toContain('Request: POST /api/order 201\n~ status "Order placed"');
  expect(await call('get_html', ref('Teapot'), '--styles')).toContain('margin: 0px;');

  edit('App.jsx', '<h1>Shop</h1>', '<h1>Shop</h2>');
  expect(await call('wait_for', '--text', 'App.jsx:22')).toMatch(/^The page shows/);
});
