import type { Deadline } from '../../../../protocol/deadline.ts';
import { invalidArgument, messageOf, PortholeError } from '../../../../protocol/errors.ts';
import type { Cookie, StorageItem } from '../../../../protocol/storage-state.ts';
import type { HiddenTab } from '../cdp/hidden-tab.ts';
import type { Session } from '../cdp/session.ts';
import { tryWithin } from '../cdp/waiting.ts';
import type { StorageEdit, UserStorage } from '../driver.ts';
import { originOfFrame } from '../frames/origins.ts';
import type { Tab } from '../tab/tab.ts';
import type { User } from '../tab/user.ts';
import { fromCdp, keyOf, toCdp } from './cookies.ts';
import { editStorage, originVisitor } from './web-storage.ts';

const PAGE_TIMEOUT_MS = 2_000;

/** A page with a dialog, a pending navigation or a stuck script answers no command. */
async function isResponsive({ session, dialogs, frames, crashed }: Tab): Promise<boolean> {
  if (crashed || dialogs.open || frames.main.pending || frames.main.unreachableUrl) return false;
  return (await tryWithin(PAGE_TIMEOUT_MS, session.send('Page.getFrameTree'))) !== undefined;
}

export class CdpUserStorage implements UserStorage {
  constructor(
    readonly user: User,
    private readonly browser: { session: Session; tabs: Tab[]; storageTab: HiddenTab },
    private readonly deadline: Deadline,
  ) {}

  async cookies(): Promise<Cookie[]> {
    const { cookies } = await this.browser.session.send('Storage.getCookies', {
      browserContextId: this.user.contextId,
    });
    return cookies.map(fromCdp);
  }

  async setCookies(cookies: Cookie[]): Promise<Cookie[]> {
    await this.#write(cookies).catch((error: unknown) => {
      if (!/invalid|cookie/i.test(messageOf(error))) throw error;
      const rules =
        'A name or value has no ";" or control character, both come to 4096 bytes at most, and a domain is a host.';
      throw invalidArgument(`The browser refuses a cookie, so none was set. ${rules} Correct it, and try again.`);
    });
    const stored = new Set((await this.cookies()).map(keyOf));
    return cookies.filter((cookie) => !stored.has(keyOf(cookie)));
  }

  async deleteCookies(cookies: Cookie[]): Promise<void> {
    await this.#write(cookies.map((cookie) => ({ ...cookie, expires: 1 })));
  }

  async editLocal(edits: StorageEdit[]): Promise<StorageItem[][]> {
    const { user, browser, deadline } = this;
    const found = new Map<StorageEdit, StorageItem[]>();
    for (const edit of edits) {
      if (edit.set?.length) user.noteOrigin(edit.origin);
      // A page caches its localStorage, and other processes learn of a change later, so an open page is asked first.
      const tab = browser.tabs.findLast(
        (each) => each.user === user && originOfFrame(each.frames.main) === edit.origin,
      );
      if (tab && (await deadline.race(isResponsive(tab))))
        found.set(edit, await deadline.race(editStorage(tab.session, edit, true)));
    }
    const rest = edits.filter((edit) => !found.has(edit));
    if (rest.length) {
      const { session, close } = await browser.storageTab.open(user.contextId);
      try {
        const visit = await originVisitor(session, deadline);
        for (const edit of rest) {
          await visit(edit.origin);
          found.set(edit, await deadline.race(editStorage(session, edit, true)));
        }
      } finally {
        close();
      }
    }
    return edits.map((edit) => found.get(edit) ?? []);
  }

  async editSession(id: string, edit: StorageEdit): Promise<StorageItem[]> {
    const tab = this.browser.tabs.find((each) => each.id === id);
    if (tab && (await isResponsive(tab))) return editStorage(tab.session, edit, false);
    const advice = 'Answer its dialog or reload it, or give kind "cookie" or "local".';
    throw new PortholeError('TIMEOUT', `Tab ${id} does not answer, so its sessionStorage is out of reach. ${advice}`);
  }

  /** Chromium checks all of the cookies before it sets any. */
  async #write(cookies: Cookie[]): Promise<void> {
    const params = { cookies: cookies.map(toCdp), browserContextId: this.user.contextId };
    if (cookies.length) await this.browser.session.send('Storage.setCookies', params);
  }
}
