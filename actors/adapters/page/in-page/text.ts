import { FRAME_MARK } from '../text/frame-mark.ts';
import { squash } from '../../../../protocol/quote.ts';
import { idOf } from './ids.ts';
import type { Look } from './look.ts';
import type { Reader } from './reader.ts';
import { secretFields } from './secret-fields.ts';
import { MASK } from './secret-report.ts';
import { isFrame } from './tree.ts';
import { isFadedOut, renderedChildrenOf, renderedLook } from './visibility.ts';

export const frameMarkOf = (frame: Element): string => `${FRAME_MARK}${idOf(frame)}${FRAME_MARK}`;

export const withoutMarks = (text: string): string => text.replaceAll(FRAME_MARK, '');

const PARAGRAPHS = /^(p|h[1-6])$/;

/** Joins pieces of text as the page lays them out. Between two pieces, the largest requested gap wins. */
class Lines {
  static readonly GAPS = ['', ' ', '\t', '\n', '\n\n'];
  readonly pieces: string[] = [];
  #gap = '';

  gap(gap: string): void {
    if (Lines.GAPS.indexOf(gap) > Lines.GAPS.indexOf(this.#gap)) this.#gap = gap;
  }

  add(piece: string): void {
    if (this.pieces.length) this.pieces.push(this.#gap);
    this.pieces.push(piece);
    this.#gap = '';
  }

  addBlock(text: string): void {
    this.gap('\n');
    this.add(text);
    this.gap('\n');
  }

  addFlowing(text: string): void {
    const words = squash(text);
    if (/^\s/.test(text)) this.gap(' ');
    if (words) this.add(words);
    if (/\s$/.test(text)) this.gap(' ');
  }
}

/**
 * Like `innerText`, but through shadow roots and slots. With a `reader` it is the page's text for an agent: frames are
 * marked, and transparent parts are left out.
 */
export function textOf(root: Element, reader?: Reader): string {
  const lines = new Lines();
  const visit = (element: Element): void => {
    const rows = reader?.rowsInPlaceOf(element);
    if (rows) return lines.addBlock(rows.filter((row) => typeof row === 'string').join('\n'));
    const look = renderedLook(element);
    if (!look || (reader && (reader.isReplaced(element) || isFadedOut(element, look.style)))) return;
    const gap = gapAround(element, look);
    const { isShown, style } = look;
    lines.gap(gap);
    if (isShown && reader && isFrame(element)) lines.add(frameMarkOf(element));
    const editorText = isShown ? reader?.editorTextOf(element, look) : undefined;
    if (editorText) lines.add(withoutMarks(editorText));
    else if (isShown) lines.addFlowing(withoutMarks(shownValueOf(element)));
    for (const child of reader?.childrenOf(element, look) ?? renderedChildrenOf(element, look)) {
      if (child instanceof Element) visit(child);
      else if (!(child instanceof Text) || !isShown) continue;
      else if (style.whiteSpaceCollapse === 'collapse') lines.addFlowing(withoutMarks(child.data));
      else lines.add(withoutMarks(child.data));
    }
    lines.gap(gap);
  };
  visit(root);
  return lines.pieces.join('');
}

function gapAround(element: Element, { tag, display, isInline }: Look): string {
  if (tag === 'br' || isFrame(element, tag)) return '\n';
  if (isInline) return '';
  if (display === 'table-cell') return '\t';
  if (display.startsWith('inline')) return ' ';
  return PARAGRAPHS.test(tag) ? '\n\n' : '\n';
}

/** The text that a control renders itself. The values of text inputs appear only in snapshots. */
export function shownValueOf(element: Element): string {
  const showsValue = element instanceof HTMLTextAreaElement || element instanceof HTMLSelectElement;
  if (showsValue && element.value && secretFields.isMasked(element)) return MASK;
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(', ');
  return element instanceof HTMLInputElement && ['button', 'submit', 'reset'].includes(element.type)
    ? element.value
    : '';
}
