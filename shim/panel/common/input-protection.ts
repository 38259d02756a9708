// Keeps a click or key that was meant for something else from answering a card that the person has not read.
import { nothing, type ElementPart } from 'lit';
import { Directive, directive } from 'lit/directive.js';

const DELAY_MS = 700;
const POINTER = 'pointer';
/** These keys answer nothing, or only dismiss. */
const SAFE_KEYS = ['Escape', 'Tab', 'Shift'];
const CONTROLS = 'button, input';

class InputProtection extends Directive {
  #element: HTMLElement | undefined;
  /** The content and place that the delay last started for. */
  #shown = '';
  /** Set for as long as input is ignored. */
  #delay: ReturnType<typeof setTimeout> | undefined;
  /** The presses that began after the delay: key codes, and `POINTER`. */
  readonly #accepted = new Set<string>();

  render(..._content: unknown[]): typeof nothing {
    return nothing;
  }

  override update({ element }: ElementPart, content: unknown[]): typeof nothing {
    if (!(element instanceof HTMLElement)) throw new Error('inputProtection belongs on an HTML element.');
    if (!this.#element) this.#listen((this.#element = element));
    // The microtask runs after the whole template has been rendered, and before any input event.
    queueMicrotask(() => {
      const { offsetLeft, offsetTop, offsetWidth, offsetHeight } = element;
      const shown = JSON.stringify([content, offsetLeft, offsetTop, offsetWidth, offsetHeight]);
      if (this.#shown !== (this.#shown = shown)) this.#startDelay();
    });
    return nothing;
  }

  #listen(element: HTMLElement): void {
    const capture = { capture: true };
    element.addEventListener('pointerdown', () => this.#begin(POINTER), capture);
    element.addEventListener('click', (event) => this.#allowsClick(event) || ignore(event), capture);
    element.addEventListener('keydown', (event) => this.#keyDown(event), capture);
    // A button is activated by the release of Space.
    element.addEventListener('keyup', (event) => this.#accepted.delete(event.code) || event.preventDefault(), capture);
  }

  #begin(press: string): void {
    if (!this.#delay) this.#accepted.add(press);
  }

  /** `detail` is 0 for a click from the keyboard or a screen reader, and 2 for the second half of a double click. */
  #allowsClick({ detail }: MouseEvent): boolean {
    return !this.#delay && (detail === 0 || (detail === 1 && this.#accepted.has(POINTER)));
  }

  #keyDown(event: KeyboardEvent): void {
    if (SAFE_KEYS.includes(event.key)) return;
    if (!event.repeat) this.#begin(event.code);
    if (this.#accepted.has(event.code)) return;
    ignore(event);
    // A person who types on at a button has not noticed it, and their next Space or Enter would press it.
    if (!(event.target instanceof HTMLInputElement)) this.#startDelay();
  }

  #startDelay(): void {
    clearTimeout(this.#delay);
    this.#accepted.clear();
    this.#delay = setTimeout(() => {
      this.#delay = undefined;
      this.#mark(null);
    }, DELAY_MS);
    this.#mark('true');
  }

  #mark(ariaDisabled: 'true' | null): void {
    const element = this.#element;
    const controls = element?.matches(CONTROLS) ? [element] : (element?.querySelectorAll(CONTROLS) ?? []);
    for (const control of controls) control.ariaDisabled = ariaDisabled;
  }
}

function ignore(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/**
 * An element directive. The element's controls are `aria-disabled`, and ignore input, for a moment after it appears or
 * moves, or after `content` changes. `content` is whatever tells the person what they are answering.
 */
export const inputProtection = directive(InputProtection);
