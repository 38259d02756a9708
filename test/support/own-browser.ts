import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { chromium } from 'playwright-core';
import { vi } from 'vitest';
import { requireProgram } from '../../actors/adapters/programs/programs.ts';
import { cacheFolder } from '../../protocol/config/home.ts';
import { ownScript } from '../../protocol/config/own-command.ts';
import { cleanUpLater } from './clean-up.ts';
import { scratchFolder } from './files.ts';

export const BUILT_EXTENSION = join(dirname(ownScript()), 'extension');

/** The person's own Chromium, with the built extension loaded. It reaches only this machine, and is headless without a `display`. */
export async function personsBrowser({ display, extensions = [BUILT_EXTENSION] } = {}) {
  const folder = scratchFolder();
  const downloads = join(folder, 'downloads');
  for (const made of [downloads, join(folder, 'profile', 'Default')]) mkdirSync(made, { recursive: true });
  const preferences = { download: { default_directory: downloads, prompt_for_download: false } };
  writeFileSync(join(folder, 'profile', 'Default', 'Preferences'), JSON.stringify(preferences));
  const context = await chromium.launchPersistentContext(join(folder, 'profile'), {
    executablePath: requireProgram('chromium', { cache: cacheFolder(), chromium: process.env.PORTHOLE_CHROMIUM }),
    viewport: null,
    ...(display && {
      headless: false,
      env: { PATH: process.env.PATH, HOME: folder, LANG: 'C.UTF-8', DISPLAY: display },
    }),
    ignoreDefaultArgs: ['--disable-extensions'],
    args: [
      '--enable-unsafe-extension-debugging',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1',
    ],
  });
  cleanUpLater(() => context.close());
  context.setDefaultTimeout(20_000);

  // Google's own builds ignore --load-extension.
  const devtools = await context.browser().newBrowserCDPSession();
  for (const path of extensions) await devtools.send('Extensions.loadUnpacked', { path });

  // The extension opens its settings when it is installed.
  const isSettings = (page) => page.url().endsWith('/settings.html');
  const settings = await vi.waitUntil(() => context.pages().find(isSettings), { timeout: 20_000 });
  // Playwright has taken downloads over, and a person's browser handles its own.
  await devtools.send('Browser.setDownloadBehavior', { behavior: 'default' });
  const open = async (url) => {
    const page = await context.newPage();
    await page.goto(url);
    return page;
  };
  return {
    context,
    downloads,
    settings,
    open,
    status: () => settings.getByRole('status').textContent(),
    async pair(port, key) {
      await settings.getByLabel('Pairing key').fill(key);
      await settings.getByLabel('Address').fill(`ws://127.0.0.1:${port}/extension`);
      await settings.getByRole('button', { name: 'Save and connect' }).click();
    },
    /** Headless Chromium has no side panel, so the same page is opened in a tab. */
    sidePanel: () => open(settings.url().replace('settings.html', 'side-panel.html')),
    /** The addresses of the tabs that the extension itself is attached to. */
    attachedTabs: () =>
      settings.evaluate(async () => {
        const { tabs, debugger: debug } = globalThis.chrome;
        const isLent = ({ id }) => debug.sendCommand({ tabId: id }, 'Page.getFrameTree').then(Boolean, () => false);
        const all = await tabs.query({});
        const lent = await Promise.all(all.map(isLent));
        return all.filter((_, index) => lent[index]).map(({ url }) => url);
      }),
  };
}
