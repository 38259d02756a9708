// Finds text and controls that are cut off where no scrolling shows them.
import { clientBoxOf, rootScroller } from '../../in-page/page-metrics.ts';
import { attributeOf, childElementsOf, lineageOf, matches, parentOf } from '../../in-page/tree.ts';
import {
  areAlike,
  containersOf,
  isFixed,
  overflowOf,
  rectOf,
  styleOf,
  viewportClipsSideways,
  type Item,
} from './content.ts';

const ACROSS = { overflow: 'overflowX', start: 'x', size: 'width' } as const;
const DOWN = { overflow: 'overflowY', start: 'y', size: 'height' } as const;
type Axis = typeof ACROSS | typeof DOWN;

/** A line's box is taller than its letters, and a control's box has padding. */
const HARMLESS_SHARE = 0.3;
const HARMLESS_TEXT_PX = 3;

/** A slide fills most of its carousel, or is a card. */
const MIN_SLIDE_SHARE = 0.8;
const MIN_CARD_PX = 80;

const CAROUSEL = /carousel|slider|slides|swiper|marquee|ticker/i;

/** These widgets scroll their parts by script. */
const SELF_SCROLLING = '[role=grid], [role=treegrid], [role=code], [role=tablist]';
const CELL = 'td, th, [role=gridcell], [role=columnheader], [role=tab]';

interface Clipping {
  item: Item;
  /** Undefined if the edge of the viewport cuts the item. */
  by: Element | undefined;
  byPx: number;
}

export const clippingOf = (item: Item): Clipping | undefined => clippingOn(ACROSS, item) ?? clippingOn(DOWN, item);

function clippingOn(axis: Axis, item: Item): Clipping | undefined {
  const { element, kind } = item;
  const chain = containersOf(element);
  for (const by of kind === 'text' ? chain : chain.slice(1)) {
    const overflow = overflowOf(by, axis.overflow);
    if (overflow === 'scrolls') return undefined;
    if (overflow === 'shows') continue;
    const box = clientBoxOf(by);
    const cut = cutOf(axis, item, box[axis.start], box[axis.start] + box[axis.size]);
    if (!cut) continue;
    const inside = chain.slice(0, chain.indexOf(by));
    const isParked = cut.isWhole && (kind === 'text' || inside.some((each) => styleOf(each).position !== 'static'));
    return isParked || isByDesign(axis, inside, by) ? undefined : { item, by, byPx: cut.px };
  }
  const cut = cutOf(axis, item, ...reachOf(axis, element));
  const isFault = cut && !cut.isWhole && !isByDesign(axis, chain, document.documentElement);
  return isFault ? { item, by: undefined, byPx: cut.px } : undefined;
}

/** The range that scrolling the page can bring into view, in the viewport's coordinates. */
function reachOf(axis: Axis, element: Element): [number, number] {
  if (isFixed(element)) return [0, axis === ACROSS ? innerWidth : innerHeight];
  if (axis === DOWN) return [-Infinity, Infinity];
  if (viewportClipsSideways()) return [0, rootScroller().clientWidth];
  return styleOf(element).direction === 'rtl' ? [-Infinity, Infinity] : [-scrollX, Infinity];
}

/** How far an item reaches out of a range, if that is enough to matter. */
function cutOf(axis: Axis, { kind, boxes }: Item, from: number, to: number) {
  let [px, isWhole] = [0, true];
  for (const box of boxes) {
    const [start, size] = [box[axis.start], box[axis.size]];
    const out = Math.max(from - start, start + size - to);
    if (out > (kind === 'text' && axis === ACROSS ? HARMLESS_TEXT_PX : HARMLESS_SHARE * size)) px = Math.max(px, out);
    isWhole &&= start >= to - 1 || start + size <= from + 1;
  }
  return px ? { px: Math.round(px), isWhole } : undefined;
}

/** `inside` is the item and its containers, up to the one that clips. */
function isByDesign(axis: Axis, inside: Element[], clipper: Element): boolean {
  const all = [...inside, clipper];
  return (
    all.some((each) => showsTruncation(axis, each)) ||
    inside.some((each) => isMoved(each) || isSlide(axis, each, clipper)) ||
    all.some((each) => matches(each, '[aria-hidden=true], [inert]') || isNamedCarousel(each)) ||
    (axis === ACROSS ? clipper.scrollLeft : clipper.scrollTop) !== 0 ||
    (!matches(clipper, CELL) && lineageOf(clipper).some((each) => matches(each, SELF_SCROLLING))) ||
    (axis === DOWN && hasExpander(clipper))
  );
}

function showsTruncation(axis: Axis, element: Element): boolean {
  const { textOverflow, webkitLineClamp, maskImage, display } = styleOf(element);
  // `text-overflow` draws no ellipsis in a flex or grid container.
  const hasEllipsis =
    axis === ACROSS ? textOverflow !== 'clip' && !/flex|grid/.test(display) : webkitLineClamp !== 'none';
  return hasEllipsis || maskImage !== 'none';
}

/** Scripts move drawers, tickers and the tracks of carousels with transforms. */
function isMoved(element: Element): boolean {
  const { transform, translate } = styleOf(element);
  return transform !== 'none' || translate !== 'none';
}

const isNamedCarousel = (element: Element) =>
  ['aria-roledescription', 'class', 'id'].some((name) => CAROUSEL.test(attributeOf(element, name) ?? ''));

function isSlide(axis: Axis, element: Element, clipper: Element): boolean {
  const box = rectOf(element);
  const isCard = axis === ACROSS && Math.min(box.width, box.height) >= MIN_CARD_PX;
  if (!isCard && box[axis.size] < MIN_SLIDE_SHARE * rectOf(clipper)[axis.size]) return false;
  return [element.previousElementSibling, element.nextElementSibling].some(
    (other) =>
      other &&
      areAlike(element, other) &&
      Math.abs(rectOf(other)[axis.size] - box[axis.size]) <= 1 &&
      Math.abs(rectOf(other)[axis.start] - box[axis.start]) >= box[axis.size] - 1,
  );
}

/** Whether a "Show more" button goes with the element. */
function hasExpander(element: Element): boolean {
  const isExpander = (each: Element) =>
    matches(each, '[aria-expanded=false]') ||
    (matches(each, 'button, a') && /\b(more|expand)\b/i.test(each.textContent));
  const next = element.nextElementSibling;
  const { id } = element;
  return (
    (next !== null && [next, ...childElementsOf(next)].some(isExpander)) ||
    Boolean(id && parentOf(element)?.querySelector(`[aria-controls="${CSS.escape(id)}"]`))
  );
}
