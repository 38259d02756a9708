import { html, nothing, type TemplateResult } from 'lit';
import { inputProtection } from '../common/input-protection.ts';

/** A modal prompt, which the person must answer before going on. */
export interface Card {
  title: string;
  text?: string;
  /** Input fields. Their values are passed to the chosen button, by name. */
  fields?: TemplateResult;
  /** Enter activates the last choice. One that `isAside` stands apart, at the other end of the row. */
  choices: {
    label: string;
    choose: (values: FormData) => void;
    danger?: boolean;
    disabled?: boolean;
    isAside?: boolean;
    /** Takes the focus in place of the last choice. */
    hasFocus?: boolean;
  }[];
  /** What Escape does. */
  dismiss: () => void;
}

export function card({ title, text, fields, choices, dismiss }: Card): TemplateResult {
  const chooser = (choice: Card['choices'][number] | undefined) => (event: Event) => {
    event.preventDefault();
    const form = event.composedPath().find((each) => each instanceof HTMLFormElement);
    if (!choice?.disabled) choice?.choose(new FormData(form));
  };
  const last = choices.at(-1);
  return html`<div class="scrim" @keydown=${onEscape(dismiss)}>
    <form @submit=${chooser(last)}>
      <div
        class="card"
        role="alertdialog"
        tabindex="-1"
        aria-labelledby="card-title"
        aria-describedby="card-text"
        ${inputProtection(title, text)}
      >
        <h2 id="card-title">${title}</h2>
        ${text ? html`<p id="card-text">${text}</p>` : nothing} ${fields ?? nothing}
        <div class="actions">
          ${choices.map(
            (choice) =>
              html`<button
                type=${choice === last ? 'submit' : 'button'}
                class="button ${choice.danger ? 'danger' : choice === last ? 'primary' : choice.isAside ? 'apart' : ''}"
                ?data-first=${choice.hasFocus}
                ?disabled=${choice.disabled}
                @click=${chooser(choice)}
              >
                ${choice.label}
              </button>`,
          )}
        </div>
      </div>
    </form>
  </div>`;
}

export const onEscape = (act: () => void) => (event: KeyboardEvent) => {
  if (event.key !== 'Escape' || event.isComposing) return;
  event.stopPropagation();
  act();
};

export function textIn(values: FormData, name: string): string {
  const value = values.get(name);
  return typeof value === 'string' ? value : '';
}
