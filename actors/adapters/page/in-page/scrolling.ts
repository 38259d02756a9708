import { scrollTo } from './actionability.ts';
import { isScrollable } from './affordances.ts';
import { elementOf, idOf } from './ids.ts';
import { headOf } from './names.ts';
import { nextFrame } from './scheduling.ts';
import { descendantsOf, lineageOf } from './tree.ts';
import { isVisible } from './visibility.ts';

export type Direction = 'up' | 'down' | 'left' | 'right' | 'top' | 'bottom';

export interface ScrollPosition {
  /** Absent when it is the page that scrolls. */
  box?: { id: number; head: string };
  x: number;
  y: number;
  maxX: number;
  maxY: number;
  moved: boolean;
}

/** Leaves some overlap with the previous screen, as Page Down does. */
const SCREEN_FRACTION = 0.9;

const pageScroller = () => document.scrollingElement ?? document.documentElement;

const rangeOf = (box: Element, sideways: boolean) =>
  sideways ? box.scrollWidth - box.clientWidth : box.scrollHeight - box.clientHeight;

const scrolls = (box: Element, sideways: boolean) =>
  rangeOf(box, sideways) > 1 && isScrollable(box, getComputedStyle(box));

/** Many apps keep the page itself still and scroll their largest panel. */
function mainScroller(sideways: boolean): Element {
  if (rangeOf(pageScroller(), sideways) > 1) return pageScroller();
  const panels = descendantsOf(document).filter((box) => scrolls(box, sideways) && isVisible(box));
  const areaOf = (box: Element) => box.clientWidth * box.clientHeight;
  return panels.sort((one, other) => areaOf(other) - areaOf(one))[0] ?? pageScroller();
}

const scrollerAround = (element: Element, sideways: boolean) =>
  lineageOf(element).find((box) => scrolls(box, sideways)) ?? pageScroller();

/** If false, the page may still handle wheel events itself, as maps and custom scrollers do. */
export function scrollsNatively(id: number | undefined, direction: Direction): boolean {
  const sideways = direction === 'left' || direction === 'right';
  return rangeOf(id === undefined ? mainScroller(sideways) : scrollerAround(elementOf(id), sideways), sideways) > 1;
}

export async function scroll(id: number | undefined, direction: Direction, amount?: number): Promise<ScrollPosition> {
  const sideways = direction === 'left' || direction === 'right';
  const box = id === undefined ? mainScroller(sideways) : scrollerAround(elementOf(id), sideways);
  const screen = (sideways ? box.clientWidth : box.clientHeight) * SCREEN_FRACTION;
  const distance = direction === 'top' || direction === 'bottom' ? box.scrollHeight : (amount ?? screen);
  const delta = ['up', 'left', 'top'].includes(direction) ? -distance : distance;
  return positionAfter(box, () => box.scrollBy({ [sideways ? 'left' : 'top']: delta, behavior: 'instant' }));
}

export async function reveal(id: number): Promise<ScrollPosition> {
  const element = elementOf(id);
  const box = scrollerAround(lineageOf(element)[1] ?? element, false);
  return positionAfter(box, () => scrollTo(element));
}

export function revealIfHidden(id: number): void {
  scrollTo(elementOf(id), 'nearest');
}

async function positionAfter(box: Element, move: () => void): Promise<ScrollPosition> {
  const { scrollLeft, scrollTop } = box;
  move();
  // Scroll listeners run with the next frame, and intersection observers just after it.
  await nextFrame();
  await nextFrame();
  return {
    box: box === pageScroller() ? undefined : { id: idOf(box), head: headOf(box) },
    x: Math.round(box.scrollLeft),
    y: Math.round(box.scrollTop),
    maxX: rangeOf(box, true),
    maxY: rangeOf(box, false),
    moved: box.scrollLeft !== scrollLeft || box.scrollTop !== scrollTop,
  };
}
