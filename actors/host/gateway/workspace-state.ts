import type { WorkspaceState } from '../../../protocol/embedding.ts';
import { isTaken } from '../../control/control.ts';
import { isActing, isAsleep, isOpen } from '../../workspace/following.ts';
import type { SessionHandle } from '../../workspace/roster.ts';
import type { Workspace } from '../../workspace/workspace.ts';

export const agentName = ({ sessions }: Workspace, session: string): string =>
  sessions.get(session)?.agent ?? 'An agent';

export const focusedSession = ({ sessions, presence }: Workspace): SessionHandle | undefined =>
  sessions.get(presence.state.context.focused ?? '');

/** What the workspace's agents, or one session's, are waiting for the person to do. */
export function waitingFor(
  { questions, attention, control }: Workspace,
  session?: string,
): WorkspaceState['waitingFor'] {
  const isOwn = (request: { session: string }) => session === undefined || request.session === session;
  // A handoff that the person has taken up no longer waits for them to notice it.
  const active = attention.active?.kind === 'handoff' && isTaken(control) ? undefined : attention.active;
  const [request] = [...(active ? [active] : []), ...attention.queued].filter(isOwn);
  if (request?.kind === 'pick') return 'pick';
  return questions.all.some(isOwn) ? 'answer' : (request?.kind ?? null);
}

export function workspaceStateOf(workspace: Workspace): WorkspaceState {
  const { name, model, browserState } = workspace;
  const sessions = Object.entries(model.sessions).flatMap(([id, { connections }]) => {
    const handle = workspace.sessions.get(id);
    if (!handle) return [];
    const who = { name: handle.name, agent: handle.agent ?? null, connected: connections > 0 };
    return {
      ...who,
      asleep: isAsleep(handle),
      panelOpen: isOpen(handle),
      acting: isActing(workspace, id),
      waitingFor: waitingFor(workspace, id),
      recording: workspace.recordings.stateOf(id),
    };
  });
  return {
    name,
    browser: browserState,
    tabs: model.tabs.length,
    focused: focusedSession(workspace)?.name ?? null,
    waitingFor: waitingFor(workspace),
    hasControl: isTaken(workspace.control),
    sessions,
  };
}

/** Extracts the workspace id from an actor's journal name. Returns undefined for tabs and the pool. */
export const workspaceIdIn = (actor: string): string | undefined => /\.(w[\da-f]{11})(-|$)/.exec(actor)?.[1];
