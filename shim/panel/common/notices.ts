import { html, nothing, type TemplateResult } from 'lit';
import { clip } from '../../../protocol/quote.ts';
import { icon } from './icons.ts';

const SHOWN_MS = 2_500;
const MS_PER_CHAR = 60;
const MAX_CHARS = 600;

interface Action {
  label: string;
  run: () => void;
}

/** Shows one toast at a time. */
export class Notices {
  #shown: { text: string; action?: Action } | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly changed: () => void) {}

  show(message: string, action?: Action): void {
    const text = clip(message, MAX_CHARS);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.hide, (action ? 3 : 1) * SHOWN_MS + text.length * MS_PER_CHAR);
    this.#shown = { text, action };
    this.changed();
  }

  /** Copies `text`. If the browser requires a user gesture for that, the toast offers a button. */
  async copy(text: string, done?: string): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      if (done) this.show(done);
    } catch {
      this.show('Your browser wants a click before it copies.', { label: 'Copy', run: () => copyBySelection(text) });
    }
  }

  render(): TemplateResult {
    const { text, action } = this.#shown ?? {};
    const run = () => {
      this.hide();
      action?.run();
    };
    return html`<div class="notices" role="status">
      ${
        text
          ? html`<div class="notice">
              <span>${text}</span>
              ${action ? html`<button @click=${run}>${action.label}</button>` : nothing}
              <button aria-label="Dismiss" @click=${this.hide}>${icon('close')}</button>
            </div>`
          : nothing
      }
    </div>`;
  }

  readonly hide = (): void => {
    this.#shown = undefined;
    this.changed();
  };
}

function copyBySelection(text: string): void {
  const supply = (event: ClipboardEvent) => {
    event.preventDefault();
    event.clipboardData?.setData('text/plain', text);
  };
  document.addEventListener('copy', supply);
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- It is the only way on an origin that is not secure.
  document.execCommand('copy');
  document.removeEventListener('copy', supply);
}
