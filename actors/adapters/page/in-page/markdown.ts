import type TurndownService from 'turndown';
import { squash } from '../../../../protocol/quote.ts';
import type { Look } from './look.ts';
import type { Reader } from './reader.ts';
import type { RowContent } from './row-stores.ts';
import { frameMarkOf, shownValueOf, withoutMarks } from './text.ts';
import { attributeOf, isFrame, tagOf } from './tree.ts';
import { isFadedOut, renderedLook } from './visibility.ts';

const KEPT_TAGS = /^(h[1-6]|p|a|ul|ol|li|pre|code|blockquote|hr|br|em|i|strong|b|img|table|tr|td|th|caption)$/;

const TAG_BY_ROLE = new Map([
  ['table', 'table'],
  ['grid', 'table'],
  ['row', 'tr'],
  ['cell', 'td'],
  ['gridcell', 'td'],
  ['columnheader', 'th'],
  ['rowheader', 'th'],
]);

/** Turndown's time grows with the square of an element's children, so long runs of them are grouped. */
const MAX_SIBLINGS = 64;

let Turndown: typeof TurndownService | undefined;

export function useTurndown(library: typeof TurndownService): void {
  Turndown = library;
}

export function markdownOf(root: Element, reader: Reader): string {
  if (!Turndown) throw new Error('Turndown has not been loaded');
  const service = new Turndown({ headingStyle: 'atx', codeBlockStyle: 'fenced', bulletListMarker: '-' });
  service.addRule('table', { filter: 'table', replacement: (_, table) => tableOf(table, service) });
  const inert = inertDocument();
  inert.body.append(copyOf(root, inert, reader) ?? '');
  return service.turndown(inert.body);
}

/** A document without a window loads no images and runs no custom elements. */
const inertDocument = () => document.implementation.createHTMLDocument();

let scratch: Document | undefined;

/** A row or a cell, to be put into the page's Markdown after it has left the DOM. Its frames will have gone by then. */
export function plainCopyOf(element: Element, reader: Reader): Node {
  scratch ??= inertDocument();
  reader.leaveOut(element.querySelectorAll('iframe, frame, object, embed'));
  return copyOf(element, scratch, reader) ?? scratch.createTextNode('');
}

export function tableRowOf(cells: RowContent[]): Node {
  const inert = (scratch ??= inertDocument());
  const row = inert.createElement('tr');
  for (const cell of cells) {
    const holder = cell instanceof HTMLTableCellElement ? row : row.appendChild(inert.createElement('td'));
    holder.append(cell);
  }
  return row;
}

/** Copies the rendered tree as plain HTML: shadow roots flattened, hidden parts left out and links made absolute. */
function copyOf(element: Element, inert: Document, reader: Reader): Node | undefined {
  const look = renderedLook(element);
  if (!look || reader.isReplaced(element) || isFadedOut(element, look.style)) return undefined;
  const { isShown } = look;
  const editorText = isShown ? reader.editorTextOf(element, look) : undefined;
  const copy = inert.createElement(editorText ? 'pre' : plainTagOf(element, look));
  if (isShown) copy.append(isFrame(element) ? frameMarkOf(element) : withoutMarks(editorText || shownValueOf(element)));
  if (element instanceof HTMLAnchorElement && element.href) copy.setAttribute('href', element.href);
  if (element instanceof HTMLImageElement) {
    if (!element.alt || !isShown) return undefined;
    copy.setAttribute('alt', element.alt);
    copy.setAttribute('src', element.src.startsWith('data:') ? 'data:' : element.src);
  }
  for (const name of ['colspan', 'rowspan', 'start', ...(copy.localName === 'code' ? ['class'] : [])]) {
    const value = attributeOf(element, name);
    if (value) copy.setAttribute(name, value);
  }
  let children = reader.childrenOf(element, look).flatMap((child) => {
    if (child instanceof Element)
      return reader.rowsInPlaceOf(child)?.filter((row) => row instanceof Node) ?? copyOf(child, inert, reader) ?? [];
    return child instanceof Text && isShown ? inert.createTextNode(withoutMarks(child.data)) : [];
  });
  while (children.length > MAX_SIBLINGS && copy.localName === 'div') children = grouped(children, inert);
  copy.normalize();
  for (const child of children) copy.append(child);
  if (copy.localName === 'pre' && copy.firstChild?.nodeName !== 'CODE') wrapInCode(copy, inert);
  if (look.display.startsWith('inline-') && copy.localName === 'span') copy.append(' ');
  return copy;
}

function plainTagOf(element: Element, look: Look): string {
  const role = attributeOf(element, 'role') ?? '';
  if (role === 'heading') return `h${/^[1-6]$/.exec(attributeOf(element, 'aria-level') ?? '')?.[0] ?? 2}`;
  const tag = TAG_BY_ROLE.get(role) ?? tagOf(element);
  if (KEPT_TAGS.test(tag)) return tag;
  return (look.isInline || look.display.startsWith('inline')) && !isFrame(element) ? 'span' : 'div';
}

function grouped(nodes: Node[], inert: Document): Node[] {
  return Array.from({ length: Math.ceil(nodes.length / MAX_SIBLINGS) }, (_, index) => {
    const group = inert.createElement('div');
    group.append(...nodes.slice(index * MAX_SIBLINGS, (index + 1) * MAX_SIBLINGS));
    return group;
  });
}

function wrapInCode(pre: HTMLElement, inert: Document): void {
  const code = inert.createElement('code');
  code.textContent = pre.textContent;
  pre.replaceChildren(code);
}

function tableOf(table: HTMLElement, service: TurndownService): string {
  const inline = (cell: HTMLElement) =>
    squash(cell.firstElementChild ? service.turndown(cell) : cell.textContent).replaceAll('|', '\\|');
  const rows = [...table.querySelectorAll('tr')].filter((row) => row.closest('table') === table);
  const grid: (string | undefined)[][] = rows.map(() => []);
  rows.forEach((row, top) => {
    for (const cell of row.querySelectorAll<HTMLTableCellElement>('td, th')) {
      if (cell.closest('tr') !== row) continue;
      let left = 0;
      while (grid[top]?.[left] !== undefined) left += 1;
      const content = inline(cell);
      // A cell that spans rows is repeated, so that each row can be read alone.
      for (const line of grid.slice(top, top + Math.max(cell.rowSpan, 1)))
        for (let across = 0; across < cell.colSpan; across += 1) line[left + across] = across ? '' : content;
    }
  });
  const width = grid.reduce((most, line) => Math.max(most, line.length), 0);
  const lineOf = (cells: (string | undefined)[]) =>
    `| ${Array.from({ length: width }, (_, index) => cells[index] ?? '').join(' | ')} |`;
  const [head, ...body] = grid.map(lineOf);
  const caption = table.querySelector<HTMLElement>(':scope > caption');
  const lines = head ? [head, lineOf(Array<string>(width).fill('---')), ...body] : [];
  return `\n\n${caption ? `${inline(caption)}\n\n` : ''}${lines.join('\n')}\n\n`;
}
