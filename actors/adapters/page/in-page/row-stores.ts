// Keeps the rows of a virtualised list as they pass through the DOM, each once and in order.
import { attributeOf, childrenOf } from './tree.ts';

const CELLS = 'td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]';

/** A row as text, or as the plain HTML that becomes Markdown. */
export type RowContent = string | Node;

export interface DrawnRow {
  element: Element;
  top: number;
  bottom: number;
  left: number;
}

export interface RowFormat {
  contentOf(element: Element): RowContent;
  rowOf(cells: RowContent[]): RowContent;
}

export interface RowStore {
  readonly count: number;
  /** `run` is the unbroken run of rows around the view, which has moved `moved` pixels since the last call. */
  take(run: DrawnRow[], moved: number, all: Element[]): void;
  rows(): RowContent[];
}

const numberIn = (element: Element, attribute: string) => Number.parseInt(attributeOf(element, attribute) ?? '') || 0;

export const rowIndexOf = (row: Element): number => numberIn(row, 'aria-rowindex');

/** A grid that numbers its rows. One row may be several elements, with pinned columns, and may have only some cells drawn. */
export class NumberedRows implements RowStore {
  readonly #rows = new Map<number, Map<number, RowContent>>();

  constructor(private readonly format: RowFormat) {}

  get count(): number {
    return this.#rows.size;
  }

  get columns(): number {
    return [...this.#rows.values()].reduce((most, cells) => Math.max(most, cells.size), 0);
  }

  take(_run: DrawnRow[], _moved: number, all: Element[]): void {
    for (const index of new Set(all.map(rowIndexOf))) {
      const parts = all.filter((row) => rowIndexOf(row) === index);
      const cells = this.#rows.get(index) ?? new Map<number, RowContent>();
      this.#rows.set(index, cells);
      for (const [place, cell] of parts.flatMap(cellsOf).entries())
        cells.set(numberIn(cell, 'aria-colindex') || place + 1, this.format.contentOf(cell));
    }
  }

  rows(): RowContent[] {
    return inOrder(this.#rows).map((cells) => this.format.rowOf(inOrder(cells)));
  }
}

const inOrder = <Value>(numbered: Map<number, Value>) =>
  [...numbered].sort(([one], [other]) => one - other).map(([, value]) => value);

function cellsOf(row: Element): Element[] {
  const cells = [...row.querySelectorAll(CELLS)].filter((cell) => cell.closest('tr, [role=row]') === row);
  return cells.length ? cells : childrenOf(row).filter((child) => child instanceof Element);
}

/**
 * Any other list. Two rows may read the same, elements are reused, and offsets shift as rows are measured. So each screen
 * overlaps the one before, and is joined to it at the row that reads like the last one and lies nearest to where that should be.
 */
export class JoinedRows implements RowStore {
  readonly #rows: RowContent[] = [];
  #last: (DrawnRow & { text: string }) | undefined;

  constructor(private readonly format: RowFormat) {}

  get count(): number {
    return this.#rows.length;
  }

  take(run: DrawnRow[], moved: number): void {
    if (this.#last) this.#last.top -= moved;
    const fresh = run.slice(this.#jointIn(run));
    for (const { element } of fresh) this.#rows.push(this.format.contentOf(element));
    const last = fresh.at(-1);
    if (last) this.#last = { ...last, text: last.element.textContent };
  }

  rows(): RowContent[] {
    return this.#rows;
  }

  /** The index of the first row that has not been taken. */
  #jointIn(run: DrawnRow[]): number {
    const last = this.#last;
    if (!last) return 0;
    const distance = ({ top, left }: DrawnRow) => Math.abs(top - last.top) + Math.abs(left - last.left);
    const [joint] = run
      .filter(({ element }) => element.textContent === last.text)
      .sort((one, other) => distance(one) - distance(other));
    if (joint) {
      last.top = joint.top;
      return run.indexOf(joint) + 1;
    }
    // The row has changed its text, or is no longer drawn.
    const next = run.findIndex(({ top, bottom }) => top > last.top + (bottom - top) / 2);
    return next < 0 ? run.length : next;
  }
}
