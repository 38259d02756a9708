import { squash } from '../../../../protocol/quote.ts';
import { drawnRowsAround, onlyDrawn } from './drawn-options.ts';
import { announceChange } from './fields.ts';
import { elementOf, idOf } from './ids.ts';
import { positionOf, scrollerOfRows, scrollRows, type ListPosition } from './list-scrolling.ts';
import { nameOf } from './names.ts';
import { roleOf } from './roles.ts';
import { checkedOf, isDisabled } from './states.ts';
import { surfaceOf } from './surfaces.ts';
import { textOf } from './text.ts';
import { attributeOf, descendantsOf, elementAt, isWithin, lineageOf, matches } from './tree.ts';
import { boxesOf, isVisible } from './visibility.ts';

export interface Option {
  id: number;
  label: string;
  value: string;
  disabled: boolean;
  selected: boolean;
  /** Other names that a person might use: the accessible name, the `title`, and the first of several lines. */
  aliases: string[];
  /** The option says that it is not selected. One with no such state says neither. */
  isUnselected?: boolean;
  isInMultiple?: boolean;
  isInView?: boolean;
  /** The element that expands a collapsed tree item. */
  expander?: number;
}

export interface Choices {
  native: boolean;
  multiple: boolean;
  /** The list is open, or does not need opening. */
  open: boolean;
  /** The list says that it is open, or is still drawn and takes several options. */
  staysOpen?: boolean;
  options: Option[];
  /** The texts in the closed control: its value, its tags or its placeholder. */
  shown: string[];
  /** Set if the list scrolls. */
  position?: ListPosition;
}

const OPTION_ROLES = new Set(['option', 'menuitem', 'menuitemradio', 'menuitemcheckbox', 'treeitem', 'radio']);

const PLAIN_ITEMS = 'li, [data-value], [class*=option], [class*=suggestion], [class*=dropdown-item]';

/** A control's box may be this much taller than its input, with padding or a second row of tags. */
const SNUG_PIXELS = 60;

/** The options that were visible before a combobox was opened, and so are not part of its list. */
let shownBefore = new WeakSet<Element>();

const optionsIn = (root: Document | Element) =>
  onlyDrawn(descendantsOf(root).filter((each) => OPTION_ROLES.has(attributeOf(each, 'role') ?? '')));

/** Notes the options that are already visible. Returns what to click: the field, or its box if a value covers it. */
export function beginOpening(id: number): number {
  shownBefore = new WeakSet([...optionsIn(document), ...plainItems()]);
  const field = surfaceOf(elementOf(id));
  const { x, y, width, height } = field.getBoundingClientRect();
  const hit = elementAt(x + width / 2, y + height / 2);
  const wrappers = lineageOf(field).slice(0, 3);
  return idOf((hit && wrappers.find((each) => isWithin(hit, each) && isWithin(each, controlOf(field)))) ?? field);
}

/** The box that a person sees as the control: the field, with the tags or the value that are drawn beside it. */
export function controlOf(field: Element): Element {
  if (!(field instanceof HTMLInputElement)) return field;
  const limit = surfaceOf(field).getBoundingClientRect().height + SNUG_PIXELS;
  const isOwn = (box: Element) =>
    !matches(box, 'html, body') &&
    box.getBoundingClientRect().height <= limit &&
    ![...box.querySelectorAll('input, select, textarea')].some((other) => other !== field && isVisible(other));
  return lineageOf(field).slice(0, 4).findLast(isOwn) ?? field;
}

function shownIn(field: Element, rows: Element[]): string[] {
  const control = controlOf(field);
  const skipped = new Set(rows);
  const isOwn = (element: Element) => !matches(element, 'label, label *') || isWithin(field, element);
  const texts = onlyDrawn([control, ...descendantsOf(control)])
    .filter((element) => isOwn(element) && !lineageOf(element).some((each) => skipped.has(each)))
    .map((element) => [...element.childNodes].map((child) => (child instanceof Text ? child.data : '')).join(''));
  const value = field instanceof HTMLInputElement && field.type !== 'password' ? field.value : '';
  return [value, ...texts].map(squash).filter((text) => /[\p{L}\p{N}]/u.test(text));
}

/** A list of suggestions often has no roles at all. */
const plainItems = () =>
  descendantsOf(document).filter(
    (each) => matches(each, PLAIN_ITEMS) && !each.querySelector(PLAIN_ITEMS) && isVisible(each),
  );

/** The drop-down that an option is in, if it is in one. */
export function dropDownOf(id: number): { id: number; label: string } | null {
  const option = elementOf(id);
  const select = option.closest('select');
  if (!(option instanceof HTMLOptionElement) || !select || select.multiple || select.size > 1) return null;
  return { id: idOf(select), label: squash(option.label) };
}

export function choicesOf(id: number, wasOpened: boolean): Choices {
  const element = elementOf(id);
  if (element instanceof HTMLSelectElement) {
    const options = [...element.options].filter((option) => !option.hidden).map(describeOption);
    return { native: true, multiple: element.multiple, open: true, options, shown: [] };
  }
  if (element instanceof HTMLInputElement && element.list)
    return {
      native: true,
      multiple: false,
      open: true,
      shown: [],
      options: [...element.list.options].map((option) => ({
        ...describeOption(option),
        selected: option.value === element.value,
      })),
    };
  const rows = rowsOf(element, wasOpened);
  const isExpanded = attributeOf(ownerOf(element), 'aria-expanded') === 'true';
  const lists = [...allListsOf(element), ...(rows[0] ? lineageOf(rows[0]) : [])];
  const multiple = lists.some((list) => attributeOf(list, 'aria-multiselectable') === 'true');
  const scroller = scrollerOfRows(rows, element);
  const view = scroller?.getBoundingClientRect();
  const options = rows.map((row) => {
    const { top, bottom } = row.getBoundingClientRect();
    return {
      ...describeOption(row),
      isInMultiple: multiple,
      isInView: !view || (bottom > view.top && top < view.bottom),
    };
  });
  const isPopup = !rows.some((row) => isWithin(row, element)) && !matches(ownerOf(element), '[aria-expanded=false]');
  return {
    native: false,
    multiple,
    open: isExpanded || rows.length > 0,
    staysOpen: isExpanded || (multiple && isPopup && rows.length > 0),
    options,
    shown: shownIn(element, rows),
    position: scroller && positionOf(scroller, rows),
  };
}

/** As `choicesOf`, once the list has been scrolled to `top`. */
export async function choicesAt(id: number, wasOpened: boolean, top: number): Promise<Choices> {
  const field = elementOf(id);
  const rowsNow = () => rowsOf(field, wasOpened);
  const scroller = scrollerOfRows(rowsNow(), field);
  if (scroller) await scrollRows(scroller, top, rowsNow);
  return choicesOf(id, wasOpened);
}

const ownerOf = (field: Element) => field.closest('[role=combobox]') ?? field;

const allListsOf = (field: Element) => [ownerOf(field), ...listsOf(field), ...listsOf(ownerOf(field))];

/** The drawn options, from the most reliable source that has any. */
function rowsOf(field: Element, wasOpened: boolean): Element[] {
  const [owner = field, ...controlled] = allListsOf(field);
  const isExpanded = attributeOf(owner, 'aria-expanded') === 'true';
  const isNew = (row: Element) => !wasOpened || !shownBefore.has(row);
  const standIns = () => controlled.filter((list) => list.checkVisibility() && list.querySelector('[role=option]'));
  const sources = [
    () => [owner, ...controlled].flatMap(optionsIn),
    () => (wasOpened || isExpanded ? standIns().flatMap((list) => drawnRowsAround(list, field)) : []),
    () => (wasOpened || isExpanded ? optionsIn(document).filter(isNew) : []),
    () => (wasOpened ? onlyDrawn(plainItems()).filter(isNew) : []),
  ];
  for (const source of sources) {
    const rows = source();
    if (rows.length) return [...new Set(rows)];
  }
  return [];
}

function listsOf(element: Element): Element[] {
  const root = element.getRootNode();
  const ids = ['aria-controls', 'aria-owns'].flatMap((name) => attributeOf(element, name)?.split(/\s+/) ?? []);
  return ids.flatMap(
    (id) => (root instanceof ShadowRoot && root.getElementById(id)) || document.getElementById(id) || [],
  );
}

export const labelOfOption = (id: number): string => describeOption(elementOf(id)).label;

function describeOption(option: Element): Option {
  const id = idOf(option);
  if (option instanceof HTMLOptionElement) {
    const { label, value, selected } = option;
    return { id, label: squash(label || value), value, disabled: isDisabled(option), selected, aliases: [] };
  }
  const lines = textOf(option).trim().split('\n').map(squash);
  const name = nameOf(option, roleOf(option));
  // An icon adds its own name to the accessible name, and a tree item may hold the text of its children.
  const text = option.querySelector('[role=treeitem]') ? lines[0] : squash(lines.join(' '));
  const label = (matches(option, '[aria-label], [aria-labelledby]') && name) || text || name;
  const state = checkedOf(option) ?? attributeOf(option, 'aria-selected') ?? undefined;
  const hasClass = !roleOf(option) && /(^|[\s_-])(selected|checked)(\s|$)/.test(attributeOf(option, 'class') ?? '');
  return {
    id,
    label,
    value: attributeOf(option, 'data-value') ?? attributeOf(option, 'value') ?? '',
    disabled: isDisabled(option) || getComputedStyle(option).cursor === 'not-allowed',
    selected: String(state) === 'true' || hasClass,
    isUnselected: String(state) === 'false' && !hasClass,
    aliases: [name, text, attributeOf(option, 'title'), lines[0]].flatMap((alias) => alias || []),
    expander: expanderOf(option),
  };
}

/** The arrow of a collapsed tree item: its first part that has a box and no text, and is not its checkbox. */
function expanderOf(item: Element): number | undefined {
  if (!matches(item, '[role=treeitem][aria-expanded=false]')) return undefined;
  const isArrow = (part: Element) =>
    !squash(textOf(part)) &&
    !matches(part, 'input, [role=checkbox]') &&
    boxesOf(part).length > 0 &&
    (matches(part, 'svg, button, [role=button]') || getComputedStyle(part).cursor === 'pointer');
  const arrow = descendantsOf(item).find(isArrow);
  return arrow && idOf(arrow);
}

/** Sets the selection directly, because a native list is drawn outside the page, where input events cannot reach. */
export function chooseNative(id: number, optionIds: number[]): void {
  const select = elementOf(id);
  if (!(select instanceof HTMLSelectElement || select instanceof HTMLInputElement)) return;
  const chosen = optionIds.map(elementOf).filter((option) => option instanceof HTMLOptionElement);
  select.focus({ preventScroll: true });
  if (select instanceof HTMLInputElement) select.value = chosen[0]?.value ?? '';
  else {
    select.selectedIndex = -1;
    for (const option of chosen) option.selected = true;
  }
  announceChange(select);
}

/** The box that scrolls a drop-down's row, and how far it has scrolled. */
export function listAround(id: number, rowId: number): { id: number; top: number } | undefined {
  const scroller = scrollerOfRows([elementOf(rowId)], elementOf(id));
  return scroller && { id: idOf(scroller), top: Math.round(scroller.scrollTop) };
}
