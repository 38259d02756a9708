// Tells the attention chart what agents do, with the facts about their sessions by which it decides whether to follow.
import type { SessionHandle } from './roster.ts';
import type { Workspace } from './workspace.ts';

export const isOpen = ({ panel }: SessionHandle): boolean => panel.state.matches({ door: 'open' });
export const isAsleep = ({ panel }: SessionHandle): boolean => panel.state.matches({ session: 'asleep' });
export const isClosedByPerson = ({ panel }: SessionHandle): boolean =>
  panel.state.matches({ door: { closed: 'byPerson' } });

export const focusedOf = ({ presence }: Pick<Workspace, 'presence'>): string | null => presence.state.context.focused;

/** A session that disconnected without releasing the browser no longer counts as acting, unless it is durable. */
export function isActing({ sessions, model }: Workspace, session: string): boolean {
  const { connections = 0, durable = false } = model.sessions[session] ?? {};
  return (connections > 0 || durable) && sessions.get(session)?.panel.state.matches({ overlay: 'drawn' }) === true;
}

const hasAgent = (workspace: Workspace, session: string) =>
  Boolean(workspace.model.sessions[session]?.connections) || isActing(workspace, session);

/** A session is about to use the browser. That reveals its panel, and may be the agent that the person is waiting for. */
export function noteCall(workspace: Workspace, session: string): void {
  const focused = focusedOf(workspace) ?? session;
  const [own, shown] = [workspace.sessions.get(session), workspace.sessions.get(focused)];
  const isArriving = focused !== session && !isActing(workspace, session);
  const wouldShow = own && !isAsleep(own) && !isClosedByPerson(own);
  workspace.tellPanel(session, { type: 'agent.called' });
  if (isArriving && wouldShow && shown && isOpen(shown) && !hasAgent(workspace, focused))
    workspace.attention.send({ type: 'agent.arrived', session });
}

/** A session, or its task, has made another tab current. */
export function noteSwitch(workspace: Workspace, session: string, tab: string): void {
  const focused = focusedOf(workspace) ?? session;
  const isWatchingAnother =
    focused !== session && Boolean(workspace.model.sessions[focused]?.tab) && hasAgent(workspace, focused);
  workspace.attention.send({ type: 'agent.switched', tab, isFollowed: !isWatchingAnother });
}

/** A session acts in a tab. */
export function noteAction(workspace: Workspace, session: string, tab: string): void {
  if (focusedOf(workspace) === session && workspace.model.onShow !== tab)
    workspace.attention.send({ type: 'agent.acted', tab });
}
