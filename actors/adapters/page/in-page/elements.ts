// Finds elements and describes them to the host.
import { describeField, type Field } from './fields.ts';
import { outOfFrame } from './frame-geometry.ts';
import { boxAround, cornersOf, type Box, type Point } from './geometry.ts';
import { elementIfPresent, elementOf, idOf } from './ids.ts';
import { labelsOf } from './labels.ts';
import { headOf } from './names.ts';
import { isValidSelector, queryAll } from './query.ts';
import { elementAt, isFrame, isWithin, lineageOf, matches, tagOf } from './tree.ts';
import { boxesOf, isSeen, isVisible } from './visibility.ts';

export interface Described {
  id: number;
  head: string;
  visible: boolean;
  /** Included for an input or a textarea, to save a round trip. */
  field?: Field;
}

const described = (element: Element): Described => ({
  id: idOf(element),
  head: headOf(element),
  visible: isSeen(element),
  field: matches(element, 'input, textarea') ? describeField(element) : undefined,
});

export const describe = (id: number): Described => described(elementOf(id));

export function find(selector: string, scope?: number): (Described & { matches: number }) | 'invalid' | null {
  if (!isValidSelector(selector)) return 'invalid';
  const all = queryAll(selector, scope === undefined ? document : elementOf(scope));
  const best = all.find(isSeen) ?? all.find(isVisible) ?? all[0];
  return best ? { ...described(best), matches: all.length } : null;
}

export function describeAt({ x, y }: Point): (Described & { isFrame: boolean }) | null {
  const hit = elementAt(x, y);
  return hit && { ...described(hit), isFrame: isFrame(hit) };
}

/** Whether two elements are items of the same list, as in drag-to-sort. */
export function areSiblings(oneId: number, otherId: number): boolean {
  const [one, other] = [elementOf(oneId), elementOf(otherId)];
  return one.parentNode === other.parentNode && tagOf(one) === tagOf(other);
}

export const nodeOf = elementOf;

/** Returns the element id for a node from CDP, which may be a text node, a pseudo-element or in another document. */
export function identify(node: Node): number | null {
  const element = node instanceof Text ? node.parentElement : node;
  return element instanceof Element && element.ownerDocument === document ? idOf(element) : null;
}

/** The element's bounding box, in its frame's viewport. */
export function boxOf(id: number): Box | null {
  const boxes = boxesOf(elementOf(id)).slice(0, 1_000);
  return boxes.length ? boxAround(boxes.flatMap(cornersOf)) : null;
}

/** Each element's box, or null if it is invisible or behind a fixed overlay. */
export function exposedBoxes(ids: number[]): (Box | null)[] {
  return ids.map((id) => {
    const element = elementIfPresent(id);
    const surface = element && [element, ...labelsOf(element)].find(isVisible);
    const box = surface && boxOf(idOf(surface));
    if (!box) return null;
    const hit = elementAt(box.x + box.width / 2, box.y + box.height / 2);
    const isLayer = (each: Element) => getComputedStyle(each).position === 'fixed' && !isWithin(surface, each);
    return hit && lineageOf(hit).some(isLayer) ? null : box;
  });
}

export const boxesOutOfFrame = (frameId: number, boxes: Box[]): Box[] =>
  boxes.map((box) => boxAround(outOfFrame(elementOf(frameId), cornersOf(box))));

export function layoutOf(id: number): Record<string, string> {
  const style = getComputedStyle(elementOf(id));
  const names = ['display', 'position', 'margin', 'border-width', 'padding', 'color', 'background-color', 'font-size'];
  return Object.fromEntries(names.map((name) => [name, style.getPropertyValue(name)]));
}

export const isInside = (id: number, ancestorId: number): boolean => isWithin(elementOf(id), elementOf(ancestorId));
