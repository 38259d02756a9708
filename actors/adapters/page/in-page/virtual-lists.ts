// Finds the grids, lists and editors that have only some of their rows in the DOM.
import type { DrawnEditor } from './editors.ts';
import type { Look } from './look.ts';
import { measureRows, rowsIn, type Measured } from './spacers.ts';
import { attributeOf, lineageOf, matches, parentOf } from './tree.ts';

const SETS = 'ul, ol, [role=list], [role=listbox], [role=tree], [role=treegrid], [role=feed], [role=menu], [role=grid]';
const ROWS = 'tr:not([role]), [role=row]';
const CLUES = '[aria-rowcount], [aria-setsize], [style*="height"], [style*="padding"]';

/** A script sets a spacer's size in its inline style. */
const SPACER_STYLE =
  /(?:^|[ ;])(?:(?:min-)?height|padding(?:-top|-bottom)?):[^;]*?(?<![\d.])(?:[3-9]\d\d|\d{4,})[.\d]*px/;
const MIN_PAGE_SPACER_PX = 2_000;
const MAX_SPACERS = 20;
const MAX_SPACER_DEPTH = 4;

/** How much of a list is in the DOM. */
export interface Extent {
  drawn: number;
  /** Undefined if the page says that it does not know. */
  total: number | undefined;
  isEstimate: boolean;
  unit: 'rows' | 'items' | 'lines';
}

export const describeExtent = ({ drawn, total, isEstimate, unit }: Extent): string =>
  total === undefined ? `${drawn} ${unit} of more` : `${drawn} of ${isEstimate ? 'about ' : ''}${total} ${unit}`;

export interface VirtualList {
  /** The grid, the list, its scroller, or an editor's input. */
  element: Element;
  extent: Extent;
  /** The rows that are drawn at the time of the call, in any order. */
  rows(): Element[];
  editor?: DrawnEditor;
}

/** One instance serves one read of the page. It measures only scrollers, and what a few native queries point to. */
export class VirtualLists {
  /** The lists that were met so far. */
  readonly found = new Map<Element, VirtualList>();
  readonly #declared = new Map<Element, Extent | undefined>();
  /** The nearest ancestors of each likely spacer. */
  readonly #aroundSpacers = new Set<Element>();
  readonly #tallSpacers = new Set<Element>();
  /** The rows of each parent, in the order on screen. */
  readonly #orders = new Map<Element, Element[]>();

  constructor(root: Element) {
    this.scan(root);
    if (matches(root, CLUES)) this.#noteClues([root]);
  }

  /** Queries do not enter shadow roots, so a tree walk passes each one that it meets. */
  scan(root: Element | ShadowRoot): void {
    const query = root instanceof Element ? Element.prototype : DocumentFragment.prototype;
    this.#noteClues(query.querySelectorAll.call(root, CLUES));
  }

  /** Call this for an element before its children are read. */
  extentOf(element: Element, look: Look): Extent | undefined {
    if (!look.clips && !this.#declared.size && !this.#tallSpacers.size) return undefined;
    const list = this.#declared.has(element) ? this.#declaredList(element) : this.#estimate(element, look);
    if (list) this.found.set(element, list);
    return list?.extent;
  }

  extentOfEditor(input: Element, editor: DrawnEditor): Extent | undefined {
    const { frame, lines } = editor;
    const view = frame.getBoundingClientRect();
    const measured = measureRows(lines, lines.getBoundingClientRect(), view, view.height);
    const extent = measured && { ...estimateOf(measured), unit: 'lines' as const };
    if (extent) this.found.set(input, { element: input, extent, rows: () => rowsIn(lines, measured), editor });
    return extent;
  }

  /** Lists reuse their row elements, so after a sort or a scroll the DOM's order is not the one on screen. */
  inOrder(parent: Element, children: Node[]): Node[] {
    const order = this.#orders.size ? this.#orders.get(parent) : undefined;
    if (!order) return children;
    const [rows, next] = [new Set<Node>(order), [...order]];
    if (children.filter((child) => rows.has(child)).length !== rows.size) return children;
    return children.map((child) => (rows.has(child) ? (next.shift() ?? child) : child));
  }

  #declaredList(element: Element): VirtualList | undefined {
    const extent = this.#declared.get(element);
    const rows = () =>
      extent?.unit === 'rows' ? rowsOfGrid(element) : [...element.querySelectorAll('[aria-setsize]')];
    return extent && { element, extent, rows };
  }

  #noteClues(elements: Iterable<Element>): void {
    const sets = new Map<Element, Element[]>();
    for (const element of elements) {
      if (attributeOf(element, 'aria-rowcount') !== null) this.#noteGrid(element);
      else if (attributeOf(element, 'aria-setsize') !== null) {
        const set = element.parentElement?.closest(SETS) ?? parentOf(element);
        if (set) addTo(sets, set, element);
      } else if (SPACER_STYLE.test(attributeOf(element, 'style') ?? '')) this.#noteSpacer(element);
    }
    for (const [set, items] of sets) if (!this.#declared.has(set)) this.#noteSet(set, items);
  }

  #noteGrid(grid: Element): void {
    const rows = rowsOfGrid(grid);
    // A grid with pinned columns has several elements for each row.
    const drawn = new Set(rows.map((row) => attributeOf(row, 'aria-rowindex') ?? row)).size;
    this.#declared.set(grid, declaredExtent(drawn, numberIn(grid, 'aria-rowcount'), 'rows'));
    this.#noteOrder(rows, 'aria-rowindex');
  }

  /** Each level of a tree is a set of its own. */
  #noteSet(set: Element, items: Element[]): void {
    const levels = new Map<string, Element[]>();
    for (const item of items) addTo(levels, `${numberIn(item, 'aria-level')} ${numberIn(item, 'aria-setsize')}`, item);
    const extents = [...levels.values()].map((level) =>
      declaredExtent(level.length, level[0] ? numberIn(level[0], 'aria-setsize') : 0, 'items'),
    );
    this.#declared.set(set, extents.find(Boolean));
    if (levels.size === 1 && new Set(items.map((item) => numberIn(item, 'aria-posinset'))).size === items.length)
      this.#noteOrder(items, 'aria-posinset');
  }

  #noteOrder(rows: Element[], attribute: string): void {
    const groups = new Map<Element, Element[]>();
    for (const row of rows) if (row.parentElement && numberIn(row, attribute)) addTo(groups, row.parentElement, row);
    for (const [parent, group] of groups) {
      group.sort((one, other) => numberIn(one, attribute) - numberIn(other, attribute));
      this.#orders.set(parent, group);
    }
  }

  #noteSpacer(spacer: Element): void {
    if (this.#aroundSpacers.size >= MAX_SPACERS * MAX_SPACER_DEPTH) return;
    for (const around of lineageOf(spacer).slice(1, MAX_SPACER_DEPTH + 1)) this.#aroundSpacers.add(around);
    // A list that scrolls with the page has no scroller to be measured from.
    if (spacer.getBoundingClientRect().height < MIN_PAGE_SPACER_PX) return;
    const list = spacer.textContent.trim() ? spacer : (spacer.closest('tr') ?? spacer).parentElement;
    if (list && !matches(list, 'body, html')) this.#tallSpacers.add(list);
  }

  #estimate(element: Element, look: Look): VirtualList | undefined {
    const measured = this.#measure(element, look);
    if (!measured) return undefined;
    const lineage = lineageOf(measured.parent);
    if (lineage.some((around) => this.#declared.has(around) || this.found.has(around))) return undefined;
    // An editor's lines are counted from its input, and its gutter not at all.
    if (element.contains(measured.parent.closest('[aria-hidden=true]'))) return undefined;
    this.#orders.set(measured.parent, measured.rows);
    return { element, extent: estimateOf(measured), rows: () => rowsIn(measured.parent, measured) };
  }

  #measure(element: Element, { clips, style, tag }: Look): Measured | undefined {
    if (tag === 'html' || tag === 'body' || !element.firstElementChild) return undefined;
    // Some lists hide their overflow, and draw their own scrollbar.
    const isScroller = clips && (this.#aroundSpacers.has(element) || /auto|scroll/.test(style.overflowY));
    if (isScroller && element.scrollHeight > 1.3 * element.clientHeight) {
      const view = element.getBoundingClientRect();
      const top = view.top - element.scrollTop;
      return measureRows(element, { top, bottom: top + element.scrollHeight }, view);
    }
    if (!this.#tallSpacers.has(element)) return undefined;
    const content = element.getBoundingClientRect();
    const view = { top: Math.max(content.top, 0), bottom: Math.min(content.bottom, innerHeight) };
    return measureRows(element, content, view);
  }
}

const rowsOfGrid = (grid: Element) =>
  [...grid.querySelectorAll(ROWS)].filter((row) => row.closest('[aria-rowcount]') === grid);

function estimateOf({ parent, rows, total }: Measured): Extent {
  const isEditor = parent instanceof HTMLElement && parent.isContentEditable;
  const unit = isEditor ? 'lines' : rows.some((row) => matches(row, ROWS)) ? 'rows' : 'items';
  return { drawn: rows.length, total, isEstimate: true, unit };
}

/** ARIA uses -1 for a total that is unknown. */
function declaredExtent(drawn: number, total: number, unit: Extent['unit']): Extent | undefined {
  if (total === -1) return { drawn, total: undefined, isEstimate: false, unit };
  return total > drawn ? { drawn, total, isEstimate: false, unit } : undefined;
}

const numberIn = (element: Element, attribute: string) => Number.parseInt(attributeOf(element, attribute) ?? '') || 0;

function addTo<Key>(groups: Map<Key, Element[]>, key: Key, element: Element): void {
  const group = groups.get(key);
  if (group) group.push(element);
  else groups.set(key, [element]);
}
