// Recognises a virtualised list that declares nothing, by the blank space that stands in for the rows it has not drawn.
import { childrenOf, matches } from './tree.ts';

/** A list with more children than this is not virtualised, and is not worth measuring. */
const MAX_DRAWN_ROWS = 300;
const MIN_DRAWN_ROWS = 3;
const MAX_WRAPPERS = 8;

/** Less blank space than both of these is padding. */
const MIN_BLANK_ROWS = 4;
const MIN_BLANK_SHARE = 0.25;

const MEDIA = 'img, svg, canvas, video, iframe, input';

interface Span {
  top: number;
  bottom: number;
}

export interface Measured {
  parent: Element;
  /** In the order on screen. */
  rows: Element[];
  /** An estimate, from the height of the rows that are drawn. */
  total: number;
  /** The usual height of a row. */
  height: number;
}

interface Placed extends Span {
  element: Element;
}

/**
 * `content` is the extent of all that `box` can scroll through, and `view` the part that is in sight. An editor may
 * scroll one view past its last line, so `minBlankPx` raises the bar for it.
 */
export function measureRows(box: Element, content: Span, view: Span, minBlankPx = 0): Measured | undefined {
  let parent = box;
  let { top, bottom } = content;
  for (let depth = 0; depth < MAX_WRAPPERS; depth += 1) {
    if (parent.childElementCount > MAX_DRAWN_ROWS || hasOwnText(parent)) return undefined;
    const children = childrenOf(parent)
      .filter((child) => child instanceof HTMLElement)
      .map(placed);
    const filled = children.filter(({ element }) => hasContent(element));
    const wrapper = wrapperAmong(filled);
    if (!wrapper) return estimate(parent, children, { top, bottom }, view, minBlankPx);
    // What lies above or below the wrapper, such as a header, is neither a row nor blank.
    for (const other of filled) {
      if (other !== wrapper && other.bottom <= wrapper.top + 1) top = Math.max(top, other.bottom);
      if (other !== wrapper && other.top >= wrapper.bottom - 1) bottom = Math.min(bottom, other.top);
    }
    parent = wrapper.element;
  }
  return undefined;
}

function placed(element: Element): Placed {
  const { top, bottom } = element.getBoundingClientRect();
  return { element, top, bottom };
}

const heightOf = ({ top, bottom }: Span) => bottom - top;

const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);

const median = (numbers: number[]) => numbers.toSorted((one, other) => one - other)[numbers.length >> 1] ?? 0;

const hasOwnText = ({ firstChild }: Element) => firstChild instanceof Text && firstChild.data.trim() !== '';

function hasContent(element: Element): boolean {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let text = texts.nextNode(); text; text = texts.nextNode()) if (text.nodeValue?.trim()) return true;
  return element.shadowRoot !== null || matches(element, MEDIA) || element.querySelector(MEDIA) !== null;
}

/** The child that holds the rows, if the children are not the rows themselves. Beside a gutter, it is the wider one. */
function wrapperAmong(children: Placed[]): Placed | undefined {
  const tallest = Math.max(...children.map(heightOf));
  const tall = children.filter((child) => heightOf(child) >= tallest / 2);
  if (tall.length >= MIN_DRAWN_ROWS || tallest < sum(children.map(heightOf)) / 3) return undefined;
  return tall.sort((one, other) => other.element.clientWidth - one.element.clientWidth)[0];
}

/** An empty child is a blank row if it has a row's height, and otherwise a spacer. */
const isRow = (child: Placed, height: number) =>
  heightOf(child) > 0 && (hasContent(child.element) || Math.abs(heightOf(child) - height) < 2);

/** The rows that a list which was measured earlier has now. */
export const rowsIn = (parent: Element, { height }: Measured): Element[] =>
  childrenOf(parent).filter((child): child is Element => child instanceof HTMLElement && isRow(placed(child), height));

function estimate(parent: Element, children: Placed[], content: Span, view: Span, minBlankPx: number) {
  const height = median(children.filter(({ element }) => hasContent(element)).map(heightOf));
  const rows = children.filter((child) => isRow(child, height)).sort((one, other) => one.top - other.top);
  // A gallery has several items in each band.
  const bands = rows.filter((row, index) => row.top - (rows[index - 1]?.top ?? -Infinity) > 1);
  const [first, last] = [bands[0], bands.at(-1)];
  if (!first || !last || bands.length < MIN_DRAWN_ROWS) return undefined;
  const pitch = median(bands.slice(1).map((band, index) => band.top - (bands[index]?.top ?? 0)));
  if (pitch > 1.5 * height + 16) return undefined;

  const drawnPx = sum(bands.map((band) => heightOf(band) + Math.max(pitch - height, 0)));
  const blankPx = heightOf(content) - drawnPx;
  if (blankPx <= Math.max(minBlankPx, MIN_BLANK_ROWS * pitch, MIN_BLANK_SHARE * heightOf(content))) return undefined;
  // A virtualised list draws all that is in sight. Rows followed by an empty stretch are just a short list.
  const fillsView = last.bottom >= Math.min(view.bottom, content.bottom) - pitch && drawnPx >= heightOf(view) / 2;
  if (!fillsView && (blankPx < 5 * heightOf(view) || drawnPx < heightOf(view) / 2)) return undefined;
  const total = Math.round((rows.length * heightOf(content)) / drawnPx);
  return { parent, rows: rows.map(({ element }) => element), total, height } satisfies Measured;
}
