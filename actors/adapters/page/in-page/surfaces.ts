// Some widgets take keys through an input that is hidden, and take the pointer on the box around it.
import { intersection } from './geometry.ts';
import { hasEditContext, lineageOf, matches } from './tree.ts';

const MAX_HIDDEN_PIXELS = 5;
const MAX_WRAPPERS = 4;

const isTiny = ({ width, height }: DOMRect) => Math.min(width, height) <= MAX_HIDDEN_PIXELS;

export function isHiddenInput(element: Element): boolean {
  if (!hasEditContext(element) && !matches(element, 'input[role=combobox]')) return false;
  if (!element.checkVisibility({ visibilityProperty: true })) return false;
  const box = element.getBoundingClientRect();
  const { zIndex, position } = getComputedStyle(element);
  if (isTiny(box) || Number(zIndex) < 0) return true;
  return position !== 'static' && box.right < 0 && !intersection(box, wrapperOf(element).getBoundingClientRect());
}

const wrapperOf = (input: Element) =>
  lineageOf(input)
    .slice(1, MAX_WRAPPERS + 1)
    .find((wrapper) => !matches(wrapper, 'html, body') && !isTiny(wrapper.getBoundingClientRect())) ?? input;

/** What a person points at to use the element. */
export const surfaceOf = (element: Element): Element => (isHiddenInput(element) ? wrapperOf(element) : element);
