import { quote, squash } from '../../../../protocol/quote.ts';
import { isEditingHost } from './roles.ts';
import { secretFields } from './secret-fields.ts';
import { MASK } from './secret-report.ts';
import { textOf } from './text.ts';
import { attributeOf, hasAttributes, matches, tagOf } from './tree.ts';

const MAX_VALUE_CHARS = 500;

const SHOWN_TYPES = new Set(['password', 'date', 'time', 'datetime-local', 'month', 'week', 'color', 'file']);
const VALUELESS_TYPES = new Set(['checkbox', 'radio', 'button', 'submit', 'reset', 'image']);

/** Only ARIA gives these a state. */
const STATELESS_TAGS = new Set(['a', 'td', 'th', 'tr', 'li', 'ul', 'div', 'span', 'img', 'nav', 'main', 'table']);

const isAria = (attribute: string) => attribute.startsWith('aria-');

export const isDisabled = (element: Element): boolean =>
  matches(element, ':disabled') || matches(element, '[aria-disabled="true"], [aria-disabled="true"] *');

export const isReadOnly = (element: Element): boolean =>
  attributeOf(element, 'aria-readonly') === 'true' || matches(element, 'input[readonly], textarea[readonly]');

/** Whether this is the hidden textarea through which a code editor or a terminal receives keys. */
export function isKeyCatcher(element: Element): boolean {
  if (!(element instanceof HTMLTextAreaElement)) return false;
  const isTiny = (box: HTMLElement | null) => box !== null && Math.min(box.offsetWidth, box.offsetHeight) <= 3;
  const { parentElement: parent } = element;
  const isClipped = parent !== null && isTiny(parent) && getComputedStyle(parent).overflowY !== 'visible';
  return isTiny(element) || isClipped || getComputedStyle(element).opacity === '0';
}

export function checkedOf(element: Element): boolean | 'mixed' | undefined {
  if (element instanceof HTMLInputElement && ['checkbox', 'radio'].includes(element.type))
    return element.indeterminate ? 'mixed' : element.checked;
  const stated = attributeOf(element, 'aria-checked');
  return stated === 'mixed' ? stated : stated === null ? undefined : stated === 'true';
}

export function valueOf(element: Element): string {
  if (element instanceof HTMLInputElement) {
    if (element.files) return [...element.files].map(({ name }) => name).join(', ');
    return VALUELESS_TYPES.has(element.type) ? '' : element.value;
  }
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(', ');
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) return String(element.value);
  if (isEditingHost(element)) return textOf(element).trim();
  return attributeOf(element, 'aria-valuetext') ?? attributeOf(element, 'aria-valuenow') ?? '';
}

/** The states that follow the ref on an element's snapshot line. */
export function statesOf(element: Element, role: string, name: string): string[] {
  const tag = tagOf(element);
  const hasAria = hasAttributes(element) && Element.prototype.getAttributeNames.call(element).some(isAria);
  const isStateless = STATELESS_TAGS.has(tag) || (tag === 'button' && !matches(element, ':disabled'));
  if (!hasAria && isStateless && role !== 'heading' && !isEditingHost(element)) return [];
  const aria = (state: string) => (hasAria ? attributeOf(element, `aria-${state}`) : null);
  const value = valueOf(element);
  const checked = checkedOf(element);
  const expanded = tag === 'summary' ? String(matches(element, '[open] > *')) : aria('expanded');
  const sort = aria('sort');
  const states = [
    role === 'heading' && `level=${Number(aria('level') ?? tag.slice(1)) || 2}`,
    value && `value=${quote(secretFields.isMasked(element) ? MASK : value, MAX_VALUE_CHARS)}`,
    ...(matches(element, 'input, textarea, select') ? fieldStatesOf(element, name, value) : []),
    checked === 'mixed' ? 'mixed' : checked && 'checked',
    aria('pressed') === 'true' && 'pressed',
    (element instanceof HTMLOptionElement ? element.selected : aria('selected') === 'true') && 'selected',
    expanded === 'true' ? 'expanded' : expanded === 'false' && 'collapsed',
    (aria('current') ?? 'false') !== 'false' && 'current',
    (sort === 'ascending' || sort === 'descending') && sort,
    (aria('required') === 'true' || matches(element, ':required')) && 'required',
    (aria('invalid') === 'true' || matches(element, ':user-invalid')) && 'invalid',
    aria('busy') === 'true' && 'busy',
    isReadOnly(element) && 'readonly',
    (aria('disabled') === 'true' || matches(element, ':disabled')) && 'disabled',
    role.endsWith('dialog') && (aria('modal') === 'true' || matches(element, ':modal')) && 'modal',
  ];
  return states.filter((state) => typeof state === 'string' && state !== '').map(String);
}

function fieldStatesOf(field: Element, name: string, value: string): (string | false)[] {
  const placeholder = squash(attributeOf(field, 'placeholder') ?? '');
  const input = field instanceof HTMLInputElement ? field : undefined;
  return [
    input !== undefined && SHOWN_TYPES.has(input.type) && `type=${input.type}`,
    input?.type === 'range' && `min=${Number(input.min)} max=${Number(input.max || 100)}`,
    !value && placeholder !== '' && placeholder !== name && `placeholder=${quote(placeholder, 100)}`,
    attributeOf(field, 'multiple') !== null && 'multiple',
  ];
}
