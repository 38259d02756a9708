import type { Session } from '../cdp/session.ts';
import type { Tab } from '../tab/tab.ts';

/** A session on the tab beside the one that agents use. Whatever it switches on ends with it. */
export async function secondSession({ browser, target }: Tab): Promise<{ session: Session; detach: () => void }> {
  const root = browser.session;
  const { sessionId } = await root.send('Target.attachToTarget', { targetId: target.targetId, flatten: true });
  return { session: root.child(sessionId), detach: () => root.tell('Target.detachFromTarget', { sessionId }) };
}
