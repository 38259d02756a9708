import { CdpBrowser } from './browser.ts';
import { connectOverPipe } from '../cdp/connection.ts';
import type { PageDriver } from '../driver.ts';

/** Drives a real Chromium over the DevTools protocol. */
export const cdpDriver: PageDriver = {
  async connect({ cdp, files, traits = {} }, owner) {
    const browser = new CdpBrowser(connectOverPipe(cdp), files, traits, owner);
    try {
      await browser.start();
      return browser;
    } catch (error) {
      browser.disconnect();
      throw error;
    }
  },
};
