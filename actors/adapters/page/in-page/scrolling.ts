import type { Locator } from '../../../../protocol/replay.ts';
import { scrollTo } from './actionability.ts';
import { isScrollable } from './affordances.ts';
import type { Point } from './geometry.ts';
import { elementOf, idOf } from './ids.ts';
import { openModal } from './modal.ts';
import { bestEffort } from './best-effort.ts';
import { locatorOf } from './locators.ts';
import { headOf } from './names.ts';
import { nextFrame } from './scheduling.ts';
import { descendantsOf, elementAt, isWithin, lineageOf } from './tree.ts';
import { isVisible } from './visibility.ts';

export type Direction = 'up' | 'down' | 'left' | 'right' | 'top' | 'bottom';

export interface ScrollPosition {
  /** Absent when it is the page that scrolls. */
  box?: { id: number; head: string; locator?: Locator };
  x: number;
  y: number;
  maxX: number;
  maxY: number;
  moved: boolean;
}

/** Leaves some overlap with the previous screen, as Page Down does. */
const SCREEN_FRACTION = 0.9;

const MAX_WHEEL_FRAMES = 30;

const pageScroller = () => document.scrollingElement ?? document.documentElement;

const rangeOf = (box: Element, sideways: boolean) =>
  sideways ? box.scrollWidth - box.clientWidth : box.scrollHeight - box.clientHeight;

const scrolls = (box: Element, sideways: boolean) =>
  rangeOf(box, sideways) > 1 && isScrollable(box, getComputedStyle(box));

const areaOf = (box: Element) => box.clientWidth * box.clientHeight;

/** The largest scroller in or at `root`, if it has at least `minArea`. */
function largestScroller(root: Document | Element, sideways: boolean, minArea = 0): Element | undefined {
  const boxes = root instanceof Element ? [root, ...descendantsOf(root)] : descendantsOf(root);
  const panels = boxes.filter((box) => scrolls(box, sideways) && areaOf(box) >= minArea && isVisible(box));
  return panels.sort((one, other) => areaOf(other) - areaOf(one))[0];
}

/** A modal scrolls its body, or the backdrop around it. The page counts only if it would move the modal. */
function scrollerOfModal(modal: Element, sideways: boolean): Element {
  const lineage = lineageOf(modal);
  const fixedAt = lineage.findIndex((box) => getComputedStyle(box).position === 'fixed');
  const around = lineage.slice(0, fixedAt < 0 ? undefined : fixedAt + 1).find((box) => scrolls(box, sideways));
  const body = largestScroller(modal, sideways, around ? areaOf(modal) / 2 : 0);
  return body ?? around ?? (fixedAt < 0 ? pageScroller() : modal);
}

/** Many apps keep the page itself still and scroll their largest panel. */
function mainScroller(sideways: boolean): Element {
  const modal = openModal();
  if (modal) return scrollerOfModal(modal, sideways);
  if (rangeOf(pageScroller(), sideways) > 1) return pageScroller();
  return largestScroller(document, sideways) ?? pageScroller();
}

function scrollerAround(element: Element, sideways: boolean): Element {
  const modal = openModal();
  const isInModal = modal !== undefined && isWithin(element, modal);
  const near = lineageOf(element).find((box) => scrolls(box, sideways) && (!isInModal || isWithin(box, modal)));
  return near ?? (isInModal ? scrollerOfModal(modal, sideways) : pageScroller());
}

/** A wrapper, such as a grid's root, stands for the scroller that fills most of it. */
function scrollerFor(id: number | undefined, sideways: boolean): Element {
  if (id === undefined) return mainScroller(sideways);
  const element = elementOf(id);
  if (element === document.body || element === document.documentElement) return mainScroller(sideways);
  return largestScroller(element, sideways, Math.max(areaOf(element) / 2, 1)) ?? scrollerAround(element, sideways);
}

/**
 * What a scroll would move: the element's `own` scroller, an `outer` one, or `none`. Without one of its own, the element
 * may still handle wheel events itself, as maps and custom scrollers do.
 */
export function scrollerKind(id: number | undefined, direction: Direction): 'own' | 'outer' | 'none' {
  const sideways = direction === 'left' || direction === 'right';
  const box = scrollerFor(id, sideways);
  // A wheel over a modal that has nothing to scroll would move the page behind it.
  if (rangeOf(box, sideways) <= 1 && (box === pageScroller() || rangeOf(pageScroller(), sideways) <= 1)) return 'none';
  return id === undefined || isWithin(box, elementOf(id)) ? 'own' : 'outer';
}

export async function scroll(id: number | undefined, direction: Direction, amount?: number): Promise<ScrollPosition> {
  const sideways = direction === 'left' || direction === 'right';
  const box = scrollerFor(id, sideways);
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

const offsetsOf = ({ scrollLeft, scrollTop }: Element) => `${scrollLeft} ${scrollTop}`;

let underWheel = new Map<Element, string>();

/** Notes the position of everything that a wheel at the point could scroll. */
export function beginWheel({ x, y }: Point): void {
  const hit = elementAt(x, y);
  underWheel = new Map([...(hit ? lineageOf(hit) : []), pageScroller()].map((box) => [box, offsetsOf(box)]));
}

/** Waits for the scroll to rest, and returns what the wheel moved. A passive wheel listener has run by then too. */
export async function endWheel(): Promise<ScrollPosition | null> {
  const boxes = [...underWheel];
  underWheel = new Map();
  for (let frames = 0, last = ''; frames < MAX_WHEEL_FRAMES; frames += 2) {
    await nextFrame();
    await nextFrame();
    const now = boxes.map(([box]) => offsetsOf(box)).join();
    if (now === last) break;
    last = now;
  }
  const [moved] = boxes.find(([box, before]) => offsetsOf(box) !== before) ?? [];
  return moved ? positionOf(moved, true) : null;
}

async function positionAfter(box: Element, move: () => void): Promise<ScrollPosition> {
  const before = offsetsOf(box);
  move();
  // Scroll listeners run with the next frame, and intersection observers just after it.
  await nextFrame();
  await nextFrame();
  return positionOf(box, offsetsOf(box) !== before);
}

const positionOf = (box: Element, moved: boolean): ScrollPosition => ({
  box:
    box === pageScroller()
      ? undefined
      : { id: idOf(box), head: headOf(box), locator: bestEffort(() => locatorOf(box, { ignoresText: true })) },
  // `scrollLeft` is negative in a right-to-left scroller.
  x: Math.round(Math.abs(box.scrollLeft)),
  y: Math.round(box.scrollTop),
  maxX: rangeOf(box, true),
  maxY: rangeOf(box, false),
  moved,
});
