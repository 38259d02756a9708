// The page's size, and what a picture of it cannot show. Page coordinates start at the top left of all that scrolls.
import { isScrollable } from './affordances.ts';
import { intersection, viewportBox, type Box, type Point } from './geometry.ts';
import { elementOf, idOf } from './ids.ts';
import { headOf } from './names.ts';
import { descendantsOf, isFrame, lineageOf } from './tree.ts';
import { isSeen } from './visibility.ts';

const MAX_PANELS = 3;

/** A smaller box that scrolls, such as a text area, is expected to show only a part. */
const MIN_PANEL_SHARE = 0.05;

export interface Named {
  id: number;
  head: string;
}

const named = (element: Element): Named => ({ id: idOf(element), head: headOf(element) });

export const rootScroller = (): Element => document.scrollingElement ?? document.documentElement;

/** Where the viewport lies in the page. `scrollX` is negative in a page that overflows to the left. */
export function pageOffset(): Point {
  const root = rootScroller();
  const { direction, writingMode } = getComputedStyle(document.querySelector('html > body') ?? root);
  const isVertical = writingMode !== 'horizontal-tb';
  const startsRight = isVertical ? writingMode.endsWith('-rl') : direction === 'rtl';
  const startsBottom = isVertical && direction === 'rtl';
  return {
    x: scrollX + (startsRight ? root.scrollWidth - root.clientWidth : 0),
    y: scrollY + (startsBottom ? root.scrollHeight - root.clientHeight : 0),
  };
}

export interface PageMetrics {
  viewport: Box;
  width: number;
  height: number;
}

export function pageMetrics(): PageMetrics {
  const root = rootScroller();
  return {
    viewport: { ...pageOffset(), width: innerWidth, height: innerHeight },
    width: Math.max(root.scrollWidth, innerWidth),
    height: Math.max(root.scrollHeight, innerHeight),
  };
}

/** Where the screen starts in the viewport, and how far a phone has zoomed in or out. */
export function pinchZoom(): Point & { scale: number } {
  const { offsetLeft: x = 0, offsetTop: y = 0, scale = 1 } = visualViewport ?? {};
  return { x, y, scale };
}

/** The box inside an element's borders and scrollbars, in the viewport. */
export function clientBoxOf(element: Element): Box {
  const { x, y, width } = element.getBoundingClientRect();
  const scale = scaleOf(element, width);
  const { clientLeft, clientTop, clientWidth, clientHeight } = element;
  return {
    x: x + clientLeft * scale,
    y: y + clientTop * scale,
    width: clientWidth * scale,
    height: clientHeight * scale,
  };
}

/** How much transforms and `zoom` enlarge an element. */
export function scaleOf(element: Element, width = element.getBoundingClientRect().width): number {
  const laidOut = element instanceof HTMLElement ? element.offsetWidth : 0;
  return laidOut && Math.abs(width - laidOut) > 1 ? width / laidOut : 1;
}

export interface Panel extends Named {
  /** The client box, in the viewport. */
  box: Box;
  /** How many pixels of its height are scrolled out of view. */
  hiddenHeight: number;
}

/** The largest boxes that scroll within the page, or within an element, which may be one itself. */
export function scrollingPanels(scopeId: number | undefined): Panel[] {
  const scope = scopeId === undefined ? undefined : elementOf(scopeId);
  const all = scope ? [scope, ...descendantsOf(scope)] : descendantsOf(document);
  const areaOf = ({ clientWidth, clientHeight }: Element) => clientWidth * clientHeight;
  const minArea = MIN_PANEL_SHARE * innerWidth * innerHeight;
  return all
    .filter((each) => (each === scope || areaOf(each) > minArea) && !isFrame(each))
    .filter((each) => isScrollable(each, getComputedStyle(each)) && isSeen(each))
    .sort((one, other) => areaOf(other) - areaOf(one))
    .slice(0, MAX_PANELS)
    .map((each) => ({
      ...named(each),
      box: clientBoxOf(each),
      hiddenHeight: Math.round((each.scrollHeight - each.clientHeight) * scaleOf(each)),
    }));
}

/** Why a phone lays the page out wider than its screen: the element that sticks out farthest, if one does. */
export function overflowCause(): { layoutWidth: number; widest?: Named } {
  const layoutWidth = rootScroller().clientWidth;
  const excessOf = (element: Element) => {
    const { left, right } = element.getBoundingClientRect();
    return Math.round(Math.max(right + scrollX - layoutWidth, -left - scrollX));
  };
  const clips = (each: Element) => !each.matches('html, body') && getComputedStyle(each).overflowX !== 'visible';
  const widest = descendantsOf(document)
    .map((element) => ({ element, excess: excessOf(element) }))
    .filter(({ excess }) => excess > 0)
    .sort((one, other) => other.excess - one.excess)
    .find(({ element }) => isSeen(element) && !lineageOf(element).slice(1).some(clips));
  return { layoutWidth, widest: widest && named(widest.element) };
}

export const isInViewport = (element: Element): boolean =>
  intersection(element.getBoundingClientRect(), viewportBox()) !== undefined;
