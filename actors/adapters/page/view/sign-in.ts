// HTTP sign-in. Headless Chromium fails such a page at once, so an agent is never held up by one. The person's answer
// loads it again, and Chromium remembers it from then on.
import type { NetworkRequest } from '../../../../protocol/observations.ts';
import type { Tab } from '../tab/tab.ts';
import { tryWithin } from '../cdp/waiting.ts';
import { clip } from '../../../../protocol/quote.ts';

const SIGN_IN_TIMEOUT_MS = 30_000;

/** Returns the HTTP authentication challenge with which the tab's address was refused, if any. */
export function challengeOf({ frames, network }: Tab): { request: NetworkRequest; realm: string } | undefined {
  const request = network.find(frames.main.loaderId);
  if (request?.status !== 401) return undefined;
  const [, demand = ''] =
    Object.entries(request.responseHeaders ?? {}).find(([name]) => name.toLowerCase() === 'www-authenticate') ?? [];
  if (!/(^|[\n,] *)(basic|digest|ntlm|negotiate)\b/i.test(demand)) return undefined;
  return { request, realm: clip(/realm="([^"]*)"/i.exec(demand)?.[1] ?? '', 200) };
}

export async function signIn(tab: Tab, url: string, credentials: { username: string; password: string }) {
  tab.browser.secrets.enter(`${tab.id} HTTP sign-in`, credentials.password);
  const { session, detach } = await tab.openSession();
  let isSpent = false;
  session.on('Fetch.requestPaused', ({ requestId }) => session.sendMayFail('Fetch.continueRequest', { requestId }));
  session.on('Fetch.authRequired', ({ requestId, authChallenge }) => {
    // The credentials are for the origin that asked, and not for one that it redirects to.
    const isDue = !isSpent && authChallenge.origin === new URL(url).origin;
    isSpent ||= isDue;
    session.sendMayFail('Fetch.continueWithAuth', {
      requestId,
      authChallengeResponse: isDue ? { response: 'ProvideCredentials', ...credentials } : { response: 'CancelAuth' },
    });
  });
  try {
    await session.send('Fetch.enable', { handleAuthRequests: true, patterns: [{ resourceType: 'Document' }] });
    await tryWithin(SIGN_IN_TIMEOUT_MS, session.send('Page.navigate', { url }));
  } finally {
    detach();
  }
}
