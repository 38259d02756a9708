import { editContextText, isCodeEditor } from './editor-input.ts';
import { drawnEditorOf } from './editors.ts';
import { elementIfPresent, elementOf, idOf } from './ids.ts';
import { headOf } from './names.ts';
import { isEditingHost, roleOf } from './roles.ts';
import { secretFields } from './secret-fields.ts';
import { checkedOf, isKeyCatcher, isReadOnly, valueOf } from './states.ts';
import { isHiddenInput } from './surfaces.ts';
import { textOf } from './text.ts';
import {
  childElementsOf,
  descendantsOf,
  focusedElement,
  hasEditContext,
  isFrame,
  isWithin,
  lineageOf,
  matches,
} from './tree.ts';
import { isVisible } from './visibility.ts';

/** Input types whose value is picked, not typed, each with an example of its format. */
const PICKED = new Map([
  ['date', '2031-03-09'],
  ['time', '17:45'],
  ['datetime-local', '2031-03-09T17:45'],
  ['month', '2031-03'],
  ['week', '2031-W10'],
  ['color', '#336699'],
  ['range', '50'],
]);

/** A field's value when it was focused. The entry is deleted at the next input event. */
const untouched = new WeakMap<Element, string>();

const TEXT_GUARD_MS = 2_000;
const MAX_EDITOR_DEPTH = 8;

let diverted: { id: number; head: string } | undefined;

export interface Field {
  id: number;
  head: string;
  kind: 'text' | 'number' | 'rich' | 'editor' | 'picked' | 'toggle' | 'choice' | 'slider' | 'file' | 'frame' | 'none';
  readOnly: boolean;
  secret: boolean;
  multiline: boolean;
  value: string;
  /** Keys may get auto-indentation and auto-closed brackets. */
  isCode?: boolean;
  /** An editor's `value` has at least the text around its caret. */
  showsText?: boolean;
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
  if (isCodeEditor(element)) return 'editor';
  if (element instanceof HTMLElement && element.isContentEditable) return 'rich';
  if (checkedOf(element) !== undefined) return 'toggle';
  if (role === 'slider') return role;
  return role === 'combobox' || role === 'listbox' ? 'choice' : 'none';
}

/** Retargets a label to its control, and a wrapper or custom element to the single field inside it. */
function fieldElementOf(element: Element): Element {
  if (element instanceof HTMLLabelElement && element.control) return element.control;
  const kind = kindOf(element);
  if (element instanceof HTMLSelectElement) return comboboxFor(element) ?? element;
  const isDecoy = element instanceof HTMLTextAreaElement && element.readOnly;
  if (isDecoy || (kind === 'none' && !roleOf(element))) {
    const editor = editorAround(element);
    if (editor) return editor;
  }
  if (kind !== 'none' && kind !== 'choice') return element;
  const inside = descendantsOf(element);
  const editors = inside.filter((each) => hasEditContext(each));
  const isField = (each: Element) => matches(each, 'input, textarea, select') || isEditingHost(each);
  const [only, second] = editors.length ? editors : inside.filter((each) => isField(each) && isVisible(each));
  return only && !second ? only : element;
}

/** The hidden input of the editor that draws this element. */
const editorAround = (element: Element) =>
  lineageOf(element)
    .slice(1, MAX_EDITOR_DEPTH)
    .flatMap((box) => (matches(box, 'html, body') ? [] : childElementsOf(box)))
    .find((each) => hasEditContext(each) && isHiddenInput(each));

/** The combobox that a script has drawn next to a select, after hiding the select itself. */
function comboboxFor(select: HTMLSelectElement): Element | undefined {
  if (Math.min(select.offsetWidth, select.offsetHeight) > 1) return undefined;
  const boxes = [select.nextElementSibling, select.previousElementSibling].flatMap((box) => box ?? []);
  return boxes
    .flatMap((box) => [box, ...descendantsOf(box)])
    .concat(select.parentElement ?? [], select.parentElement?.parentElement ?? [])
    .find((each) => matches(each, '[role=combobox]') && isVisible(each));
}

export function describeField(element: Element): Field {
  const kind = kindOf(element);
  return {
    id: idOf(element),
    head: headOf(element),
    kind,
    readOnly: isReadOnly(element),
    secret: secretFields.isSecret(element),
    multiline: kind === 'rich' || element instanceof HTMLTextAreaElement,
    value: kind === 'rich' ? textOf(element) : valueOf(element),
    checked: checkedOf(element),
    ...(kind === 'editor' && editorTraitsOf(element)),
  };
}

function editorTraitsOf(editor: Element): Partial<Field> {
  // What is drawn comes first: an `EditContext` is only a buffer for input, which the editor need not keep true.
  const value =
    drawnEditorOf(editor)?.text ||
    (editor instanceof HTMLTextAreaElement ? undefined : textOf(editor) || (editContextText(editor) ?? ''));
  return { isCode: isCodeEditor(editor), ...(value !== undefined && { value, showsText: true }) };
}

export const fieldOf = (id: number): Field => describeField(fieldElementOf(elementOf(id)));

export const hasFocus = (id: number): boolean => focusedElement() === elementOf(id);

export function focusedField(): (Field & { isFrame: boolean }) | null {
  const focused = focusedElement();
  if (!focused || (focused === document.body && !document.body.isContentEditable)) return null;
  return { ...describeField(focused), isFrame: isFrame(focused) };
}

/** Focuses the element or its editing host, and returns whether that worked. A focused field keeps its caret. */
export function focus(id: number, caret: 'all' | 'end' | 'keep'): boolean {
  const element = elementOf(id);
  const isRich = kindOf(element) === 'rich';
  let host = element;
  while (isRich && !isEditingHost(host) && host.parentElement) host = host.parentElement;
  const isFocused = () => isWithin(focusedElement() ?? document.documentElement, host);
  const hadFocus = isFocused() && document.hasFocus();
  if (host instanceof HTMLElement || host instanceof SVGElement) host.focus({ preventScroll: true });
  if (!isFocused()) return false;
  untouched.set(element, valueOf(element));
  element.getRootNode().addEventListener('input', () => untouched.delete(element), { capture: true, once: true });
  if (caret === 'keep' || isKeyCatcher(element) || (caret === 'end' && hadFocus)) return true;
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) element.select();
  else if (isRich) getSelection()?.selectAllChildren(element);
  else return true;
  // `setSelectionRange` throws on email and number inputs.
  if (caret === 'end') getSelection()?.modify('move', 'forward', 'documentboundary');
  return true;
}

/** Selects the field's content, and blocks the next text insertion if the page moves the focus to another element. */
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

/** Returns the element that took the focus if the text was blocked, and otherwise whether the field accepted it. */
export const endText = (id: number, commits: boolean): NonNullable<typeof diverted> | boolean =>
  diverted ?? (!commits || commitValue(id));

/** Sets a value as the browser's picker would. Returns the problem if the input cannot hold that value. */
export function pickValue(id: number, value: string): string | null {
  const input = elementOf(id);
  if (!(input instanceof HTMLInputElement)) return null;
  const probe = document.createElement('input');
  for (const name of ['type', 'min', 'max', 'step']) probe.setAttribute(name, input.getAttribute(name) ?? '');
  probe.value = value;
  if (input.type === 'range' && (value === '' || Number(probe.value) !== Number(value)))
    return `takes a number from ${Number(input.min)} to ${Number(input.max || 100)} in steps of ${Number(input.step) || 1}`;
  const isTaken = input.type === 'color' ? /^#[\da-f]{6}$/i.test(value) : value === '' || probe.value !== '';
  if (!isTaken) return `takes a value in the form ${PICKED.get(input.type) ?? ''}`;
  input.focus({ preventScroll: true });
  // The isolated world has the native setter, so a framework that wraps it in the main world (React) sees a change.
  input.value = value;
  announceChange(input);
  return null;
}

/**
 * Dispatches `change` now, where the browser would wait for blur, and suppresses the browser's later duplicate. Returns
 * whether the field has been edited since it was focused.
 */
function commitValue(id: number): boolean {
  const field = elementIfPresent(id);
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) || field !== focusedElement())
    return true;
  const { value } = field;
  if (untouched.get(field) === value) return false;
  const listeners = new AbortController();
  const options = { capture: true, signal: listeners.signal };
  const dropRepeat = (event: Event) => {
    if (event.target === field && event.isTrusted && field.value === value) event.stopImmediatePropagation();
  };
  field.getRootNode().addEventListener('change', dropRepeat, options);
  for (const type of ['blur', 'input']) field.addEventListener(type, () => listeners.abort(), options);
  field.dispatchEvent(new Event('change', { bubbles: true }));
  return true;
}

export function announceChange(field: Element): void {
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
}

export const sliderValue = (id: number): number => Number(elementOf(id).getAttribute('aria-valuenow') ?? NaN);
