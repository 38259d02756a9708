import type { Protocol } from 'devtools-protocol';
import { z } from 'zod';
import { messageOf } from '../../../../protocol/errors.ts';
import type { Session } from '../cdp/session.ts';
import type { Tab } from '../tab/tab.ts';
import { originOfFrame } from '../frames/origins.ts';
import { chainOf, correctResponse, correctSecurityState } from './certificates.ts';
import { permitted } from './devtools-policy.ts';
import type { Inspection, LivePage } from '../live.ts';

const MAX_UNANSWERED = 10_000;
const SERVER_ERROR = -32_000;

const command = z.object({
  id: z.int(),
  method: z.string(),
  params: z.record(z.string(), z.unknown()).default({}),
  sessionId: z.string().optional(),
});

/** Joins DevTools to a session of its own on one tab, and to that tab's frames and workers. */
export async function inspect(
  tab: Tab,
  listener: Parameters<LivePage['inspect']>[0],
  askToResubmit: (ignoreCache: boolean) => Promise<void>,
): Promise<Inspection> {
  const { session: root, detach } = await tab.openSession();
  const say = (message: object) => listener.message(JSON.stringify(message));
  const senders = new Map<string | undefined, ReturnType<Session['relay']>>();
  const isOwnOrigin = (origin: string) => tab.frames.main.family().some((frame) => originOfFrame(frame) === origin);
  let unanswered = 0;

  function follow(session: Session, sessionId?: string): void {
    // A session emits each event to its typed listeners before it relays the event.
    correctCertificates(tab, session);
    senders.set(
      sessionId,
      session.relay((method, params) => say({ method, params, sessionId })),
    );
    session.on('Target.attachedToTarget', (child) => follow(session.child(child.sessionId), child.sessionId));
    session.onClose(() => senders.delete(sessionId));
  }

  async function run({ method, params, sessionId }: z.infer<typeof command>): Promise<unknown> {
    const [send, allowed] = [senders.get(sessionId), permitted(method, params, isOwnOrigin)];
    if (!send) throw new Error('That session is not one of this tab');
    if (!allowed) throw new Error(`Porthole refuses ${method}: DevTools is confined to this tab, and reaches no files`);
    if (method === 'Network.setCacheDisabled') tab.submissions.noteCacheSetting(root, params.cacheDisabled === true);
    if (method === 'Page.reload' && tab.submissions.isFormResult)
      return askToResubmit(params.ignoreCache === true).then(() => ({}));
    if (unanswered >= MAX_UNANSWERED) throw new Error('The page has too many commands to answer');
    const tls = method === 'Network.getCertificate' && tab.browser.serverTls(String(params.origin));
    if (tls) return { tableNames: chainOf(tls) };
    unanswered += 1;
    return send(method, allowed).finally(() => (unanswered -= 1));
  }

  follow(root);
  root.onClose(() => listener.closed());
  return {
    close: detach,
    send(json) {
      const asked = command.parse(JSON.parse(json));
      const { id, sessionId } = asked;
      run(asked).then(
        (result) => say({ id, sessionId, result }),
        (error: unknown) => say({ id, sessionId, error: { code: SERVER_ERROR, message: messageOf(error) } }),
      );
    },
  };
}

/** Edits, in place, the events that describe a connection's certificate. */
function correctCertificates({ browser, frames }: Tab, session: Session): void {
  const correct = (response: Protocol.Network.Response | undefined) => {
    if (response?.securityDetails) Object.assign(response, correctResponse(response, browser.serverTls(response.url)));
  };
  session.on('Network.responseReceived', ({ response }) => correct(response));
  session.on('Network.requestWillBeSent', ({ redirectResponse }) => correct(redirectResponse));
  session.on('Security.visibleSecurityStateChanged', (event) => {
    event.visibleSecurityState = correctSecurityState(event.visibleSecurityState, browser.serverTls(frames.main.url));
  });
}
