// In-page helpers for the panel's live view. They run in the isolated world.
import type { Choice, Control, MenuFacts } from '../../../../protocol/panel-state.ts';
import { suspect } from './closed-roots.ts';
import { announceChange } from './fields.ts';
import type { Point } from './geometry.ts';
import { elementOf, idOf } from './ids.ts';
import { attributeOf, elementAt, focusedElement, isFrame, lineageOf, matches, tagOf } from './tree.ts';

const MAX_CHOICES = 5_000;
const MAX_LABEL_CHARS = 200;
const MAX_LINK_CHARS = 8_000;
const NOT_TYPED_IN =
  /^(button|checkbox|color|date|datetime-local|file|image|month|radio|range|reset|submit|time|week)$/;

export interface Met {
  id: number;
  isFrame: boolean;
}

const met = (element: Element | null): Met | null => element && { id: idOf(element), isFrame: isFrame(element) };

/** The last `contextmenu` event, kept to check later whether the page prevented its default. */
let menuEvent: Event | undefined;
const keepMenuEvent = (event: Event) => event.isTrusted && (menuEvent = event);

export function metAt({ x, y }: Point): Met | null {
  addEventListener('contextmenu', keepMenuEvent, true);
  return met(elementAt(x, y));
}

/** What the browser's own menu would offer for this element, unless the page has shown one of its own. */
export function menuFor(id: number): MenuFacts | null {
  const event = menuEvent;
  menuEvent = undefined;
  if (!event || event.defaultPrevented) return null;
  const element = elementOf(id);
  const link = lineageOf(element).find((each) => each instanceof HTMLAnchorElement)?.href;
  const source = imageAddressOf(id);
  const image = source ? { url: source.length <= MAX_LINK_CHARS ? source : undefined } : undefined;
  return {
    link: link?.slice(0, MAX_LINK_CHARS),
    image,
    editable: element.matches(':read-write'),
    selected: hasSelection(),
  };
}

export function imageAddressOf(id: number): string {
  const element = elementOf(id);
  return element instanceof HTMLImageElement ? element.currentSrc : '';
}

/** Opened from the page, so that the request has the page's user and referrer, and is subject to its policy. */
export const openInNewTab = (url: string): void => void open(url, '_blank', 'noopener');

/** The focus may be inside a closed shadow root, whose host is all that a script sees. */
export function metFocus(): { value: Met | null; hasSuspects: boolean } {
  const focused = focusedElement() ?? document.documentElement;
  const mayBeHost =
    matches(focused, ':not(html, body, a, button, input, select, iframe, :read-write)') && suspect(focused);
  return { value: met(focused), hasSuspects: mayBeHost };
}

export function takesText(id: number): boolean {
  const element = elementOf(id);
  if (element instanceof HTMLInputElement && NOT_TYPED_IN.test(element.type)) return false;
  return matches(element, ':read-write') || Boolean('editContext' in element && element.editContext);
}

export function hoverOf(id: number, point: Point): { cursor: string; tooltip?: string; link?: string } {
  const element = elementOf(id);
  const lineage = lineageOf(element);
  // A `url(...)` cursor is followed by a fallback keyword.
  const cursor = /[a-z-]+$/.exec(getComputedStyle(element).cursor)?.[0] ?? 'auto';
  return {
    cursor: cursor === 'auto' ? (isText(element, point) ? 'text' : 'default') : cursor,
    tooltip: lineage.flatMap((each) => attributeOf(each, 'title') ?? [])[0]?.slice(0, MAX_LABEL_CHARS),
    link: lineage.find((each) => each instanceof HTMLAnchorElement)?.href.slice(0, MAX_LABEL_CHARS),
  };
}

function isText(element: Element, { x, y }: Point): boolean {
  if (element instanceof HTMLInputElement) return !NOT_TYPED_IN.test(element.type);
  if (element instanceof HTMLElement && element.isContentEditable) return true;
  const range = document.createRange();
  return [...element.childNodes].slice(0, 100).some((child) => {
    if (!(child instanceof Text)) return false;
    range.selectNodeContents(child);
    return [...range.getClientRects()].some(
      (box) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom,
    );
  });
}

/** A short name such as `button#pay.primary`. */
export function shortNameOf(id: number): string {
  const element = elementOf(id);
  const [ownId, classes] = [attributeOf(element, 'id'), attributeOf(element, 'class')?.match(/\S+/g) ?? []];
  return [tagOf(element) + (ownId ? `#${ownId}` : ''), ...classes.slice(0, 2)].join('.').slice(0, 60);
}

/** The control whose native pop-up is open, if one is. */
export function openControl(): { id: number; control: Control } | null {
  if (!CSS.supports('selector(:open)')) return null;
  const focused = focusedElement();
  const element = focused?.matches(':open') ? focused : document.querySelector('select:open, input:open');
  if (element instanceof HTMLInputElement && NOT_TYPED_IN.test(element.type) && element.type !== 'file') {
    const { type: inputType, value, min, max, step } = element;
    return { id: idOf(element), control: { kind: 'value', inputType, value, min, max, step } };
  }
  if (!(element instanceof HTMLSelectElement)) return null;
  // A select with this appearance draws its list in the page.
  if (getComputedStyle(element, '::picker(select)').appearance === 'base-select') return null;
  const choices = [...element.options].slice(0, MAX_CHOICES).flatMap(choiceOf);
  return { id: idOf(element), control: { kind: 'select', choices, selected: element.selectedIndex } };
}

function choiceOf(option: HTMLOptionElement): Choice[] {
  if (getComputedStyle(option).display === 'none') return [];
  const group = option.closest('optgroup')?.label.slice(0, MAX_LABEL_CHARS);
  const { label, index } = option;
  return [{ label: label.slice(0, MAX_LABEL_CHARS), group, disabled: option.matches(':disabled'), index }];
}

/** A pop-up closes when its control loses the focus. */
export function closeControl(id: number): void {
  const element = elementOf(id);
  if (!(element instanceof HTMLElement) || !element.matches(':open')) return;
  element.focus({ preventScroll: true });
  element.blur();
  element.focus({ preventScroll: true });
}

/** `value` is an option's index for a select. */
export function setControl(id: number, value: string): void {
  const element = elementOf(id);
  if (element instanceof HTMLSelectElement && element.selectedIndex !== Number(value))
    element.selectedIndex = Number(value);
  else if (element instanceof HTMLInputElement && element.value !== value) element.value = value;
  else return;
  announceChange(element);
}

function hasSelection(): boolean {
  const focused = focusedElement();
  if (focused instanceof HTMLInputElement && focused.type === 'password') return false;
  return Boolean(getSelection()?.toString());
}

type Copy = 'command' | 'script' | false;

let endWaitForCopy: ((copy: Copy) => void) | undefined;

/** Resolves with how the next copy was made, or with false after the timeout or when another wait begins. */
export function nextCopy(withinMs: number): Promise<Copy> {
  endWaitForCopy?.(false);
  const listeners = new AbortController();
  return new Promise<Copy>((resolve) => {
    endWaitForCopy = resolve;
    const options = { capture: true, signal: listeners.signal };
    const copying = (event: Event) => {
      // With nothing selected, something is copied only if one of the page's own handlers, which run later, supplies it.
      const isSelected = hasSelection();
      if (event.isTrusted) setTimeout(() => (isSelected || event.defaultPrevented) && resolve('command'));
    };
    for (const type of ['copy', 'cut']) addEventListener(type, copying, options);
    const changed = ({ isTrusted }: Event) => isTrusted && setTimeout(resolve, 0, 'script');
    if (isSecureContext) navigator.clipboard.addEventListener('clipboardchange', changed, options);
    setTimeout(resolve, withinMs, false);
  }).finally(() => listeners.abort());
}

export const isEmpty = (): boolean => document.querySelector('body:not(:empty), body[style], style') === null;

export function iconAddress(): string | null {
  const link = [...document.querySelectorAll('link[rel~="icon" i][href]')].at(-1);
  if (link instanceof HTMLLinkElement) return link.href.slice(0, 200_000);
  return /^https?:$/.test(location.protocol) ? `${location.origin}/favicon.ico` : null;
}

/** An element's visible text. A field's value is left out, as it may be a password. */
export function shownTextOf(id: number, maxChars: number): string {
  const element = elementOf(id);
  return (element instanceof HTMLElement ? element.innerText : element.textContent).slice(0, maxChars);
}
