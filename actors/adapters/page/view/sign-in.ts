// HTTP sign-in after a challenge was cancelled, as a page's own always is, so that no agent is held up by one. The
// person's answer loads the page again, and Chromium remembers it from then on.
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

export function offerCredentials(tab: Tab, url: string, credentials: Credentials): void {
  tab.browser.secrets.enter(`${tab.id} HTTP sign-in`, credentials.password);
  tab.httpAuth.offer(url, credentials);
}

/** A reload repeats a POST with its body, which is right only if that POST is what the server refused. */
export async function loadSignedIn({ session, network, frames, submissions }: Tab): Promise<void> {
  const wasTaken = submissions.isFormResult && network.find(frames.main.loaderId)?.status !== 401;
  const url = frames.main.url.replace(/#.*/s, '');
  await tryWithin<unknown>(
    SIGN_IN_TIMEOUT_MS,
    wasTaken ? session.send('Page.navigate', { url }) : session.send('Page.reload'),
  );
}
