import type { NetworkRequest } from '../../../../protocol/observations.ts';
import type { Destination, LoadedPage } from '../../../../protocol/steps.ts';
import { tryWithin } from '../cdp/waiting.ts';
import type { PageOperation } from '../tab/operation.ts';

const PAGE_TIMEOUT_MS = 2_000;

const asksForPassword = ({ status, responseHeaders = {} }: NetworkRequest) =>
  status === 401 &&
  Object.entries(responseHeaders).some(
    ([name, value]) => /^www-authenticate$/i.test(name) && /^(basic|digest)/i.test(value),
  );

/** Describes the document that the tab has navigated to. */
export async function loadedDestination(operation: PageOperation): Promise<Destination> {
  const { tab } = operation;
  const { main } = tab.frames;
  const request = tab.network.find(main.loaderId);
  if (main.unreachableUrl && request?.status === undefined)
    return { kind: 'unreachable', url: main.url, failure: request?.failure };
  const looking = main.world().then((world) => world.call('firstLook'));
  const seen = await operation.wait(tryWithin(PAGE_TIMEOUT_MS, looking));
  const title = seen?.title ?? (await tab.describe()).title;
  const warnings: LoadedPage['warnings'] = [];
  if (request && asksForPassword(request)) warnings.push('httpAuth');
  if (tab.pdfs.in(main)) warnings.push('pdf');
  if (!seen) warnings.push('unresponsive');
  if (main.stage === 'commit') warnings.push('stillParsing');
  if (seen?.captcha) warnings.push('captcha');
  return { kind: 'loaded', url: main.url, status: request?.status, isMocked: request?.isMocked, title, warnings };
}
