// Scrolls a list of options that draws only the rows in view.
import { nextFrame, nextTask } from './scheduling.ts';
import { isWithin, lineageOf, matches } from './tree.ts';

/** A list that draws after a debounce gets this many frames. */
const MAX_DRAW_FRAMES = 15;

export interface ListPosition {
  top: number;
  max: number;
  /** The position that shows the rows after those drawn now. */
  next: number;
}

/** `overflow: hidden` counts, since a list with its own scroll bar still follows `scrollTop`. */
export function scrollerOfRows(rows: Element[], field: Element): Element | undefined {
  const [row] = rows;
  const boxes = row ? lineageOf(row).slice(1) : [];
  return boxes
    .filter((box) => !matches(box, 'html, body') && (box === field || !isWithin(field, box)))
    .find(
      (box) => box.scrollHeight > box.clientHeight + 1 && /auto|scroll|hidden/.test(getComputedStyle(box).overflowY),
    );
}

/** How far below the scroller's top edge the rows reach without a gap. A list may also keep its active row, far away. */
function reachOf(scroller: Element, rows: Element[]): number {
  const { top: edge, height } = scroller.getBoundingClientRect();
  const boxes = rows.map((row) => row.getBoundingClientRect()).sort((one, other) => one.top - other.top);
  let reach = edge;
  for (const box of boxes) if (box.top <= reach + height / 2) reach = Math.max(reach, box.bottom);
  // The pop-up may be scaled by its opening animation.
  return ((reach - edge) * scroller.clientHeight) / (height || 1);
}

export function positionOf(scroller: Element, rows: Element[]): ListPosition {
  const { scrollTop: top, scrollHeight, clientHeight } = scroller;
  return { top, max: scrollHeight - clientHeight, next: top + Math.max(reachOf(scroller, rows) - 1, clientHeight / 2) };
}

/** Resolves once the list has drawn the rows at `top`. */
export async function scrollRows(scroller: Element, top: number, rowsNow: () => Element[]): Promise<void> {
  scroller.scrollTo({ top, behavior: 'instant' });
  for (let frames = 0; frames < MAX_DRAW_FRAMES; frames += 1) {
    await nextFrame();
    await nextTask();
    if (reachOf(scroller, rowsNow()) >= scroller.clientHeight * 0.75) return;
  }
}
