// Find in page, for one document. Nothing is changed or selected: the panel draws the highlights over its picture.
import { boxAround, cornersOf, type Box } from '../../in-page/geometry.ts';
import { adoptClosedRoots, elementOf, named } from '../../in-page/on-demand.ts';
import { secretFields } from '../../in-page/secret-fields.ts';
import { isFrame, parentOf } from '../../in-page/tree.ts';
import { renderedChildrenOf, renderedLook } from '../../in-page/visibility.ts';
import { scrollToBox, visiblePartOf } from './find-geometry.ts';
import { BREAK, spansOf } from './find-text.ts';

export { connect } from '../../in-page/on-demand.ts';

const MAX_HIGHLIGHTS = 300;
const SHOWS_VALUE = /^(button|email|number|reset|search|submit|tel|text|url)$/;

type Field = HTMLInputElement | HTMLTextAreaElement;

/** A text node or a field, and where its text begins in the whole. */
interface Piece {
  node: Text | Field;
  text: string;
  start: number;
}

interface Match {
  start: number;
  end: number;
  pieces: Piece[];
}

interface MatchBox {
  element: Element;
  box: DOMRect;
  isField: boolean;
}

export interface Searched {
  count: number;
  /** How many matches lie above the viewport. */
  above: number;
  /** Each visible frame, and how many of this document's matches come before it. */
  frames: { id: number; after: number; isAbove: boolean }[];
}

let found: Match[] = [];
const range = new Range();

const textOf = (node: Piece['node']) => (node instanceof Text ? node.data : node.value);

/** The text that the document shows, without that of its secret fields. */
function read(): { whole: string; pieces: Piece[]; frames: { element: Element; start: number }[] } {
  const [pieces, frames]: [Piece[], { element: Element; start: number }[]] = [[], []];
  let whole = '';
  const add = (node: Piece['node']) => {
    const text = textOf(node);
    if (text) pieces.push({ node, text, start: whole.length });
    whole += text;
  };
  const stack: (Node | typeof BREAK)[] = [document.documentElement];
  for (let node; (node = stack.pop());) {
    if (node === BREAK) whole += BREAK;
    else if (node instanceof Text) add(node);
    const look = node instanceof Element && renderedLook(node);
    if (!(node instanceof Element) || !look) continue;
    const isLegible = look.isShown && look.style.getPropertyValue('-webkit-text-security') === 'none';
    const field = node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement ? node : undefined;
    if (look.tag === 'br') whole += '\n';
    if (field ?? !/^(inline|contents)/.test(look.display)) {
      whole += BREAK;
      stack.push(BREAK);
    }
    const showsValue = field && (look.tag === 'textarea' || SHOWS_VALUE.test(field.type));
    if (showsValue && isLegible && !secretFields.isSecret(field)) add(field);
    if (isFrame(node) && look.isShown && node.clientHeight > 0) frames.push({ element: node, start: whole.length });
    for (const child of renderedChildrenOf(node, look).reverse())
      if (isLegible || child instanceof Element) stack.push(child);
  }
  return { whole, pieces, frames };
}

export function search(query: string, limit: number): Searched {
  adoptClosedRoots();
  const { whole, pieces, frames } = read();
  let first = 0;
  found = spansOf(query, whole, limit).map(([start, end]) => {
    while ((pieces[first + 1]?.start ?? Infinity) <= start) first += 1;
    let after = first + 1;
    while ((pieces[after]?.start ?? Infinity) < end) after += 1;
    return { start, end, pieces: pieces.slice(first, after) };
  });
  const inView = found.findIndex((match) => boxesOf(match).some(({ box }) => box.bottom > 0));
  return {
    count: found.length,
    above: inView < 0 ? found.length : inView,
    frames: frames.flatMap(({ element, start }) => {
      const id = named(element)?.id;
      const after = found.filter((match) => match.start < start).length;
      return id === undefined ? [] : { id, after, isAbove: element.getBoundingClientRect().bottom <= 0 };
    }),
  };
}

/** A field's text has no boxes that a script can read, so the field's own stands for it. Changed text has none. */
function boxesOf({ start, end, pieces }: Match): MatchBox[] {
  return pieces.flatMap(({ node, text, start: offset }): MatchBox[] => {
    const element = parentOf(node);
    if (!element || textOf(node) !== text) return [];
    if (!(node instanceof Text)) return [{ element, box: node.getBoundingClientRect(), isField: true }];
    range.setStart(node, Math.max(0, start - offset));
    range.setEnd(node, Math.min(text.length, end - offset));
    return [...range.getClientRects()].map((box) => ({ element, box, isField: false }));
  });
}

/** The matches that are on screen now, in this document's viewport. */
export function highlights(current: number): (Box & { isCurrent: boolean; isField: boolean })[] {
  const shown = [];
  for (const [index, match] of found.entries()) {
    if (shown.length >= MAX_HIGHLIGHTS && index !== current) continue;
    for (const { element, box, isField } of boxesOf(match)) {
      const part = visiblePartOf(element, box);
      if (part) shown.push({ ...part, isCurrent: index === current, isField });
    }
  }
  return shown;
}

/** Scrolls to a match, and returns where it then is. */
export function reveal(index: number): Box | null {
  const boxes = found[index] ? boxesOf(found[index]) : [];
  return boxes[0] ? scrollToBox(boxes[0].element, boxAround(boxes.flatMap(({ box }) => cornersOf(box)))) : null;
}

/** Scrolls to a box that lies in one of this document's frames. */
export const revealInFrame = (frameId: number, box: Box): Box => scrollToBox(elementOf(frameId), box);

export function forget(): void {
  found = [];
  range.setEnd(document, 0);
}
