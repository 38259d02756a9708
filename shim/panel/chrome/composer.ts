import { html, nothing, type TemplateResult } from 'lit';
import { live } from 'lit/directives/live.js';
import { repeat } from 'lit/directives/repeat.js';
import type { DraftState } from '../../../protocol/panel-state.ts';
import { MAX_NOTE_CHARS } from '../../../protocol/viewer-limits.ts';
import { icon } from '../common/icons.ts';
import type { Shell } from '../common/shell.ts';

/** Where the person writes a note. It lies under the page, and its height is fixed, so that marking moves nothing. */
export class Composer {
  /** Kept until the note is sent or cancelled, so that an interruption loses nothing. */
  #text = '';
  #chosen: string | undefined;
  #isOpen = false;
  #isEnding = false;

  constructor(private readonly shell: Shell) {}

  get #draft(): DraftState | undefined {
    const { isConnected, state } = this.shell.gateway;
    return isConnected ? state?.draft : undefined;
  }

  /** Keys that follow a click in the page are for the note. */
  readonly focus = (): void => this.shell.find('.composer textarea')?.focus();

  readonly cancel = (): void => {
    this.#isEnding = true;
    this.shell.gateway.send({ type: 'note.cancel' });
  };

  /** Called whenever the panel has been drawn. Only the panel in which the person is working takes the focus. */
  settleFocus(): void {
    const isOpen = this.#draft !== undefined;
    if (isOpen === this.#isOpen) return;
    if (!isOpen && this.#isEnding) {
      [this.#text, this.#chosen] = ['', undefined];
      this.shell.focusPage();
    }
    if (isOpen && document.hasFocus()) this.focus();
    [this.#isOpen, this.#isEnding] = [isOpen, false];
  }

  render(): unknown {
    const draft = this.#draft;
    if (!draft) return nothing;
    const { recipients, marks } = draft;
    const to = recipients.find(({ id }) => id === this.#chosen) ?? recipients[0];
    const send = (event: Event) => {
      event.preventDefault();
      if (!to) return;
      this.#isEnding = true;
      this.shell.gateway.send({ type: 'note.send', session: to.id, text: this.#text });
    };
    const pressed = (event: KeyboardEvent) => {
      if (event.key === 'Enter' && !event.shiftKey && !event.isComposing && !event.repeat) send(event);
    };
    const typed = ({ target }: Event) => {
      if (target instanceof HTMLTextAreaElement) this.#text = target.value;
      void this.shell.redraw();
    };
    const chose = ({ target }: Event) => {
      if (target instanceof HTMLSelectElement) this.#chosen = target.value;
    };
    return html`<form class="composer" aria-label="Note to an agent" @submit=${send}>
      <div class="marks">${this.#marks(draft)}</div>
      <textarea
        aria-label="Note"
        placeholder="What should the agent know, or change?"
        rows="2"
        maxlength=${MAX_NOTE_CHARS}
        .value=${live(this.#text)}
        @input=${typed}
        @keydown=${pressed}
      ></textarea>
      <div class="ends">
        ${
          to
            ? html`<label>
                To
                <select @change=${chose}>
                  ${recipients.map(({ id, title }) => html`<option value=${id} .selected=${id === to.id}>${title}</option>`)}
                </select>
              </label>`
            : html`<span>No agent is connected</span>`
        }
        <button type="button" class="button small" aria-keyshortcuts="Escape" @click=${this.cancel}>Cancel</button>
        <button class="button small primary" ?disabled=${!to || (!this.#text.trim() && marks.length === 0)}>
          Send
        </button>
      </div>
    </form>`;
  }

  #marks({ tab, marks, problem }: DraftState): TemplateResult {
    const { gateway } = this.shell;
    const chip = ({ ref, label }: DraftState['marks'][number], index: number) => {
      const name = label.replace(` ${ref}`, '');
      const remove = () => {
        gateway.send({ type: 'note.unmark', ref });
        this.focus();
      };
      return html`<li title=${name}>
        <b>${index + 1}</b><span class="one-line">${name}</span>
        <button type="button" aria-label="Unmark ${name}" @click=${remove}>${icon('close')}</button>
      </li>`;
    };
    const show = () => gateway.send({ type: 'tab.show', tab });
    const hint = problem ?? (marks.length > 0 ? '' : 'Click an element to mark it. You can mark several.');
    return html`${icon('target')}
      ${
        marks.length > 0
          ? html`<ul aria-label="Marked elements">
              ${repeat(marks, ({ ref }) => ref, chip)}
            </ul>`
          : nothing
      }
      <span class="hint one-line" role="status"
        >${gateway.tab?.id === tab ? hint : 'You are marking in another tab.'}</span
      >
      ${gateway.tab?.id === tab ? nothing : html`<button type="button" class="button small" @click=${show}>Show it</button>`}`;
  }
}
