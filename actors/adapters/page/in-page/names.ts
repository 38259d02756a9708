import { computeAccessibleName } from 'dom-accessibility-api';
import { quote, squash } from '../../../../protocol/quote.ts';
import { captionOf, hintOf } from './hints.ts';
import { ariaLabelsOf, labelsOf } from './labels.ts';
import { CONTROLS, NAMED_BY_CONTENT, roleOf } from './roles.ts';
import { secretFields } from './secret-fields.ts';
import { MASK } from './secret-report.ts';
import { textOf } from './text.ts';
import { attributeOf, hasAttributes, matches, shadowOf, tagOf } from './tree.ts';

/** dom-accessibility-api takes time that is quadratic in the number of descendants. */
const MAX_NAMED_DESCENDANTS = 200;

const MAX_LABEL_CHARS = 80;

/** Unicode private-use characters, which icon fonts use and which have no meaning as text. */
const PRIVATE_USE = /[\ue000-\uf8ff]/g;

const NAMED_BY_CHILD = new Set(['fieldset', 'table', 'svg', 'img', 'progress', 'meter', 'output']);

const PLAIN_FIELD =
  'textarea:not([role]), select:not([role]), input:not([role], [type=button], [type=submit], [type=reset])';
const PLAIN_LABEL = ':not([role], [hidden], [aria-hidden], [aria-label], [aria-labelledby], [aria-owns])';

const isNamedByAuthor = (element: Element) =>
  Boolean(attributeOf(element, 'aria-label') ?? attributeOf(element, 'aria-labelledby'));

/** The accessible name, or failing that what a person would call the element. */
export function nameOf(element: Element, role: string | undefined): string {
  const fromContent = role !== undefined && NAMED_BY_CONTENT.has(role);
  const isAuthored = hasAttributes(element) && isNamedByAuthor(element);
  if (!isAuthored && !CONTROLS.has(role ?? '') && !fromContent && !NAMED_BY_CHILD.has(tagOf(element)))
    return role ? squash(attributeOf(element, 'title') ?? '') : '';
  const labels = isAuthored ? undefined : labelsOf(element);
  return (
    (fromContent && labels?.length === 0 && nameFromPlainContent(element)) ||
    (labels?.[0] && !labels[1] && nameFromPlainLabel(element, labels[0])) ||
    accessibleNameOf(element) ||
    (fromContent && squash(textOf(element))) ||
    squash(attributeOf(element, 'placeholder') ?? attributeOf(element, 'aria-placeholder') ?? '') ||
    squash(attributeOf(element, 'title') ?? '')
  );
}

/** Handles the cases where dom-accessibility-api is slow or wrong: one text node, a huge subtree, and shadow roots. */
function nameFromPlainContent(element: Element): string {
  const { firstChild, lastChild } = element;
  if (shadowOf(element)) return squash(textOf(element));
  if (firstChild === lastChild && firstChild instanceof Text) return squash(firstChild.data.replace(PRIVATE_USE, ''));
  const inside = element.querySelectorAll('*');
  return inside.length > MAX_NAMED_DESCENDANTS || [...inside].some(shadowOf) ? squash(textOf(element)) : '';
}

/** A fast path for a field with one plain label, the most common case, where dom-accessibility-api is slow. */
function nameFromPlainLabel(field: Element, label: HTMLLabelElement): string {
  const isPlain =
    matches(field, PLAIN_FIELD) &&
    matches(label, PLAIN_LABEL) &&
    [...label.children].every((child) => child === field) &&
    label.checkVisibility({ visibilityProperty: true }) &&
    ['::before', '::after'].every((part) => getComputedStyle(label, part).content === 'none');
  if (!isPlain) return '';
  const words = [...label.childNodes].map((child) => (child instanceof Text ? child.data : child === field ? ' ' : ''));
  return squash(words.join('').replace(PRIVATE_USE, ''));
}

function accessibleNameOf(element: Element): string {
  // dom-accessibility-api reads properties that a form's named fields can shadow (DOM clobbering).
  if (element instanceof HTMLFormElement && !attributeOf(element, 'aria-labelledby'))
    return squash(attributeOf(element, 'aria-label') ?? '');
  const hidden = getComputedStyle(element).display === 'none' || getComputedStyle(element).visibility !== 'visible';
  const name = computeAccessibleName(element, { computedStyleSupportsPseudoElements: true, hidden });
  return withoutSecrets(squash(name.replace(PRIVATE_USE, '')), element);
}

/** An accessible name includes the value of each field that is inside the element or its labels. */
function withoutSecrets(name: string, element: Element): string {
  const sources = name ? [element, ...labelsOf(element), ...ariaLabelsOf(element)] : [];
  const fields = sources.flatMap((source) => [source, ...Element.prototype.querySelectorAll.call(source, 'input')]);
  return fields.reduce((masked, field) => {
    const value = field instanceof HTMLInputElement && squash(field.value);
    return value && masked.includes(value) && field !== element && secretFields.isMasked(field)
      ? masked.replaceAll(value, MASK)
      : masked;
  }, name);
}

/** How results and errors refer to an element: its role or tag, and its name or text. */
export function headOf(element: Element): string {
  const role = roleOf(element);
  const isField = matches(element, 'input, textarea, select') || role === 'textbox';
  const isPage = element === document.body || element === document.documentElement;
  const name = nameOf(element, role) || (!isField && !isPage && squash(textOf(element))) || captionOf(element);
  const kind = role ?? tagOf(element).replace(/[^\w-]/g, '');
  if (name) return `${kind} ${quote(name, MAX_LABEL_CHARS)}`;
  const hint = hintOf(element);
  return hint ? `${kind} hint=${quote(hint)}` : kind;
}
