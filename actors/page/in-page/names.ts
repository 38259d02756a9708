import { computeAccessibleName } from 'dom-accessibility-api';
import { quote, squash } from '../text/quote.ts';
import { hintOf } from './hints.ts';
import { labelsOf } from './labels.ts';
import { CONTROLS, NAMED_BY_CONTENT, roleOf } from './roles.ts';
import { textOf } from './text.ts';
import { attributeOf, matches, shadowOf, tagOf } from './tree.ts';

/** The library's time grows with the square of what is inside the element. */
const MAX_NAMED_DESCENDANTS = 200;

const MAX_LABEL_CHARS = 80;

/** Icon fonts draw these, and they read as nothing. */
const PRIVATE_USE = /[\ue000-\uf8ff]/g;

const NAMED_BY_CHILD = new Set(['fieldset', 'table', 'svg', 'img', 'progress', 'meter', 'output']);

const isNamedByAuthor = (element: Element) =>
  Boolean(attributeOf(element, 'aria-label') ?? attributeOf(element, 'aria-labelledby'));

/** The accessible name, or failing that what a person would call the element. */
export function nameOf(element: Element, role: string | undefined): string {
  const fromContent = role !== undefined && NAMED_BY_CONTENT.has(role);
  const isAuthored = isNamedByAuthor(element);
  if (!isAuthored && !CONTROLS.has(role ?? '') && !fromContent && !NAMED_BY_CHILD.has(tagOf(element)))
    return role ? squash(attributeOf(element, 'title') ?? '') : '';
  const mayBeContent = fromContent && !isAuthored && !labelsOf(element).length;
  return (
    (mayBeContent && nameFromPlainContent(element)) ||
    accessibleNameOf(element) ||
    (fromContent && squash(textOf(element))) ||
    squash(attributeOf(element, 'placeholder') ?? attributeOf(element, 'aria-placeholder') ?? '') ||
    squash(attributeOf(element, 'title') ?? '')
  );
}

/** Covers what the library is slow at or blind to: a lone text node, a huge subtree, and shadow roots. */
function nameFromPlainContent(element: Element): string {
  const { firstChild, lastChild } = element;
  if (shadowOf(element)) return squash(textOf(element));
  if (firstChild === lastChild && firstChild instanceof Text) return squash(firstChild.data.replace(PRIVATE_USE, ''));
  const inside = element.querySelectorAll('*');
  return inside.length > MAX_NAMED_DESCENDANTS || [...inside].some(shadowOf) ? squash(textOf(element)) : '';
}

function accessibleNameOf(element: Element): string {
  // The library reads properties that a form's fields can shadow.
  if (element instanceof HTMLFormElement && !attributeOf(element, 'aria-labelledby'))
    return squash(attributeOf(element, 'aria-label') ?? '');
  const hidden = getComputedStyle(element).display === 'none' || getComputedStyle(element).visibility !== 'visible';
  const name = computeAccessibleName(element, { computedStyleSupportsPseudoElements: true, hidden });
  return squash(name.replace(PRIVATE_USE, ''));
}

/** How results and errors refer to an element: its role or tag, and its name or text. */
export function headOf(element: Element): string {
  const role = roleOf(element);
  const isField = matches(element, 'input, textarea, select') || role === 'textbox';
  const isPage = element === document.body || element === document.documentElement;
  const name = nameOf(element, role) || (!isField && !isPage && squash(textOf(element))) || hintOf(element);
  const kind = role ?? tagOf(element).replace(/[^\w-]/g, '');
  return name ? `${kind} ${quote(name, MAX_LABEL_CHARS)}` : kind;
}
