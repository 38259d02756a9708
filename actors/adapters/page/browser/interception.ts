// Pauses requests, for what only the Fetch domain offers. An HTTP authentication challenge and a redirect to another
// app would each open a modal prompt, which drops all input to the tab. Chromium reports a challenge only for a request
// that was paused, so all are: no event tells of the prompt, and no command closes it. Narrower patterns would save
// little, since any pattern at all sends every request through Chromium's interceptor, which is most of the cost.
import type { Protocol } from 'devtools-protocol';
import { isAppLink } from '../../../../protocol/prompts.ts';
import { optional, type Session } from '../cdp/session.ts';
import type { Router } from '../routes/router.ts';
import type { Credentials } from '../tab/http-auth.ts';
import { MAX_PDF_BYTES, PDF_TYPE } from '../tab/pdfs.ts';
import type { Tab } from '../tab/tab.ts';

/** An event with a very large request body arrives with only its `requestId`. */
type Received<Event> = Partial<Event> & { requestId: string };

type TabOf = (frameId: string) => Tab | undefined;

export function interceptRequests(browser: Session, tabOf: TabOf, router: Router): void {
  browser.on('Fetch.requestPaused', (event) => {
    const isResponse = event.responseStatusCode !== undefined || event.responseErrorReason !== undefined;
    if (isResponse) void resume(browser, event, tabOf);
    else if (repeatsPost(event, tabOf))
      browser.sendMayFail('Fetch.failRequest', { requestId: event.requestId, errorReason: 'Failed' });
    else router.take(event);
  });
  browser.on('Fetch.authRequired', (event) => {
    void credentialsFor(event, tabOf).then((credentials) =>
      browser.sendMayFail('Fetch.continueWithAuth', {
        requestId: event.requestId,
        authChallengeResponse: { response: credentials ? 'ProvideCredentials' : 'CancelAuth', ...credentials },
      }),
    );
  });
  browser.sendMayFail('Fetch.enable', {
    handleAuthRequests: true,
    patterns: [{ urlPattern: 'http*' }, { urlPattern: 'http*', resourceType: 'Document', requestStage: 'Response' }],
  });
}

function repeatsPost(event: Received<Protocol.Fetch.RequestPausedEvent>, tabOf: TabOf): boolean {
  const { request, resourceType, frameId = '', networkId = '' } = event;
  if (resourceType !== 'Document' || request?.method !== 'POST') return false;
  return tabOf(frameId)?.submissions.wouldRepeatPost(networkId) ?? false;
}

async function credentialsFor(
  { requestId, frameId = '', request, resourceType, authChallenge }: Received<Protocol.Fetch.AuthRequiredEvent>,
  tabOf: TabOf,
): Promise<Credentials | undefined> {
  const tab = tabOf(frameId);
  if (!tab || !request || !authChallenge) return undefined;
  const known = tab.httpAuth.credentialsFor(requestId, authChallenge.origin);
  // The page's own challenge is reported with its navigation.
  if (known || (resourceType === 'Document' && frameId === tab.frames.main.id)) return known;
  return tab.httpAuth.ask(requestId, { url: request.url, realm: authChallenge.realm });
}

async function resume(browser: Session, event: Received<Protocol.Fetch.RequestPausedEvent>, tabOf: TabOf) {
  const { requestId, networkId, frameId = '', request, responseStatusCode = 0, responseHeaders = [] } = event;
  if (networkId && request) tabOf(frameId)?.submissions.noteAnsweredHop(networkId, request.method);
  const header = (wanted: string) => responseHeaders.find(({ name }) => name.toLowerCase() === wanted)?.value ?? '';
  if (responseStatusCode >= 300 && responseStatusCode < 400 && isAppLink(header('location'))) {
    tabOf(frameId)?.refuseAppLink(frameId, header('location'));
    return browser.sendMayFail('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
  }
  const isShownPdf = header('content-type').startsWith(PDF_TYPE) && !/^attachment/i.test(header('content-disposition'));
  const isUncached = request?.method !== 'GET' || header('cache-control').includes('no-store');
  if (isShownPdf && isUncached && Number(header('content-length')) <= MAX_PDF_BYTES) {
    const reply = await optional(browser.send('Fetch.getResponseBody', { requestId }));
    if (reply?.base64Encoded) tabOf(frameId)?.pdfs.keep(frameId, reply.body);
  }
  browser.sendMayFail('Fetch.continueRequest', { requestId });
}
