import type { WorkspaceState } from '../../../protocol/embedding.ts';
import type { SessionHandle, Workspace } from '../../workspace/workspace.ts';

export const isOpen = ({ panel }: SessionHandle): boolean => panel.state.matches({ door: 'open' });
export const isAsleep = ({ panel }: SessionHandle): boolean => panel.state.matches({ session: 'asleep' });

/** An agent that has gone without releasing the browser is not acting any more, unless it is one that comes back. */
export function isActing({ sessions, model }: Workspace, session: string): boolean {
  const { connections = 0, durable = false } = model.sessions[session] ?? {};
  return (connections > 0 || durable) && sessions.get(session)?.panel.state.matches({ overlay: 'drawn' }) === true;
}

export const agentName = ({ sessions }: Workspace, session: string): string =>
  sessions.get(session)?.agent ?? 'An agent';

export const focusedSession = ({ sessions, presence }: Workspace): SessionHandle | undefined =>
  sessions.get(presence.state.context.focused ?? '');

export function waitingFor({ questions, picker, control }: Workspace): WorkspaceState['waitingFor'] {
  if (picker.state.matches('picking')) return 'pick';
  if (questions.all.length > 0) return 'answer';
  return control.state.matches({ persons: 'requested' }) ? 'handoff' : null;
}

export function workspaceStateOf(workspace: Workspace): WorkspaceState {
  const { name, model, browserState } = workspace;
  const sessions = Object.entries(model.sessions).flatMap(([id, { connections }]) => {
    const handle = workspace.sessions.get(id);
    if (!handle) return [];
    const who = { name: handle.name, agent: handle.agent ?? null, connected: connections > 0 };
    return { ...who, asleep: isAsleep(handle), panelOpen: isOpen(handle), acting: isActing(workspace, id) };
  });
  return {
    name,
    browser: browserState,
    tabs: model.tabs.length,
    focused: focusedSession(workspace)?.name ?? null,
    waitingFor: waitingFor(workspace),
    sessions,
  };
}

/** The id of the workspace that an actor belongs to, by its name in the journal. Tabs and the pool name none. */
export const workspaceIdIn = (actor: string): string | undefined => /\.(w[\da-f]{11})(-|$)/.exec(actor)?.[1];
