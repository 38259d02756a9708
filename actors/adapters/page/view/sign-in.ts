// HTTP sign-in. A challenge is cancelled at once, so an agent is never held up by one. The person's answer loads the
// page again, and Chromium remembers it from then on.
import { clip } from '../../../../protocol/quote.ts';
import { tryWithin } from '../cdp/waiting.ts';
import type { Credentials } from '../tab/http-auth.ts';
import type { Tab } from '../tab/tab.ts';

const SIGN_IN_TIMEOUT_MS = 30_000;

/** Returns the challenge with which the page, or else one of its requests, was refused. `request` identifies it. */
export function challengeOf({
  frames,
  network,
  httpAuth,
}: Tab): { request: { url: string }; realm: string } | undefined {
  const request = network.find(frames.main.loaderId);
  const inner = httpAuth.unanswered;
  if (request?.status !== 401) return inner && { request: inner, realm: inner.realm };
  const [, demand = ''] =
    Object.entries(request.responseHeaders ?? {}).find(([name]) => name.toLowerCase() === 'www-authenticate') ?? [];
  if (!/(^|[\n,] *)(basic|digest|ntlm|negotiate)\b/i.test(demand)) return undefined;
  return { request, realm: clip(/realm="([^"]*)"/i.exec(demand)?.[1] ?? '', 200) };
}

export async function signIn(tab: Tab, url: string, credentials: Credentials): Promise<void> {
  tab.browser.secrets.enter(`${tab.id} HTTP sign-in`, credentials.password);
  tab.httpAuth.offer(url, credentials);
  const { session, network, frames } = tab;
  const page = network.find(frames.main.loaderId);
  // A reload would send a form again that the server has already taken.
  const isFormResult = page?.method === 'POST' && page.status !== 401;
  const loading = isFormResult ? session.send('Page.navigate', { url: page.url }) : session.send('Page.reload');
  await tryWithin<unknown>(SIGN_IN_TIMEOUT_MS, loading);
}
