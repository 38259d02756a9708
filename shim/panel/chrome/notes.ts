// The notes that the person has sent, and whether their agents have had them.
import { html, nothing, type TemplateResult } from 'lit';
import type { NoteState, PanelState } from '../../../protocol/panel-state.ts';
import { count } from '../../../protocol/quote.ts';
import { icon, type IconName } from '../common/icons.ts';
import type { Shell } from '../common/shell.ts';

export const NOTES_LABEL = 'Your notes';

const STATES: Record<NoteState['state'], { icon: IconName; say: (to: string) => string }> = {
  waiting: { icon: 'clock', say: (to) => `Not delivered yet: ${to} gets it with its next call` },
  delivered: { icon: 'check', say: (to) => `Delivered to ${to}` },
  withdrawn: { icon: 'close', say: () => 'Withdrawn' },
  undeliverable: { icon: 'warning', say: (to) => `Not delivered: ${to} has left` },
};

export function noteList({ gateway }: Shell, notes: NoteState[]): TemplateResult {
  const row = ({ id, to, text, marks, state }: NoteState) => {
    const withdraw = () => gateway.send({ type: 'note.withdraw', note: id });
    return html`<div class="row sent-note" data-state=${state}>
      ${icon(STATES[state].icon)}
      <div>
        <strong>${text || count(marks, 'marked element')}</strong>
        <small>${STATES[state].say(to)}${text && marks ? ` · ${count(marks, 'element')}` : ''}</small>
      </div>
      ${state === 'waiting' ? html`<button class="button small" @click=${withdraw}>Withdraw</button>` : nothing}
    </div>`;
  };
  return html`<h2>${NOTES_LABEL}</h2>
    ${notes.toReversed().map(row)}`;
}

/** Says that a pick has been sent, and what has become of a note. */
export function announceNotes(
  { gateway, notices }: Shell,
  before: PanelState,
  { picked, notes, shown }: PanelState,
): void {
  if (picked && picked.id !== before.picked?.id && shown) {
    const run = () => gateway.send({ type: 'note.begin', tab: shown, withPick: true });
    notices.show(`Sent to ${picked.to}`, { label: 'Add a note', run });
  }
  const changed = notes.findLast(({ id, state }) => before.notes.find((note) => note.id === id)?.state !== state);
  if (changed && changed.state !== 'withdrawn') notices.show(STATES[changed.state].say(changed.to));
}
