import { html, nothing, type TemplateResult } from 'lit';
import { icon } from './icons.ts';

const SHOWN_MS = 2_500;
const MS_PER_CHAR = 60;
const MAX_CHARS = 600;

interface Offer {
  label: string;
  take: () => void;
}

/** One passing message at a time. */
export class Notices {
  #shown: { text: string; offer?: Offer } | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly changed: () => void) {}

  show(words: string, offer?: Offer): void {
    const text = words.slice(0, MAX_CHARS);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.#hide, (offer ? 3 : 1) * SHOWN_MS + text.length * MS_PER_CHAR);
    this.#shown = { text, offer };
    this.changed();
  }

  /** A browser that wants a fresh gesture for this gets one from the notice's button. */
  async copy(text: string, done?: string): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      if (done) this.show(done);
    } catch {
      this.show('Your browser wants a click before it copies.', { label: 'Copy', take: () => copyBySelection(text) });
    }
  }

  render(): TemplateResult {
    const { text, offer } = this.#shown ?? {};
    const take = () => {
      this.#hide();
      offer?.take();
    };
    return html`<div class="notices" role="status">
      ${
        text
          ? html`<div class="notice">
              <span>${text}</span>
              ${offer ? html`<button @click=${take}>${offer.label}</button>` : nothing}
              <button aria-label="Dismiss" @click=${this.#hide}>${icon('close')}</button>
            </div>`
          : nothing
      }
    </div>`;
  }

  readonly #hide = (): void => {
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
