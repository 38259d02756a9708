// DevTools' interface is packed inside Chromium, where only a page of its own origin can read it.
import { CdpPage } from './cdp-page.ts';
import type { Session } from '../cdp/session.ts';
import type { Pages } from '../driver.ts';
import source from '../page-world/fetch-file.ts?script';

const BUNDLE = 'devtools://devtools/bundled/';

/** Opens a tab on the DevTools origin, at a style sheet so that no script runs. */
export async function openDevToolsOrigin(pages: Pages): Promise<Session> {
  const page = await pages.openTab();
  if (!(page instanceof CdpPage)) throw new Error('This browser has no DevTools');
  const { errorText } = await page.tab.session.send('Page.navigate', { url: `${BUNDLE}application_tokens.css` });
  if (errorText) throw new Error(`This browser has no DevTools (${errorText})`);
  return page.tab.session;
}

export async function readDevToolsFile(origin: Session, path: string): Promise<Uint8Array | undefined> {
  const expression = `${source};script.fetchFile(${JSON.stringify(BUNDLE + path)})`;
  const { result } = await origin.send('Runtime.evaluate', { expression, awaitPromise: true });
  return typeof result.value === 'string' ? Buffer.from(result.value, 'base64') : undefined;
}
