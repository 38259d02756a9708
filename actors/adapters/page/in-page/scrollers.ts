// Moves what a list is seen through, so that the list draws other rows.
import { rootScroller } from './page-metrics.ts';
import { nextFrame, nextTask } from './scheduling.ts';
import { lineageOf, matches } from './tree.ts';

/** How far one wheel event first asks to scroll. What it really moves sets the size of the next. */
const FIRST_NOTCH = 120;
const MAX_WHEEL_EVENTS = 8;
const MAX_WHEEL_FRAMES = 20;

export interface Scroller {
  /** The edges of what is in sight, in the viewport. */
  readonly view: { top: number; bottom: number };
  readonly position: number;
  /** Changes when rows are added. */
  readonly length: number;
  /** Resolves once the page has had the scroll's events. */
  scrollBy(distance: number): Promise<void>;
}

export async function afterScroll(): Promise<void> {
  await nextFrame();
  await nextTask();
}

/** `overflow: hidden` counts, since a list with its own scroll bar still follows `scrollTop`. */
export function scrollsAlong(box: Element, axis: 'x' | 'y'): boolean {
  const hidden = axis === 'y' ? box.scrollHeight - box.clientHeight : box.scrollWidth - box.clientWidth;
  if (hidden <= 1 || matches(box, 'html')) return false;
  return /auto|scroll|hidden/.test(getComputedStyle(box)[axis === 'y' ? 'overflowY' : 'overflowX']);
}

/** The nearest box, from `start` outwards, that has much to scroll. A row that overflows by a few pixels does not count. */
export const scrollingBoxOf = (start: Element): Element =>
  lineageOf(start).find(
    (box) =>
      scrollsAlong(box, 'y') &&
      box.scrollHeight > 1.1 * box.clientHeight &&
      (box !== document.body || getComputedStyle(document.documentElement).overflow !== 'visible'),
  ) ?? rootScroller();

export const nativeScroller = (box: Element): Scroller => ({
  get view() {
    return box === rootScroller() ? { top: 0, bottom: innerHeight } : box.getBoundingClientRect();
  },
  get position() {
    return box.scrollTop;
  },
  get length() {
    return box.scrollHeight;
  },
  async scrollBy(distance) {
    box.scrollBy({ top: distance, behavior: 'instant' });
    await afterScroll();
  },
});

/** A code editor moves its `lines` itself, when it gets a wheel event. */
export function wheelScroller(frame: Element, lines: Element): Scroller {
  const position = () => frame.getBoundingClientRect().top - lines.getBoundingClientRect().top;
  let pixelsPerUnit: number | undefined;

  async function wheel(deltaY: number): Promise<number> {
    const before = position();
    const init = { deltaY, wheelDeltaY: -deltaY, bubbles: true, cancelable: true, composed: true };
    lines.dispatchEvent(new WheelEvent('wheel', init));
    // The editor may animate the move.
    for (let [frames, last] = [0, NaN]; frames < MAX_WHEEL_FRAMES && last !== position(); frames += 1) {
      last = position();
      await afterScroll();
    }
    return position() - before;
  }

  return {
    get view() {
      return frame.getBoundingClientRect();
    },
    get position() {
      return position();
    },
    length: 0,
    async scrollBy(distance) {
      const goal = position() + distance;
      for (let events = 0; events < MAX_WHEEL_EVENTS && Math.abs(goal - position()) >= 1; events += 1) {
        const rest = goal - position();
        const delta = pixelsPerUnit ? Math.round(rest / pixelsPerUnit) : Math.sign(rest) * FIRST_NOTCH;
        const moved = await wheel(delta);
        if (moved === 0) return;
        // A move that met the end is shorter than it would have been.
        pixelsPerUnit = Math.max(pixelsPerUnit ?? 0, Math.abs(moved / delta));
      }
    },
  };
}
