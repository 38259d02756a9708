// Finds what makes a document scroll sideways.
import { rootScroller } from '../../in-page/page-metrics.ts';
import { descendantsOf, lineageOf, matches, parentOf } from '../../in-page/tree.ts';
import {
  containersOf,
  isFixed,
  isRoot,
  overflowOf,
  rectOf,
  styleOf,
  viewportClipsSideways,
  type Content,
} from './content.ts';

/** These are as wide as their content needs, and are mended as a whole. */
const RIGID = 'table, pre, img, video, canvas, svg, iframe';

/** The padding and borders that a wrapper may add to the content that stretches it. */
const MAX_WRAPPING_PX = 100;

export interface Overflow {
  element: Element;
  byPx: number;
  cause: 'width' | 'position' | 'row' | 'text';
}

export function overflowsIn({ elements, items }: Content): Overflow[] {
  const { scrollWidth, clientWidth } = rootScroller();
  if (scrollWidth <= clientWidth + 1 || viewportClipsSideways()) return [];
  const startsRight = styleOf(document.querySelector('html > body') ?? document.documentElement).direction === 'rtl';
  const excessOf = ({ left, right }: DOMRect) =>
    Math.round(startsRight ? -left - scrollX : right + scrollX - clientWidth);
  const reachesPage = (chain: Element[]) => chain.every((each) => overflowOf(each, 'overflowX') === 'shows');
  const sticksOut = new Set(
    elements.filter((element) => {
      const box = rectOf(element);
      const isOut = box.height > 0 && excessOf(box) > 1;
      return isOut && !isFixed(element) && reachesPage(containersOf(element).slice(1));
    }),
  );
  const isOutermost = (element: Element) => !lineageOf(element).some((each) => each !== element && sticksOut.has(each));
  const found = new Map<Element, Overflow>();
  const add = (element: Element, cause: Overflow['cause'], byPx: number) => {
    if (byPx > (found.get(element)?.byPx ?? 1)) found.set(element, { element, cause, byPx });
  };
  for (const element of [...sticksOut].filter(isOutermost)) {
    const box = rectOf(element);
    const row = box.width <= clientWidth && rowOf(element);
    if (row) add(row, 'row', excessOf(box));
    else
      add(stretcherOf(element), box.width > clientWidth || hasOwnWidth(element) ? 'width' : 'position', excessOf(box));
  }
  for (const { kind, element, boxes } of items) {
    const byPx = kind === 'text' ? boxes.reduce((most, box) => Math.max(most, excessOf(box)), 0) : 0;
    if (byPx <= 1 || sticksOut.has(element) || !isOutermost(element)) continue;
    if (!isFixed(element) && reachesPage(containersOf(element))) add(element, 'text', byPx);
  }
  return [...found.values()].sort((one, other) => other.byPx - one.byPx);
}

/** The parent, if the element is pushed out by its siblings in a row that does not wrap. */
function rowOf(element: Element): Element | undefined {
  const parent = parentOf(element);
  const previous = element.previousElementSibling;
  if (!parent || isRoot(parent) || !previous || styleOf(element).position === 'absolute') return undefined;
  const [own, beside] = [rectOf(element), rectOf(previous)];
  return beside.top < own.bottom && own.top < beside.bottom ? parent : undefined;
}

const hasOwnWidth = (element: Element) =>
  styleOf(element).position !== 'absolute' &&
  ['width', 'min-width'].some((name) => /^[1-9].*px$/.test(String(element.computedStyleMap().get(name))));

/** A flex item or an inline block grows to fit its content, so the fault may lie in a descendant. */
function stretcherOf(element: Element): Element {
  const { width } = rectOf(element);
  const isStretcher = (each: Element) =>
    rectOf(each).width > Math.max(width - MAX_WRAPPING_PX, width / 2) && (matches(each, RIGID) || hasOwnWidth(each));
  return [element, ...descendantsOf(element)].find(isStretcher) ?? element;
}
