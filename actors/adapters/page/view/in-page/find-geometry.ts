// Where a match can be seen, and how to bring it into view.
import { intersection, viewportBox, type Box } from '../../in-page/geometry.ts';
import { isWithin, lineageOf, matches } from '../../in-page/tree.ts';

const TRANSPARENT = /^rgba\(.*, 0(\.[0-6]\d*)?\)$|\/ 0(\.[0-6]\d*)?\)$/;

/** The ancestors that clip an element's content, itself included, nearest first. */
function clippersOf(element: Element): Element[] {
  const clippers = [];
  let escapes = false;
  for (const each of lineageOf(element)) {
    const { position, overflowY, display } = getComputedStyle(each);
    escapes &&= position === 'static';
    const clips = overflowY !== 'visible' && !/^(inline|contents)$/.test(display);
    if (clips && !escapes && !scrollsViewport(each)) clippers.push(each);
    if (position === 'fixed') break;
    escapes ||= position === 'absolute';
  }
  return clippers;
}

/** The body's overflow is the viewport's, unless the root has one of its own. */
const scrollsViewport = (element: Element) =>
  matches(element, ':root') ||
  (matches(element, 'body') && getComputedStyle(document.documentElement).overflowY === 'visible');

/** Whether something opaque, such as a sticky header, lies over the box's centre. */
function isCovered(element: Element, { x, y, width, height }: Box): boolean {
  const root = element.getRootNode();
  const stack = (root instanceof ShadowRoot ? root : document).elementsFromPoint(x + width / 2, y + height / 2);
  const own = stack.findIndex((each) => isWithin(element, each) || isWithin(each, element));
  return stack.slice(0, Math.max(own, 0)).some((each) => !TRANSPARENT.test(getComputedStyle(each).backgroundColor));
}

/** The part of a box in this element that is on screen. */
export function visiblePartOf(element: Element, box: Box): Box | undefined {
  let part = intersection(box, viewportBox());
  for (const clipper of part ? clippersOf(element) : []) part &&= intersection(part, clipper.getBoundingClientRect());
  return part && !isCovered(element, part) ? part : undefined;
}

/** Centres a box of this element in each scroller that hides it, and returns where the box then is. */
export function scrollToBox(element: Element, box: Box): Box {
  let { x, y } = box;
  const { width, height } = box;
  const mustMove = Boolean(intersection(box, viewportBox())) && isCovered(element, box);
  const distance = (start: number, size: number, portStart: number, portSize: number, isForced = false) =>
    !isForced && start >= portStart && start + size <= portStart + portSize
      ? 0
      : start - portStart - Math.max(0, portSize - size) / 2;
  for (const scroller of [...clippersOf(element), window]) {
    const isWindow = scroller instanceof Window;
    const port = isWindow ? viewportBox() : scroller.getBoundingClientRect();
    const offset = () => (isWindow ? { x: scrollX, y: scrollY } : { x: scroller.scrollLeft, y: scroller.scrollTop });
    const before = offset();
    const [left, top] = [distance(x, width, port.x, port.width), distance(y, height, port.y, port.height, mustMove)];
    scroller.scrollBy({ left, top, behavior: 'instant' });
    const after = offset();
    [x, y] = [x - after.x + before.x, y - after.y + before.y];
  }
  return { x, y, width, height };
}
