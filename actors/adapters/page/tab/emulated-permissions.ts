// Grants the permissions of `browser_emulate` to each origin that the tab goes to.
import { optional } from '../cdp/session.ts';
import type { Tab } from './tab.ts';

type Holder = Pick<Tab, 'emulation' | 'browser' | 'frames' | 'session' | 'target'>;

async function grantTo({ emulation, browser, target }: Holder, url: string): Promise<void> {
  const { permissions = [] } = emulation.current;
  if (!permissions.length || !/^https?:/.test(url) || !URL.canParse(url)) return;
  const site = { browserContextId: target.browserContextId, origin: new URL(url).origin };
  await Promise.all(permissions.map((name) => browser.permissions.grant(emulation, { ...site, name })));
}

/** Call this when the emulation has changed. */
export async function grantEmulatedPermissions(tab: Holder): Promise<void> {
  const { emulation, browser, frames } = tab;
  await browser.permissions.release(emulation, ({ name }) => !emulation.current.permissions?.includes(name));
  await grantTo(tab, frames.main.url);
}

export function followEmulatedPermissions(tab: Holder): void {
  const { session, target, browser, emulation } = tab;
  // Another tab of the origin may have been granted the location, and this one must not then get the machine's real one.
  session.sendMayFail('Emulation.setGeolocationOverride', {});
  // Each hop of a navigation is announced before its response, and so before the page can ask.
  session.on('Network.requestWillBeSent', ({ type, frameId, request }) => {
    if (type === 'Document' && frameId === target.targetId) void optional(grantTo(tab, request.url));
  });
  session.onClose(() => void browser.permissions.release(emulation));
}
