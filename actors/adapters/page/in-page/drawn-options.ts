// Finds the options of a list that has no usable roles, by what is drawn: each line of text in its pop-up is one.
import { childrenOf, descendantsOf, isWithin, lineageOf, matches, parentOf } from './tree.ts';
import { isVisible, renderedLook } from './visibility.ts';

const MAX_POPUP_ELEMENTS = 20_000;

/** Keeps the elements that are visible, and not inside a box that is clipped to nothing. */
export function onlyDrawn(elements: Element[]): Element[] {
  const known = new Map<Element, boolean>();
  const isOpen = (box: Element | null): boolean => {
    if (!box) return true;
    const answer = known.get(box) ?? (renderedLook(box) !== undefined && isOpen(parentOf(box)));
    known.set(box, answer);
    return answer;
  };
  return elements.filter((element) => isVisible(element) && isOpen(parentOf(element)));
}

const hasOwnText = (element: Element) =>
  childrenOf(element).some((child) => child instanceof Text && child.data.trim());

/** The rows drawn in a list or, if the list is only a stand-in for screen readers, in the pop-up around it. */
export function drawnRowsAround(list: Element, field: Element): Element[] {
  for (const popup of lineageOf(list)) {
    if (isWithin(field, popup) && (popup !== list || matches(popup, 'html, body'))) break;
    const all = descendantsOf(popup).slice(0, MAX_POPUP_ELEMENTS);
    const texts = onlyDrawn(all.filter(hasOwnText));
    if (texts.length) return [...new Set(texts.map((text) => rowOf(text, popup)))];
  }
  return [];
}

/** The outermost element around a text that is still one line of the list. */
function rowOf(text: Element, popup: Element): Element {
  const { top, bottom } = text.getBoundingClientRect();
  const isOnOtherLine = (other: Element) => {
    const box = other.getBoundingClientRect();
    return box.height > 0 && (box.top >= bottom - 1 || box.bottom <= top + 1);
  };
  let row = text;
  for (let outer = parentOf(row); outer && outer !== popup; outer = parentOf(row)) {
    const isTall = outer.getBoundingClientRect().height > 2.5 * (bottom - top);
    if (isTall || [...outer.children].some(isOnOtherLine)) break;
    row = outer;
  }
  return row;
}
