// The extension beside a password manager, in a Chromium that no longer has the deprecated `Page.downloadWillBegin`.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { sharedSetUp } from '../../support/clean-up.ts';
import { putFile, scratchFolder } from '../../support/files.ts';
import { newProject } from '../../support/host.ts';
import { calls, scriptedModel } from '../../support/model.ts';
import { BUILT_EXTENSION, personsBrowser } from '../../support/own-browser.ts';
import { freePort } from '../../support/ports.ts';
import { serve } from '../../support/site.ts';

const WITHHELD = /^EXTENSION_UNAVAILABLE.*password manager.*reload the page/;

const SHOP = `<input id="user"> <a id="link" href="/report">Report</a> <a id="pop-up" href="/report" target="_blank">Report</a>
  <button id="blob" onclick="Object.assign(document.createElement('a'), { href: window.URL.createObjectURL(new Blob(['1'])), download: 'b.csv' }).click()">Export</button>
  <button id="idle">Idle</button>`;

/** It shows a menu, in a frame of its own, once a field has the focus. */
function passwordManager(): string {
  const folder = scratchFolder();
  const matches = ['http://*/*'];
  const manifest = {
    ...{ manifest_version: 3, name: 'Passwords', version: '1' },
    content_scripts: [{ matches, js: ['fill.js'], run_at: 'document_start' }],
    web_accessible_resources: [{ matches, resources: ['menu.html'] }],
  };
  const menu = "Object.assign(document.createElement('iframe'), { src: chrome.runtime.getURL('menu.html') })";
  putFile(join(folder, 'manifest.json'), JSON.stringify(manifest));
  putFile(
    join(folder, 'fill.js'),
    `addEventListener('focusin', (e) => e.target.id === 'user' && document.body.append(${menu}))`,
  );
  putFile(join(folder, 'menu.html'), 'Saved passwords');
  return folder;
}

function deafToDownloads(): string {
  const folder = join(scratchFolder(), 'extension');
  cpSync(BUILT_EXTENSION, folder, { recursive: true });
  const [before, after] = readFileSync(join(folder, 'worker.js'), 'utf8').split('"Page.downloadWillBegin"');
  if (!after) throw new Error('The extension no longer listens for that event');
  writeFileSync(join(folder, 'worker.js'), `${before}"Page.removed"${after}`);
  return folder;
}

const shared = sharedSetUp(async () => {
  const site = await serve({
    '/': SHOP,
    '/report': (_, response) =>
      response.writeHead(200, { 'content-disposition': 'attachment; filename=r.csv' }).end('1'),
  });
  const extensions = [deafToDownloads(), passwordManager()];
  const [model, port, person] = await Promise.all([scriptedModel(), freePort(), personsBrowser({ extensions })]);
  const project = newProject({ ...model.env, PORTHOLE_BRIDGE_PORT: String(port) });
  await project.porthole('config', 'set', 'ownBrowserTools', 'true');
  const agent = await project.agent(['--browser', 'mine', '--tools', 'all']);
  await person.pair(port, (await project.porthole('pairing-key')).stdout.trim());
  await vi.waitUntil(async () => /Connected/.test(await person.status()), { timeout: 20_000 });
  return { site, model, person, agent, panel: await person.sidePanel() };
});

let tab;
beforeEach(async () => {
  tab = await shared.person.open(shared.site.url);
  await tab.bringToFront();
});
afterEach(() => tab.close());

const allow = () => shared.panel.getByRole('button', { name: 'Allow once', disabled: false }).dispatchEvent('click');

async function allowed(tool: string, args: object): Promise<string> {
  const [reply] = await Promise.all([shared.agent.call(tool, args).catch(({ message }) => message), allow()]);
  return reply;
}

describe("a password manager's frame", () => {
  // Chromium detaches as the frame begins to load, but refuses the tab only once it has loaded.
  const menuShown = () => tab.frameLocator('iframe').getByText('Saved passwords').waitFor();

  test('is named as the cause when it ends a run, and until the page is reloaded', async () => {
    const { model, agent } = shared;
    model.play(calls('click', { selector: '#user' }));
    const { run_id } = await agent.json('run', { task: 'Sign in', mode: 'act' });
    await allow();
    await expect.poll(async () => (await agent.json('status', { run_id })).error).toMatch(WITHHELD);
    await menuShown();
    await expect(agent.call('run', { task: 'Again' })).rejects.toThrow(WITHHELD);
    await tab.reload();
    model.play(calls('get_text'), 'Read.');
    expect(await agent.json('run', { task: 'Read' })).toMatchObject({ status: 'completed' });
  });

  test('is named as the cause when it cuts off a call', async () => {
    expect(await allowed('type', { selector: '#user', text: 'ann'.repeat(100) })).toMatch(WITHHELD);
    await menuShown();
    await expect(shared.agent.call('get_text')).rejects.toThrow(WITHHELD);
  });
});

describe('a download that no event announces', () => {
  const states = () =>
    shared.panel.evaluate(async () =>
      (await globalThis.chrome.downloads.search({})).map(({ state, error }) => error ?? state),
    );
  beforeEach(() => shared.panel.evaluate(() => globalThis.chrome.downloads.erase({})));

  test.each(['#link', '#pop-up', '#blob'])('is cancelled without a grant: %s', async (selector) => {
    await allowed('click', { selector });
    await expect.poll(states).toEqual(['USER_CANCELED']);
    expect(readdirSync(shared.person.downloads)).toEqual([]);
  });

  test("is left alone if it is the person's, on another site", async () => {
    const own = await shared.person.open(shared.site.other);
    await tab.bringToFront();
    await allowed('click', { selector: '#idle' });
    await own.locator('#link').dispatchEvent('click');
    await expect.poll(states).toEqual(['complete']);
  });
});
