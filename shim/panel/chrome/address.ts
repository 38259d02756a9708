import { html, type TemplateResult } from 'lit';
import { live } from 'lit/directives/live.js';
import { MAX_WORDS_CHARS } from '../../../protocol/viewer-limits.ts';
import type { Shell } from '../common/shell.ts';
import { shortAddress } from '../common/format.ts';

/** The address field. The person's draft is kept, and still applies to the same tab, whatever an agent does. */
export class Address {
  #draft: { text: string; tab: string | undefined } | undefined;
  #isFocused = false;

  constructor(private readonly shell: Shell) {}

  focus(): void {
    const field = this.shell.find('.address');
    field?.focus();
    if (field instanceof HTMLInputElement) field.select();
  }

  /** The person may type before the new tab exists, and that text must not go to the previous tab. */
  beginNewTab(): void {
    this.#draft = { text: '', tab: undefined };
    this.focus();
    void this.shell.redraw();
  }

  get isFocused(): boolean {
    return this.#isFocused;
  }

  get hasDraft(): boolean {
    return this.#draft !== undefined;
  }

  render(): TemplateResult {
    return html`<input
      class="address"
      type="text"
      aria-label="Search or enter URL"
      placeholder="Search or enter URL"
      autocomplete="off"
      autocapitalize="off"
      spellcheck="false"
      enterkeyhint="go"
      maxlength=${MAX_WORDS_CHARS}
      .value=${live(this.#text)}
      @mousedown=${this.#pressedMouse}
      @click=${() => this.#isFocused || this.focus()}
      @focus=${this.#focused}
      @blur=${this.#left}
      @input=${this.#typed}
      @keydown=${this.#pressed}
    />`;
  }

  get #text(): string {
    const { tab } = this.shell.gateway;
    const url = tab?.enteredUrl ?? tab?.url ?? 'about:blank';
    return this.#draft?.text ?? (this.#isFocused && url !== 'about:blank' ? url : shortAddress(url));
  }

  readonly #focused = ({ currentTarget: field }: Event): void => {
    if (this.#isFocused || !(field instanceof HTMLInputElement)) return;
    this.#isFocused = true;
    field.value = this.#text;
    field.select();
  };

  /** A first press may begin to drag the tab, so the field takes the focus only once it is a click. */
  readonly #pressedMouse = (event: MouseEvent): void => {
    if (!this.#isFocused && event.button === 0) event.preventDefault();
  };

  readonly #left = ({ currentTarget: field }: Event): void => {
    // Switching windows, as to copy part of a URL, keeps the draft.
    if (this.shell.focused() === field) return;
    [this.#isFocused, this.#draft] = [false, undefined];
    void this.shell.redraw();
  };

  readonly #typed = ({ currentTarget: field }: Event): void => {
    if (!(field instanceof HTMLInputElement)) return;
    const { gateway } = this.shell;
    this.#draft = { text: field.value, tab: this.#draft ? this.#draft.tab : gateway.tab?.id };
    const tab = this.#draftTab;
    if (tab) gateway.send({ type: 'tab.touch', tab });
  };

  get #draftTab(): string | undefined {
    const { state, tab } = this.shell.gateway;
    return this.#draft ? state?.tabs.find(({ id }) => id === this.#draft?.tab)?.id : tab?.id;
  }

  readonly #pressed = (event: KeyboardEvent): void => {
    if (event.isComposing || (event.key !== 'Enter' && event.key !== 'Escape')) return;
    event.preventDefault();
    const address = this.#text.trim();
    if (event.key === 'Enter' && address) this.shell.gateway.send({ type: 'navigate', tab: this.#draftTab, address });
    this.shell.focusPage();
  };
}
