// Scrolls a screenshot's subject through the viewport, and back again, without the page getting any event for it.
import { eventTap, tapEvents } from './event-tap.ts';
import { boxOf, boxesOutOfFrame } from './elements.ts';
import { intersection, viewportBox, type Box, type Point } from './geometry.ts';
import { ELEMENT_GONE, elementOf, idOf } from './ids.ts';
import { clientBoxOf, isInViewport, pageOffset, rootScroller, scaleOf } from './page-metrics.ts';
import { Pins, restyle } from './pins.ts';
import { nextFrame } from './scheduling.ts';
import { descendantsOf, parentOf } from './tree.ts';

/** The page gets its events again after this, in case the host has gone. */
const SWEEP_TIMEOUT_MS = 60_000;

/** The whole page, an element's box, or all that a panel scrolls through from top to bottom. */
export type Subject = { kind: 'page' } | { kind: 'element' | 'panel'; id: number };

/** In the viewport: where the subject is, and the area through which it can be seen. */
export interface View {
  subject: Box;
  opening: Box | undefined;
}

/** The ancestors that clip an element, innermost first, and the root scroller unless the element is fixed. */
function clippersOf(start: Element): Element[] {
  const clippers = [];
  const bodyClips = getComputedStyle(document.documentElement).overflow !== 'visible';
  for (let element: Element | null = start; element;) {
    const { position, overflow, display } = getComputedStyle(element);
    const isViewport = element === document.documentElement || (element === document.body && !bodyClips);
    const isBox = element instanceof HTMLElement && display !== 'inline' && display !== 'contents';
    if (element !== start && overflow !== 'visible' && isBox && !isViewport) clippers.push(element);
    const isOutOfFlow: boolean = position === 'fixed' || position === 'absolute';
    element = isOutOfFlow && element instanceof HTMLElement ? element.offsetParent : parentOf(element);
    if (!element && position === 'fixed') return clippers;
  }
  return [...clippers, rootScroller()];
}

/** How far to scroll one axis so that a part starts in the opening, and as much of it as can be is in view. */
function distanceTo(start: number, length: number, openingStart: number, openingLength: number): number {
  const offset = start - openingStart;
  return offset < 0
    ? Math.floor(offset)
    : Math.min(Math.floor(offset), Math.max(0, Math.ceil(offset + length - openingLength)));
}

class Sweep {
  readonly scrolled = new Set<Element>();
  readonly #element: Element;
  readonly #clippers: { element: Element; left: number; top: number }[];
  readonly #start: Point;
  readonly #startedAt = performance.now();
  #changes: { pins: Pins; restyled: Animation[] } | undefined;

  constructor(
    private readonly subject: Subject,
    private readonly isPhone: boolean,
  ) {
    this.#element = subject.kind === 'page' ? document.documentElement : elementOf(subject.id);
    const clippers = [...(subject.kind === 'panel' ? [this.#element] : []), ...clippersOf(this.#element)];
    this.#clippers = clippers.map((element) => ({ element, left: element.scrollLeft, top: element.scrollTop }));
    this.#start = this.#subjectBox();
  }

  get view(): View {
    const openings = this.#clippers.map(({ element }) => this.#openingOf(element));
    const opening = openings.reduce<Box | undefined>((all, one) => all && intersection(all, one), viewportBox());
    return { subject: this.#subjectBox(), opening };
  }

  /** `part` is relative to the subject. Returns what can then be seen of it, in the viewport. */
  show(part: Box): Box | undefined {
    const placed = (relative: Box) => {
      const { x, y } = this.#subjectBox();
      return { ...relative, x: relative.x + x, y: relative.y + y };
    };
    let rest = part;
    for (const { element } of this.#clippers) {
      const opening = this.#openingOf(element);
      const distance = () => {
        const { x, y, width, height } = placed(rest);
        const scale = element === rootScroller() ? 1 : scaleOf(element);
        const left = distanceTo(x, width, opening.x, opening.width) / scale;
        return { left, top: distanceTo(y, height, opening.y, opening.height) / scale };
      };
      if (Object.values(distance()).some(Boolean)) {
        this.#prepare();
        this.scrolled.add(element);
        element.scrollBy({ ...distance(), behavior: 'instant' });
      }
      const seen = intersection(placed(rest), opening);
      if (!seen) return undefined;
      const { x, y } = this.#subjectBox();
      rest = { ...seen, x: seen.x - x, y: seen.y - y };
    }
    const { x, y } = this.#subjectBox();
    this.#changes?.pins.follow({ x: x - this.#start.x, y: y - this.#start.y });
    return placed(rest);
  }

  async end(): Promise<void> {
    if (!this.#changes) return;
    this.#changes.pins.release();
    for (const { element, left, top } of this.#clippers) element.scrollTo({ left, top, behavior: 'instant' });
    for (const animation of this.#changes.restyled) animation.cancel();
    // Scroll events come with the next frame, and the pointer's with the one after.
    for (let frames = 0; frames < 3; frames += 1) await nextFrame();
  }

  #prepare(): void {
    if (this.#changes) return;
    eventTap.hidesScrollingUntil = this.#startedAt + SWEEP_TIMEOUT_MS;
    tapEvents();
    const restyled = this.#clippers.map(({ element }) => {
      // A scroll event does not leave its shadow root.
      if (element.getRootNode() !== document) tapEvents(element.getRootNode());
      // A phone shows its scrollbars over the content, and only while it scrolls.
      const scrollbar = this.isPhone && { scrollbarColor: 'transparent transparent' };
      return restyle(element, { scrollSnapType: 'none', ...scrollbar });
    });
    this.#changes = { pins: new Pins(this.#element), restyled };
  }

  #openingOf(element: Element): Box {
    if (element !== rootScroller()) return clientBoxOf(element);
    return this.isPhone ? viewportBox() : { x: 0, y: 0, width: element.clientWidth, height: element.clientHeight };
  }

  #subjectBox(): Box {
    const { subject } = this;
    const element = this.#element;
    if (subject.kind === 'page') {
      const [{ x, y }, { scrollWidth, scrollHeight }] = [pageOffset(), rootScroller()];
      const opening = this.#openingOf(rootScroller());
      return {
        x: -x,
        y: -y,
        width: Math.max(scrollWidth, opening.width),
        height: Math.max(scrollHeight, opening.height),
      };
    }
    if (subject.kind === 'element') {
      const box = boxOf(subject.id);
      if (!box) throw new Error(ELEMENT_GONE);
      return box;
    }
    const { scrollTop, scrollHeight, clientHeight } = element;
    const { display, flexDirection } = getComputedStyle(element);
    // A chat's list starts at its bottom, and scrolls to negative positions.
    const isReversed = display.endsWith('flex') && flexDirection === 'column-reverse';
    const above = scrollTop + (isReversed ? scrollHeight - clientHeight : 0);
    const [box, scale] = [clientBoxOf(element), scaleOf(element)];
    return { ...box, y: box.y - above * scale, height: scrollHeight * scale };
  }
}

let sweep: Sweep | undefined;

function current(): Sweep {
  if (!sweep) throw new Error(ELEMENT_GONE);
  return sweep;
}

export function beginSweep(subject: Subject, isPhone: boolean): void {
  sweep = new Sweep(subject, isPhone);
}

export const sweepView = (): View => current().view;

/** Returns what can be seen of the part, and whether the sweep has scrolled at all. */
export function showPart(part: Box): { shown: Box | undefined; hasScrolled: boolean } {
  const shown = current().show(part);
  return { shown, hasScrolled: current().scrolled.size > 0 };
}

/** As `showPart`, for a box in the viewport of the frame that is the subject. */
export function showInFrame(frameId: number, inner: Box): ReturnType<typeof showPart> {
  const [box = inner] = boxesOutOfFrame(frameId, [inner]);
  const { x, y } = current().view.subject;
  return showPart({ ...box, x: box.x - x, y: box.y - y });
}

export function sweptScrollers(): { panels: number[]; hasRoot: boolean } {
  const { scrolled } = current();
  const root = rootScroller();
  return { panels: [...scrolled].filter((each) => each !== root).map(idOf), hasRoot: scrolled.has(root) };
}

/** Intersection observers run after a frame, and what they start shows in the next. */
export async function afterScrolling(): Promise<void> {
  await nextFrame();
  await nextFrame();
}

/** Waits for the images in the viewport. Returns how many have still not loaded. */
export async function imagesInView(timeoutMs: number): Promise<number> {
  const loading = descendantsOf(document).filter(
    (each): each is HTMLImageElement => each instanceof HTMLImageElement && !each.complete && isInViewport(each),
  );
  const giveUpAt = performance.now() + timeoutMs;
  while (loading.some(({ complete }) => !complete) && performance.now() < giveUpAt) await nextFrame();
  return loading.filter(({ complete }) => !complete).length;
}

export async function endSweep(): Promise<void> {
  const ended = sweep;
  sweep = undefined;
  await ended?.end();
  if (ended) eventTap.hidesScrollingUntil = 0;
}
