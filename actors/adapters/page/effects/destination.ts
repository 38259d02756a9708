import type { Exchange } from '../logs/network-log.ts';
import type { PageOperation } from '../tab/operation.ts';
import { ifPrompt } from '../cdp/waiting.ts';
import { oneLine, quote } from '../../../../protocol/quote.ts';

const PAGE_PATIENCE_MS = 2_000;

const asksForPassword = ({ responseHeaders = {} }: Exchange) =>
  Object.entries(responseHeaders).some(
    ([name, value]) => /^www-authenticate$/i.test(name) && /^(basic|digest)/i.test(value),
  );

/** Where the tab has got to. */
export async function arrivalLines(call: PageOperation): Promise<string[]> {
  const { tab } = call;
  const { main } = tab.frames;
  const request = tab.network.find(main.loaderId);
  if (main.unreachableUrl && request?.status === undefined)
    return [`Could not load ${oneLine(main.url)}: ${request?.failure ?? 'the request failed'}.`];
  const seen = await call.wait(
    ifPrompt(
      PAGE_PATIENCE_MS,
      main.world().then((world) => world.call('firstLook')),
    ),
  );
  const title = seen?.title ?? (await tab.describe()).title;
  return [
    `URL: ${oneLine(main.url, 2_000)}`,
    request?.status !== undefined && `Status: ${request.status}`,
    `Title: ${quote(title, 200)}`,
    request?.status === 401 &&
      asksForPassword(request) &&
      'The server asks for a user name and a password. Give them in the URL, as in http://user:password@host.',
    request?.mimeType === 'application/pdf' && 'This is a PDF. A snapshot cannot read it: use browser_screenshot.',
    !seen && 'The page is busy and does not answer yet.',
    main.stage === 'commit' && 'The page is still loading, so parts of it may be missing.',
    seen?.captcha && 'The page seems to show a CAPTCHA. Ask the person to solve it: browser_window, action handoff.',
  ].filter((line) => typeof line === 'string');
}
