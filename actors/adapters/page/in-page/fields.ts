import { elementIfPresent, elementOf, idOf } from './ids.ts';
import { headOf } from './names.ts';
import { isEditingHost, roleOf } from './roles.ts';
import { checkedOf, isKeyCatcher, isReadOnly, isSecret, valueOf } from './states.ts';
import { textOf } from './text.ts';
import { descendantsOf, focusedElement, isFrame, isWithin, matches } from './tree.ts';
import { isVisible } from './visibility.ts';

/** Inputs whose value is picked, not typed, with an example of the form that each takes. */
const PICKED = new Map([
  ['date', '2031-03-09'],
  ['time', '17:45'],
  ['datetime-local', '2031-03-09T17:45'],
  ['month', '2031-03'],
  ['week', '2031-W10'],
  ['color', '#336699'],
  ['range', '50'],
]);

/** What a field held when it was focused, until its next input event. */
const untouched = new WeakMap<Element, string>();

const TEXT_GUARD_MS = 2_000;

let diverted: { id: number; head: string } | undefined;

export interface Field {
  id: number;
  head: string;
  kind: 'text' | 'number' | 'rich' | 'editor' | 'picked' | 'toggle' | 'choice' | 'slider' | 'file' | 'frame' | 'none';
  readOnly: boolean;
  secret: boolean;
  multiline: boolean;
  value: string;
  checked?: boolean | 'mixed';
}

function kindOf(element: Element): Field['kind'] {
  const role = roleOf(element);
  if (element instanceof HTMLInputElement) {
    if (element.type === 'file' || element.type === 'number') return element.type;
    if (PICKED.has(element.type)) return 'picked';
    if (['checkbox', 'radio'].includes(element.type)) return 'toggle';
    return ['button', 'submit', 'reset', 'image'].includes(element.type) ? 'none' : 'text';
  }
  if (element instanceof HTMLTextAreaElement) return isKeyCatcher(element) ? 'editor' : 'text';
  if (element instanceof HTMLSelectElement) return 'choice';
  if (isFrame(element)) return 'frame';
  if (element instanceof HTMLElement && element.isContentEditable) return 'rich';
  if (checkedOf(element) !== undefined) return 'toggle';
  if (role === 'slider') return role;
  return role === 'combobox' || role === 'listbox' ? 'choice' : 'none';
}

/** A label stands for its control, and a wrapper or a custom element for the one field inside it. */
function fieldElementOf(element: Element): Element {
  if (element instanceof HTMLLabelElement && element.control) return element.control;
  const kind = kindOf(element);
  if (element instanceof HTMLSelectElement || (kind !== 'none' && kind !== 'choice')) return element;
  const isField = (each: Element) => matches(each, 'input, textarea, select') || isEditingHost(each);
  const [only, second] = descendantsOf(element).filter((each) => isField(each) && isVisible(each));
  return only && !second ? only : element;
}

export function describeField(element: Element): Field {
  const kind = kindOf(element);
  return {
    id: idOf(element),
    head: headOf(element),
    kind,
    readOnly: isReadOnly(element),
    secret: isSecret(element),
    multiline: kind === 'rich' || element instanceof HTMLTextAreaElement,
    value: kind === 'rich' ? textOf(element) : valueOf(element),
    checked: checkedOf(element),
  };
}

export const fieldOf = (id: number): Field => describeField(fieldElementOf(elementOf(id)));

export function focusedField(): (Field & { isFrame: boolean }) | null {
  const focused = focusedElement();
  if (!focused || (focused === document.body && !document.body.isContentEditable)) return null;
  return { ...describeField(focused), isFrame: isFrame(focused) };
}

/** Tells whether the element, or what edits it, now has the focus. A field that had it already keeps its caret. */
export function focus(id: number, caret: 'all' | 'end' | 'keep'): boolean {
  const element = elementOf(id);
  const isRich = kindOf(element) === 'rich';
  let host = element;
  while (isRich && !isEditingHost(host) && host.parentElement) host = host.parentElement;
  const hasFocus = () => isWithin(focusedElement() ?? document.documentElement, host);
  const hadFocus = hasFocus() && document.hasFocus();
  if (host instanceof HTMLElement || host instanceof SVGElement) host.focus({ preventScroll: true });
  if (!hasFocus()) return false;
  untouched.set(element, valueOf(element));
  element.getRootNode().addEventListener('input', () => untouched.delete(element), { capture: true, once: true });
  if (caret === 'keep' || isKeyCatcher(element) || (caret === 'end' && hadFocus)) return true;
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) element.select();
  else if (isRich) getSelection()?.selectAllChildren(element);
  else return true;
  // `setSelectionRange` is refused by e-mail and number fields.
  if (caret === 'end') getSelection()?.modify('move', 'forward', 'documentboundary');
  return true;
}

/** Selects all of a field, and keeps the next text from any other element to which the page passes the focus. */
export function focusForText(id: number): boolean {
  if (!focus(id, 'all')) return false;
  const field = elementOf(id);
  const endsAt = performance.now() + TEXT_GUARD_MS;
  const checkTarget = (event: Event) => {
    const receiver = focusedElement();
    if (!receiver || !field.isConnected || isWithin(receiver, field) || isWithin(field, receiver)) return;
    if (performance.now() > endsAt) return;
    diverted = { id: idOf(receiver), head: headOf(receiver) };
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  diverted = undefined;
  addEventListener('beforeinput', checkTarget, { capture: true, once: true });
  return true;
}

/** What came of the text: the element from which it was kept, or else whether the field took it. */
export const endText = (id: number, commits: boolean): NonNullable<typeof diverted> | boolean =>
  diverted ?? (!commits || commitValue(id));

/** Sets a value as the browser's own picker would. Gives what is wrong with one that the input cannot hold. */
export function pickValue(id: number, value: string): string | null {
  const input = elementOf(id);
  if (!(input instanceof HTMLInputElement)) return null;
  const trial = document.createElement('input');
  for (const name of ['type', 'min', 'max', 'step']) trial.setAttribute(name, input.getAttribute(name) ?? '');
  trial.value = value;
  if (input.type === 'range' && (value === '' || Number(trial.value) !== Number(value)))
    return `takes a number from ${Number(input.min)} to ${Number(input.max || 100)} in steps of ${Number(input.step) || 1}`;
  const isTaken = input.type === 'color' ? /^#[\da-f]{6}$/i.test(value) : value === '' || trial.value !== '';
  if (!isTaken) return `takes a value in the form ${PICKED.get(input.type) ?? ''}`;
  input.focus({ preventScroll: true });
  // Our world has the browser's own setter, so a framework that tracks the page's one sees a change.
  input.value = value;
  announceChange(input);
  return null;
}

/**
 * Tells the page of a new value now, as the browser would only once the field is left. The browser's own event for
 * that value is then kept from the page, which would otherwise hear of it twice. Tells whether the
 * field has been edited since it was focused.
 */
function commitValue(id: number): boolean {
  const field = elementIfPresent(id);
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) || field !== focusedElement())
    return true;
  const { value } = field;
  if (untouched.get(field) === value) return false;
  const over = new AbortController();
  const options = { capture: true, signal: over.signal };
  const dropRepeat = (event: Event) => {
    if (event.target === field && event.isTrusted && field.value === value) event.stopImmediatePropagation();
  };
  field.getRootNode().addEventListener('change', dropRepeat, options);
  for (const type of ['blur', 'input']) field.addEventListener(type, () => over.abort(), options);
  field.dispatchEvent(new Event('change', { bubbles: true }));
  return true;
}

export function announceChange(field: Element): void {
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
}

export const sliderValue = (id: number): number => Number(elementOf(id).getAttribute('aria-valuenow') ?? NaN);

/** The file input that the element is, is the label of, or has as its only one. */
export function fileInputOf(id: number): { id: number; multiple: boolean; disabled: boolean } | null {
  const element = elementOf(id);
  const [only, second] = descendantsOf(element).filter((each) => matches(each, 'input[type=file]'));
  const input = element instanceof HTMLLabelElement ? element.control : only && !second ? only : element;
  if (!(input instanceof HTMLInputElement) || input.type !== 'file') return null;
  return { id: idOf(input), multiple: input.multiple, disabled: input.matches(':disabled') };
}
