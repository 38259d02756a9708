import type { WorkspaceState } from '../../../protocol/embedding.ts';
import type { SessionHandle, Workspace } from '../../workspace/workspace.ts';

export const isOpen = ({ panel }: SessionHandle): boolean => panel.state.matches({ door: 'open' });
export const isAsleep = ({ panel }: SessionHandle): boolean => panel.state.matches({ session: 'asleep' });

/** A session that disconnected without releasing the browser no longer counts as acting, unless it is durable. */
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

/** Extracts the workspace id from an actor's journal name. Returns undefined for tabs and the pool. */
export const workspaceIdIn = (actor: string): string | undefined => /\.(w[\da-f]{11})(-|$)/.exec(actor)?.[1];
