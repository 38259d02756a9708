import type { NoteState, PanelState } from '../../../protocol/panel-state.ts';
import { sessionTitle } from '../../../protocol/session-title.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** What a panel shows of the note that the person is writing, and of those that they have sent. */
export function notesOf(workspace: Workspace): Pick<PanelState, 'draft' | 'notes' | 'picked'> {
  const { notes, picker, sessions } = workspace;
  const named = [...sessions].map(([id, { name, agent = null }]) => ({ id, name, agent }));
  const titleOf = (session: string) => {
    const found = named.find(({ id }) => id === session);
    return found ? sessionTitle(found, { sessions: named }) : 'an earlier session';
  };
  const { draft } = notes;
  const { tab } = picker.state.context;
  const { lastPick } = picker;
  return {
    draft:
      draft && picker.state.matches('marking')
        ? {
            tab,
            marks: draft.marks.map(({ ref, label }) => ({ ref, label })),
            problem: draft.problem,
            recipients: recipientsOf(workspace, tab, draft.asker).map((id) => ({ id, title: titleOf(id) })),
          }
        : undefined,
    notes: notes.latest.map(({ n, by, prompt = '', result }): NoteState => {
      const { marks = [], ending = 'waiting' } = result?.kind === 'note' ? result : {};
      return { id: n, to: titleOf(by.session), text: prompt, marks: marks.length, state: ending };
    }),
    picked: lastPick && { id: lastPick.call, to: titleOf(lastPick.session) },
  };
}

/** The sessions that can still make a call, with the likeliest first. */
function recipientsOf({ model, sessions, presence }: Workspace, tab: string, asker: string | undefined): string[] {
  const rankOf = (id: string) =>
    8 * Number(id === asker) +
    4 * Number(model.sessions[id]?.tab === tab) +
    2 * Number(sessions.get(id)?.agent !== undefined) +
    Number(id === presence.state.context.focused);
  return Object.entries(model.sessions)
    .filter(([id, { connections, durable }]) => sessions.has(id) && (connections > 0 || durable))
    .map(([id]) => id)
    .reverse()
    .sort((one, other) => rankOf(other) - rankOf(one));
}
