import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { sharedSetUp } from '../../../support/clean-up.ts';
import { putFile } from '../../../support/files.ts';
import { newProject } from '../../../support/host.ts';

const SECRET = 'canary';
const SECRETS = ['prod.env', 'config/master.key', 'credentials.json', 'terraform.tfstate', 'config/database.yml'];
const FILES = {
  ...Object.fromEntries(SECRETS.map((path) => [path, `window.leak = "${SECRET}"`])),
  'index.html': '<title>Top</title><script src="assets/app.js"></script><a href="report/index.html">Report</a>',
  'rows.json': '[1]',
  'data/rows.csv': 'id,name\n1,"Keys, spare"',
  'package.json': '{}',
  'shop-4f2a.json': `{ "client_email": "shop@example.test", "private_key": "${SECRET}" }`,
  'users.csv': `name,password\nal,${SECRET}`,
  'report/credentials.json': `"${SECRET}"`,
  'assets/app.css': 'body { color: rgb(1, 2, 3) }',
  'assets/app.js': 'window.script = true',
  'assets/module.js': 'export default true',
  'assets/logo.svg': '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>',
  'report/index.html': `<title>Report</title><link rel="stylesheet" href="../assets/app.css">
    <script src="../assets/app.js"></script><img src="../assets/logo.svg">`,
  'report/data/rows.json': '[1]',
  'report/server.pem': SECRET,
  'other/index.html': `<title>${SECRET}</title>`,
  'other/data.json': `"${SECRET}"`,
};

describe('a file: page', () => {
  const shared = sharedSetUp(async () => {
    const project = newProject();
    const pathOf = (path: string) => join(project.folder, path);
    for (const [path, content] of Object.entries(FILES)) putFile(pathOf(path), content);
    for (const link of ['link.json', 'link.js']) symlinkSync(pathOf('credentials.json'), pathOf(`report/${link}`));
    symlinkSync(project.folder, pathOf('report/up'));
    const agent = await project.agent();
    const urlOf = (path: string) => pathToFileURL(pathOf(path)).href;
    return { project, agent, urlOf, open: (path: string) => agent.goto(urlOf(path)) };
  });
  const statusOf = (url: string) => shared.agent.evaluate(`(await fetch(${JSON.stringify(url)})).status`);
  const load = (tag: string, attributes: object) =>
    shared.agent.evaluate(`new Promise((done) => {
      const element = Object.assign(document.createElement('${tag}'), ${JSON.stringify(attributes)});
      element.onload = () => done(element.contentDocument?.documentElement.textContent ?? 'loaded');
      element.onerror = () => done('failed');
      document.body.append(element);
    })`);

  test('loads styles, scripts, modules and images from other folders, and data from its own', async () => {
    await shared.open('report/index.html');
    const loaded = `[getComputedStyle(document.body).color, script, (await import('../assets/module.js')).default,
      document.images[0].naturalWidth, await (await fetch('data/rows.json')).json()]`;
    expect(await shared.agent.evaluate(loaded)).toEqual(['rgb(1, 2, 3)', true, true, 7, [1]]);
  });

  test.each(['index.html', 'report/index.html'])("at %s cannot fetch the project's other files", async (page) => {
    await shared.open(page);
    for (const path of [...SECRETS, 'assets/app.js', 'other/index.html', 'other/data.json', 'other/none.json'])
      expect([path, await statusOf(`/${path}`)]).toEqual([path, 403]);
  });

  test.each(['server.pem', 'credentials.json'])('cannot fetch the %s beside it', async (path) => {
    await shared.open('report/index.html');
    expect(await statusOf(path)).toBe(403);
  });

  test("at the project's top reads the data beside it, but no configuration and nothing with credentials", async () => {
    await shared.open('index.html');
    expect(await shared.agent.evaluate(`(await fetch('rows.json')).json()`)).toEqual([1]);
    expect(await statusOf('data/rows.csv')).toBe(200);
    for (const path of ['package.json', 'shop-4f2a.json', 'users.csv'])
      expect([path, await statusOf(path)]).toEqual([path, 403]);
  });

  test.each(['/prod.env', '/credentials.json'])('cannot load %s as a script, style, image or frame', async (src) => {
    await shared.open('index.html');
    expect(await load('script', { src })).toBe('failed');
    expect(await load('link', { rel: 'stylesheet', href: src })).toBe('failed');
    expect(await load('img', { src })).toBe('failed');
    expect(await load('iframe', { src })).toMatch(/^BLOCKED_BY_POLICY/);
  });

  test('cannot navigate to a secret', async () => {
    await shared.open('index.html');
    await shared.agent.evaluate('void (document.links[0].href = "credentials.json")');
    await shared.agent.call('click', { selector: 'a' });
    expect(await shared.agent.evaluate('document.body.textContent')).toMatch(/^BLOCKED_BY_POLICY/);
  });

  test('cannot leave its folder by a symbolic link or an encoded ..', async () => {
    await shared.open('report/index.html');
    for (const path of ['link.json', 'up/credentials.json', '..%2fcredentials.json', '%2e%2e%2Fother/data.json'])
      expect([path, await statusOf(path)]).toEqual([path, 403]);
    expect(await load('script', { src: 'link.js' })).toBe('failed');
  });

  test('links to a page in another folder, which then reads its own data', async () => {
    await shared.open('index.html');
    await shared.agent.call('click', { selector: 'a' });
    expect(await statusOf('data/rows.json')).toBe(200);
  });

  test("cannot read another folder's page in a frame, nor load files through that page's origin", async () => {
    await shared.open('other/index.html');
    const origin = await shared.agent.evaluate('location.origin');
    await shared.open('report/index.html');
    expect(await load('iframe', { src: '../other/index.html' })).toBe('loaded');
    expect(await load('script', { src: `${origin}/assets/app.js` })).toBe('failed');
  });

  test('cannot read a file that the agent opened itself', async () => {
    await shared.open('credentials.json');
    expect(await shared.agent.evaluate('document.body.textContent')).toContain(SECRET);
    await shared.open('index.html');
    expect(await statusOf('credentials.json')).toBe(403);
  });

  test('cannot register a service worker, which could read what the page only runs', async () => {
    await shared.open('report/index.html');
    await expect(shared.agent.evaluate('navigator.serviceWorker.register("../assets/app.js")')).rejects.toThrow('403');
  });

  test('has its refusals explained in the network log', async () => {
    await shared.open('report/index.html');
    await statusOf('../rows.json');
    await load('script', { src: '../prod.env' });
    const log = await shared.agent.call('network');
    expect(log).toMatch(/rows\.json 403 failed: blocked by policy: .*only in its own folder/);
    expect(log).toMatch(/prod\.env 403 failed: blocked by policy: .*only web assets and data/);
  });
});
