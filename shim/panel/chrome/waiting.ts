// The agents' requests that are not on show. They are listed inside the footer, whose height is fixed, so that a new
// one neither moves nor covers the page.
import { html, nothing, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import type { PanelState, WaitingRequest } from '../../../protocol/panel-state.ts';
import { titleOf } from '../common/format.ts';
import { inputProtection } from '../common/input-protection.ts';
import type { Shell } from '../common/shell.ts';

export const WAITING_LABEL = 'Waiting requests';

const WANTS: Record<WaitingRequest['kind'], string> = {
  handoff: 'needs your help',
  pick: 'wants you to point',
  question: 'has a question',
};

interface ListPopover {
  isOpen: boolean;
  toggle: () => void;
}

/** Shows as many requests as fit, oldest first. The button with their number opens the whole list. */
export function waitingStrip(shell: Shell, state: PanelState | undefined, list: ListPopover): TemplateResult {
  const waiting = state?.waiting ?? [];
  // Beside another agent's handoff, a prompt could be taken to be about the page on show.
  const isBehindHandoff = state?.handoff !== undefined;
  const item = (request: WaitingRequest) => {
    const { agent, kind, prompt } = request;
    return html`<li>
      <span class="dot asking"></span>
      <span class="one-line" title=${prompt ?? nothing}>
        ${isBehindHandoff ? 'Then ' : nothing}<strong>${agent}</strong>
        ${WANTS[kind]}${prompt && !isBehindHandoff ? html`<small>: ${prompt}</small>` : nothing}
      </span>
      ${showButton(shell, request)}
    </li>`;
  };
  return html`<div class="waiting" role="group" aria-label="Waiting for you" aria-live="polite">
    ${
      waiting.length
        ? html`<button
              class="count"
              aria-label=${WAITING_LABEL}
              title="List what is waiting"
              aria-expanded=${list.isOpen}
              @click=${list.toggle}
            >
              ${waiting.length}
            </button>
            <ul>
              ${repeat(waiting, ({ id }) => id, item)}
            </ul>`
        : nothing
    }
  </div>`;
}

export function waitingList(shell: Shell, { waiting, tabs }: PanelState): TemplateResult {
  const row = (request: WaitingRequest) => {
    const { agent, kind, prompt, canShow } = request;
    const tab = tabs.find(({ id }) => id === request.tab);
    const where = [tab && `In ${titleOf(tab)}`, !canShow && 'Another request comes first'].filter(Boolean);
    return html`<div class="row">
      <div>
        <strong>${agent} ${WANTS[kind]}</strong>
        ${prompt ? html`<p>${prompt}</p>` : nothing}
        <small class="one-line">${where.join(' · ')}</small>
      </div>
      ${showButton(shell, request)}
    </div>`;
  };
  return html`<h2>Waiting for you</h2>
    ${repeat(waiting, ({ id }) => id, row)}`;
}

function showButton(shell: Shell, { id, canShow }: WaitingRequest) {
  if (!canShow) return nothing;
  const show = () => {
    shell.gateway.send({ type: 'request.show', request: id });
    shell.focusPage();
  };
  return html`<button class="button small" @click=${show} ${inputProtection(id)}>Show</button>`;
}
