import { squash } from '../../../../protocol/quote.ts';
import { announceChange } from './fields.ts';
import { elementOf, idOf } from './ids.ts';
import { nameOf } from './names.ts';
import { roleOf } from './roles.ts';
import { checkedOf, isDisabled } from './states.ts';
import { textOf } from './text.ts';
import { attributeOf, descendantsOf, matches } from './tree.ts';
import { isVisible } from './visibility.ts';

export interface Option {
  id: number;
  label: string;
  value: string;
  disabled: boolean;
  selected: boolean;
}

export interface Choices {
  native: boolean;
  multiple: boolean;
  /** The list is open, or does not need opening. */
  open: boolean;
  options: Option[];
}

const OPTION_ROLES = new Set(['option', 'menuitem', 'menuitemradio', 'menuitemcheckbox', 'treeitem', 'radio']);

const PLAIN_ITEMS = 'li, [data-value], [class*=option], [class*=suggestion], [class*=dropdown-item]';

/** The options that were visible before a combobox was opened, and so are not part of its list. */
let shownBefore = new WeakSet<Element>();

const optionsIn = (root: Document | Element) =>
  descendantsOf(root).filter((each) => OPTION_ROLES.has(attributeOf(each, 'role') ?? '') && isVisible(each));

export function noteShownOptions(): void {
  shownBefore = new WeakSet([...optionsIn(document), ...plainItems()]);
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
    return { native: true, multiple: element.multiple, open: true, options };
  }
  if (element instanceof HTMLInputElement && element.list)
    return {
      native: true,
      multiple: false,
      open: true,
      options: [...element.list.options].map((option) => ({
        ...describeOption(option),
        selected: option.value === element.value,
      })),
    };
  const owner = element.closest('[role=combobox]') ?? element;
  const lists = [owner, ...listsOf(element), ...listsOf(owner)];
  const isExpanded = attributeOf(owner, 'aria-expanded') === 'true';
  let options = [...new Set(lists.flatMap(optionsIn))];
  if (!options.length && wasOpened) options = optionsIn(document).filter((option) => !shownBefore.has(option));
  else if (!options.length && isExpanded) options = optionsIn(document);
  if (!options.length && wasOpened) options = plainItems().filter((item) => !shownBefore.has(item));
  const multiple = lists.some((list) => attributeOf(list, 'aria-multiselectable') === 'true');
  return { native: false, multiple, open: isExpanded || options.length > 0, options: options.map(describeOption) };
}

function listsOf(element: Element): Element[] {
  const root = element.getRootNode();
  const ids = ['aria-controls', 'aria-owns'].flatMap((name) => attributeOf(element, name)?.split(/\s+/) ?? []);
  return ids.flatMap(
    (id) => (root instanceof ShadowRoot && root.getElementById(id)) || document.getElementById(id) || [],
  );
}

function describeOption(option: Element): Option {
  const isNative = option instanceof HTMLOptionElement;
  return {
    id: idOf(option),
    label: isNative ? squash(option.label || option.value) : nameOf(option, roleOf(option)) || squash(textOf(option)),
    value: isNative ? option.value : (attributeOf(option, 'data-value') ?? attributeOf(option, 'value') ?? ''),
    disabled: isDisabled(option),
    selected: isNative
      ? option.selected
      : attributeOf(option, 'aria-selected') === 'true' || checkedOf(option) === true,
  };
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

/** Scrolls a virtualized list by one screen. Returns whether it moved. */
export function scrollOptions(optionId: number): boolean {
  for (let list = elementOf(optionId).parentElement; list && list !== document.body; list = list.parentElement) {
    const before = list.scrollTop;
    list.scrollBy({ top: list.clientHeight, behavior: 'instant' });
    if (list.scrollTop !== before) return true;
  }
  return false;
}
