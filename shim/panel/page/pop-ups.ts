// The pop-ups of a page's own controls. In the real browser they are windows, so they are not in its picture.
import { html, nothing, type TemplateResult } from 'lit';
import type { Area, Choice, Control } from '../../../protocol/panel-state.ts';
import { icon } from '../icons.ts';
import { onEscape } from './card.ts';

/** Letters that follow each other this closely spell one option. */
const SPELLING_MS = 800;
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: 1e6, Home: -1e6 };
/** Their pickers report a value only once it is whole. */
const CHOSEN_AT_ONCE = ['date', 'month', 'week'];

interface PopUp {
  /** The control, in the view. */
  anchor: Area;
  room: { width: number; height: number };
  /** Without a value, it leaves the control as it was. */
  answer: (value?: string) => void;
}

export function popUp(control: Control, { anchor, room, answer }: PopUp): TemplateResult {
  const [above, below] = [anchor.y, room.height - anchor.y - anchor.height];
  const isBelow = below >= Math.min(above, 240);
  const isLeft = anchor.x < room.width - 220;
  const right = Math.max(4, room.width - anchor.x - anchor.width);
  const left = Math.max(4, anchor.x);
  const widest = room.width - (isLeft ? left : right) - 4;
  const style = [
    isBelow
      ? `top: ${Math.max(4, anchor.y + anchor.height + 2)}px`
      : `bottom: ${Math.max(4, room.height - anchor.y + 2)}px`,
    isLeft ? `left: ${left}px` : `right: ${right}px`,
    `min-width: ${Math.min(anchor.width, widest)}px; max-width: ${widest}px`,
    `max-height: ${Math.max(80, Math.min(420, (isBelow ? below : above) - 10))}px`,
  ].join('; ');
  const dismiss = (event: Event) => {
    if (event.target !== event.currentTarget) return;
    event.preventDefault();
    answer();
  };
  return html`<div class="scrim clear" @mousedown=${dismiss} @keydown=${onEscape(() => answer())}>
    ${control.kind === 'select' ? menu(control.choices, control.selected, style, answer) : valuePicker(control, style, answer)}
  </div>`;
}

function menu(choices: Choice[], selected: number, style: string, answer: PopUp['answer']) {
  const option = ({ label, group, disabled, index }: Choice, place: number) =>
    html`${group && group !== choices[place - 1]?.group ? html`<div class="group" role="presentation">${group}</div>` : nothing}
      <button
        role="option"
        tabindex="-1"
        aria-selected=${index === selected}
        ?data-first=${index === selected && !disabled}
        ?disabled=${disabled}
        @mousemove=${({ currentTarget }: Event) =>
          currentTarget instanceof HTMLElement && currentTarget.focus({ preventScroll: true })}
        @click=${() => answer(String(index))}
      >
        ${index === selected ? icon('check') : nothing}<span>${label}</span>
      </button>`;
  const steer = (event: KeyboardEvent) =>
    event.key === 'Tab' ? (event.preventDefault(), answer()) : moveInMenu(event);
  return html`<div
    class="pop-up menu"
    role="listbox"
    aria-label="Options"
    tabindex="-1"
    .style=${style}
    @keydown=${steer}
  >
    ${choices.map(option)}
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

/** A field of the same kind in the person's own browser, which brings that browser's own picker. */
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
  return html`<form class="pop-up value" role="dialog" aria-label="Choose a value" .style=${style} @submit=${submit}>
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
  </form>`;
}
