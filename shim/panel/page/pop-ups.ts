// Select menus, suggestions, and date and colour pickers. Chromium draws them as separate windows, so screencast frames omit them.
import { html, nothing, type TemplateResult } from 'lit';
import { ref } from 'lit/directives/ref.js';
import type { Area, Control, Question } from '../../../protocol/panel-state.ts';
import { icon } from '../common/icons.ts';
import { onEscape } from './card.ts';

/** Type-ahead: letters typed within this interval spell one option. */
const SPELLING_MS = 800;
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: 1e6, Home: -1e6 };
/** The input types whose pickers report a value only once it is complete. */
const CHOSEN_AT_ONCE = ['date', 'month', 'week'];

interface PopUp {
  /** The control's rectangle, in the view's coordinates. */
  anchor: Area;
  room: { width: number; height: number };
  /** Closes the pop-up. Without a value, the control stays unchanged. */
  answer: (value?: string) => void;
}

/** An item of a menu. */
export interface Item {
  label: string;
  choose: () => void;
  disabled?: boolean;
  /** Set if the item begins a group; a string is the group's heading. */
  group?: string | true;
  /** Set only for the options of a `<select>`. */
  selected?: boolean;
}

export function controlPopUp(control: Control, popUp: PopUp): TemplateResult {
  const { answer } = popUp;
  if (control.kind === 'value') return placed(popUp, (style) => valuePicker(control, style, answer), pickedIn);
  const { choices, selected } = control;
  const items = choices.map(({ label, group, disabled, index }, place) => ({
    label,
    disabled,
    group: group === choices[place - 1]?.group ? undefined : group,
    selected: index === selected,
    choose: () => answer(String(index)),
  }));
  return menuPopUp(items, popUp);
}

export const menuPopUp = (items: Item[], popUp: PopUp): TemplateResult =>
  placed(popUp, (style) => menu(items, style, popUp.answer));

/** The page keeps the focus and the keys, so the host moves the highlight. Clicks beside the list reach the page. */
export function suggestionsPopUp(
  { suggestions, active }: Extract<Question, { kind: 'suggestions' }>,
  popUp: PopUp,
): TemplateResult {
  const reveal = (row?: Element) => queueMicrotask(() => row?.scrollIntoView({ block: 'nearest' }));
  return html`<div
    id="suggestions"
    class="pop-up suggestions"
    role="listbox"
    aria-label="Suggestions"
    .style=${placeOf(popUp)}
    @mousedown=${(event: Event) => event.preventDefault()}
  >
    ${suggestions.map(
      ({ value, label }, index) =>
        html`<div
          id="suggestion-${index}"
          role="option"
          aria-selected=${index === active}
          ${ref(index === active ? reveal : undefined)}
          @click=${() => popUp.answer(value)}
        >
          <span class="one-line">${value}</span>${label ? html`<small class="one-line">${label}</small>` : nothing}
        </div>`,
    )}
  </div>`;
}

function placeOf({ anchor, room }: PopUp): string {
  const [above, below] = [anchor.y, room.height - anchor.y - anchor.height];
  const isBelow = below >= Math.min(above, 240);
  const isLeft = anchor.x < room.width - 220;
  const right = Math.max(4, room.width - anchor.x - anchor.width);
  const left = Math.max(4, anchor.x);
  const widest = room.width - (isLeft ? left : right) - 4;
  return [
    isBelow
      ? `top: ${Math.max(4, anchor.y + anchor.height + 2)}px`
      : `bottom: ${Math.max(4, room.height - anchor.y + 2)}px`,
    isLeft ? `left: ${left}px` : `right: ${right}px`,
    `min-width: ${Math.min(anchor.width, widest)}px; max-width: ${widest}px`,
    `max-height: ${Math.max(80, Math.min(420, (isBelow ? below : above) - 10))}px`,
  ].join('; ');
}

/** A click beside a picker keeps what was picked, as it does in a page. Escape does not. */
function pickedIn(scrim: Element): string | undefined {
  const field = scrim.querySelector('input');
  return field && !field.validity.badInput && field.value !== field.defaultValue ? field.value : undefined;
}

function placed(popUp: PopUp, content: (style: string) => TemplateResult, valueIn?: typeof pickedIn): TemplateResult {
  const { answer } = popUp;
  const dismiss = (event: Event) => {
    if (event.target !== event.currentTarget || !(event.target instanceof Element)) return;
    event.preventDefault();
    answer(valueIn?.(event.target));
  };
  return html`<div
    class="scrim clear"
    @mousedown=${dismiss}
    @contextmenu=${(event: Event) => event.preventDefault()}
    @keydown=${onEscape(() => answer())}
  >
    ${content(placeOf(popUp))}
  </div>`;
}

function menu(items: Item[], style: string, dismiss: () => void) {
  const isSelect = items.some(({ selected }) => selected !== undefined);
  const heading = (group: Item['group']) =>
    group === true ? html`<hr />` : group ? html`<div class="group" role="presentation">${group}</div>` : nothing;
  const follow = ({ currentTarget }: Event) =>
    currentTarget instanceof HTMLElement && currentTarget.focus({ preventScroll: true });
  const row = ({ label, group, disabled, selected, choose }: Item) =>
    html`${heading(group)}
      <button
        role=${isSelect ? 'option' : 'menuitem'}
        tabindex="-1"
        aria-selected=${selected ?? nothing}
        ?data-first=${selected && !disabled}
        ?disabled=${disabled}
        @mousemove=${follow}
        @click=${choose}
      >
        ${selected ? icon('check') : nothing}<span>${label}</span>
      </button>`;
  const steer = (event: KeyboardEvent) =>
    event.key === 'Tab' ? (event.preventDefault(), dismiss()) : moveInMenu(event);
  return html`<div
    class="pop-up menu"
    role=${isSelect ? 'listbox' : 'menu'}
    aria-label="Options"
    tabindex="-1"
    .style=${style}
    @keydown=${steer}
  >
    ${items.map(row)}
  </div>`;
}

let spelled = { letters: '', at: 0 };

function moveInMenu(event: KeyboardEvent): void {
  const { key, timeStamp, currentTarget: list, target } = event;
  if (!(list instanceof HTMLElement)) return;
  const options = [...list.querySelectorAll<HTMLElement>('button:enabled')];
  const place = options.findIndex((option) => option === target);
  const isSpelling = timeStamp - spelled.at < SPELLING_MS;
  const step = STEPS[key];
  if (step) options[Math.max(0, Math.min(place + step, options.length - 1))]?.focus();
  else if (key.length === 1 && (key !== ' ' || isSpelling)) {
    spelled = { letters: (isSpelling ? spelled.letters : '') + key.toLowerCase(), at: timeStamp };
    const from = Math.max(0, place + (spelled.letters.length === 1 ? 1 : 0));
    const inTurn = [...options.slice(from), ...options.slice(0, from)];
    inTurn.find((option) => option.textContent.trim().toLowerCase().startsWith(spelled.letters))?.focus();
  } else return;
  event.preventDefault();
}

/** Renders an input of the same type in the person's browser, to use that browser's native picker. */
function valuePicker(control: Extract<Control, { kind: 'value' }>, style: string, answer: PopUp['answer']) {
  const { inputType, value, min, max, step } = control;
  const submit = (event: Event) => {
    event.preventDefault();
    if (event.currentTarget instanceof HTMLFormElement) answer(event.currentTarget.querySelector('input')?.value);
  };
  const markTyped = ({ currentTarget }: Event) =>
    currentTarget instanceof HTMLElement && currentTarget.toggleAttribute('data-typed', true);
  const changed = ({ currentTarget: field }: Event) => {
    if (field instanceof HTMLInputElement && CHOSEN_AT_ONCE.includes(inputType) && !field.hasAttribute('data-typed'))
      answer(field.value);
  };
  return html`<div class="pop-up value" role="dialog" aria-label="Choose a value" .style=${style}>
    <form @submit=${submit}>
      <input
        aria-label="Value"
        data-picker
        type=${inputType}
        min=${min || nothing}
        max=${max || nothing}
        step=${step || nothing}
        value=${value}
        @keydown=${markTyped}
        @change=${changed}
      />
      <button class="button primary">Done</button>
    </form>
  </div>`;
}
