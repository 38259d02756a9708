// Reads and writes localStorage and sessionStorage through CDP's DOMStorage domain, so no script runs in any page.
import type { Deadline } from '../../../../protocol/deadline.ts';
import { messageOf, PortholeError } from '../../../../protocol/errors.ts';
import type { StorageItem } from '../../../../protocol/storage-state.ts';
import type { Session } from '../cdp/session.ts';
import type { StorageEdit } from '../driver.ts';

/** Applies an edit to the storage of the origin that the session's page shows. Returns the items from before it. */
export async function editStorage(
  session: Session,
  { origin, set = [], remove }: StorageEdit,
  isLocalStorage: boolean,
): Promise<StorageItem[]> {
  const storageId = { storageKey: `${origin}/`, isLocalStorage };
  const { entries } = await session.send('DOMStorage.getDOMStorageItems', { storageId });
  const items = entries.map(([name = '', value = '']) => ({ name, value }));
  const removals = items
    .filter(({ name }) => remove?.(name))
    .map(({ name }) => session.send('DOMStorage.removeDOMStorageItem', { storageId, key: name }));
  const writes = set.map(({ name, value }) =>
    session.send('DOMStorage.setDOMStorageItem', { storageId, key: name, value }),
  );
  await Promise.all([...removals, ...writes]).catch((error: unknown) => {
    if (!/quota/i.test(messageOf(error))) throw error;
    const full = `The storage of ${origin} is full, so not everything was stored.`;
    throw new PortholeError('LIMIT_REACHED', `${full} Clear it with browser_storage, and try again.`);
  });
  return items;
}

/**
 * DOMStorage needs a document of the origin. This returns a function that shows an empty one in a hidden tab, without
 * a request to the origin's server or service worker.
 */
export async function originVisitor(session: Session, deadline: Deadline): Promise<(origin: string) => Promise<void>> {
  let wanted = '';
  session.on('Fetch.requestPaused', ({ requestId, request }) => {
    const responseHeaders = [{ name: 'content-type', value: 'text/html' }];
    // Chromium tries https first for some http addresses, and falls back when that fails.
    if (request.url !== wanted)
      session.sendMayFail('Fetch.failRequest', { requestId, errorReason: 'ConnectionRefused' });
    else session.sendMayFail('Fetch.fulfillRequest', { requestId, responseCode: 200, responseHeaders, body: '' });
  });
  await deadline.race(
    Promise.all([
      session.send('Network.enable', {}),
      session.send('Network.setBypassServiceWorker', { bypass: true }),
      session.send('Fetch.enable', {}),
      session.send('Runtime.runIfWaitingForDebugger'),
    ]),
  );
  return async (origin) => {
    wanted = `${origin}/`;
    const { errorText } = await deadline.race(session.send('Page.navigate', { url: wanted }));
    if (errorText)
      throw new PortholeError(
        'NAVIGATION_FAILED',
        `The storage of ${origin} cannot be opened: ${errorText}. Use another origin.`,
      );
  };
}
