// Scrolls through one virtualised list, grid or editor, and keeps its rows.
import { MAX_LOADS, MAX_ROWS } from './list-limits.ts';
import { JoinedRows, NumberedRows, rowIndexOf, type DrawnRow, type RowFormat, type RowStore } from './row-stores.ts';
import { nextFrame, nextLull, scheduledSoFar } from './scheduling.ts';
import {
  afterScroll,
  nativeScroller,
  scrollingBoxOf,
  scrollsAlong,
  wheelScroller,
  type Scroller,
} from './scrollers.ts';
import { attributeOf, isWithin, lineageOf } from './tree.ts';
import type { VirtualList } from './virtual-lists.ts';

/** A list that draws after a debounce gets this many frames. */
const MAX_DRAW_FRAMES = 15;

/** How long a timer of the page's may take to bring rows. */
const TIMER_WAIT_MS = 1_200;

const MIN_PLACEHOLDERS = 3;
const FAR = 1e8;

/** Why a list was not read to its end. */
export type Stop = 'endless' | 'size' | 'time' | 'unreachable';

/** Yields wherever the page may have asked its server for rows. The host then waits, and says whether it had to. */
export type Steps<Result> = AsyncGenerator<undefined, Result, boolean>;

async function* requests(): Steps<void> {
  if (!(yield)) return;
  await nextLull();
  await afterScroll();
}

/** Waits for `hasCome`, which only a request or a timer that the page has started since `timers` can bring about. */
async function* arrival(hasCome: () => boolean, timers: number): Steps<boolean> {
  await afterScroll();
  yield* requests();
  const giveUpAt = performance.now() + (scheduledSoFar().timers > timers ? TIMER_WAIT_MS : 0);
  while (!hasCome() && performance.now() < giveUpAt) {
    await nextFrame();
    yield* requests();
  }
  return hasCome();
}

/** Scrolls to one end until nothing more loads there. Returns false if it never stops loading. */
export async function* loadAll(scroller: Scroller, direction: 1 | -1): Steps<boolean> {
  for (let loads = 0; loads < MAX_LOADS; loads += 1) {
    const [{ length, position }, { timers }] = [scroller, scheduledSoFar()];
    await scroller.scrollBy(direction * FAR);
    if (scroller.position === position && loads === 0) return true;
    if (!(yield* arrival(() => scroller.length > length, timers))) return true;
  }
  return false;
}

export class ListReading {
  readonly store: RowStore;
  stop: Stop | undefined = 'time';
  readonly #box: Element;
  readonly #scroller: Scroller;
  readonly #sideways: Element | undefined;
  readonly #start: { position: number; left: number };
  /** Texts that several rows in a row really have, and that are therefore no placeholders. */
  readonly #repeated = new Set<string>();
  #position = 0;

  constructor(
    readonly list: VirtualList,
    format: RowFormat,
  ) {
    const { element, editor } = list;
    const rows = list.rows();
    // A grid's header and its pinned rows lie outside the box that scrolls.
    const body = rows[rows.length >> 1]?.parentElement ?? element;
    this.#box = scrollingBoxOf(body);
    const isOwn =
      editor && !(isWithin(this.#box, editor.frame) && /auto|scroll/.test(getComputedStyle(this.#box).overflowY));
    this.#scroller = isOwn ? wheelScroller(editor.frame, editor.lines) : nativeScroller(this.#box);
    this.store = rows.every(rowIndexOf) ? new NumberedRows(format) : new JoinedRows(format);
    this.#sideways = rows
      .toReversed()
      .flatMap((row) => lineageOf(row).slice(1))
      .find((box) => scrollsAlong(box, 'x') && (isWithin(box, element) || box === this.#box));
    this.#start = { position: this.#scroller.position, left: this.#sideways?.scrollLeft ?? 0 };
  }

  async *read(): Steps<void> {
    const sideways = this.#lacksColumns() ? this.#sideways : undefined;
    sideways?.scrollTo({ left: 0, behavior: 'instant' });
    let stop = yield* this.#readDown();
    while (!stop && sideways && this.#lacksColumns() && scrollSideways(sideways)) stop = yield* this.#readDown();
    const { total, isEstimate } = this.list.extent;
    this.stop = stop ?? (!isEstimate && this.store.count < (total ?? 0) ? 'unreachable' : undefined);
  }

  async restore(): Promise<void> {
    this.#sideways?.scrollTo({ left: this.#start.left, behavior: 'instant' });
    await this.#scroller.scrollBy(this.#start.position - this.#scroller.position);
    await this.#drawn();
  }

  #lacksColumns(): boolean {
    const columns = Number(attributeOf(this.list.element, 'aria-colcount'));
    return this.store instanceof NumberedRows && (columns < 0 || this.store.columns < columns);
  }

  async *#readDown(): Steps<Stop | undefined> {
    const scroller = this.#scroller;
    if (!(yield* loadAll(scroller, -1))) return 'endless';
    this.#position = scroller.position;
    let { timers } = scheduledSoFar();
    for (let loads = 0; loads < MAX_LOADS;) {
      const last = yield* this.#takeScreen(timers);
      if (this.store.count >= MAX_ROWS) return 'size';
      const [{ position, length, view }, timersBefore] = [scroller, timers];
      ({ timers } = scheduledSoFar());
      const stride = Math.max(last ? last.top - view.top : 0, (view.bottom - view.top) / 2);
      await scroller.scrollBy(stride);
      if (scroller.length > length && length - position < 2 * (view.bottom - view.top)) loads += 1;
      if (scroller.position > position) continue;
      const { total, isEstimate } = this.list.extent;
      const hasAll = this.list.editor ?? (!isEstimate && this.store.count === total);
      if (hasAll || !(yield* arrival(() => scroller.length > length, timersBefore))) return undefined;
      loads += 1;
    }
    return 'endless';
  }

  /** Returns the last row that it took. */
  async *#takeScreen(timers: number): Steps<DrawnRow | undefined> {
    await this.#drawn();
    yield* requests();
    const placeholder = this.#placeholder();
    if (placeholder !== undefined && !(yield* arrival(() => this.#placeholder() !== placeholder, timers)))
      this.#repeated.add(placeholder);
    const [run, { position }] = [this.#run(), this.#scroller];
    this.store.take(run, position - this.#position, this.list.rows());
    this.#position = position;
    return run.at(-1);
  }

  /** Rows that are still loading all read the same, or have no text. */
  #placeholder(): string | undefined {
    if (this.list.editor) return undefined;
    const texts = this.#run().map(({ element }) => element.textContent.trim());
    const isRepeated = (text: string, index: number) =>
      texts.slice(index, index + MIN_PLACEHOLDERS).filter((other) => other === text).length === MIN_PLACEHOLDERS;
    return texts.find((text, index) => !this.#repeated.has(text) && (text === '' || isRepeated(text, index)));
  }

  /** Resolves once rows fill the view, or the list has had its time. */
  async #drawn(): Promise<void> {
    for (let frames = 0; frames < MAX_DRAW_FRAMES; frames += 1) {
      const [last, { top, bottom }] = [this.#run().at(-1), this.#scroller.view];
      if (last && last.bottom >= bottom - Math.min(last.bottom - last.top, (bottom - top) / 4)) return;
      await afterScroll();
    }
  }

  /** The rows in view, and those that adjoin them. A list may also keep its active row drawn, far away. */
  #run(): DrawnRow[] {
    const { view } = this.#scroller;
    const rows = this.list
      .rows()
      .filter((row) => this.list.editor ?? isWithin(row, this.#box))
      .filter((row) => !this.store.count || getComputedStyle(row).position !== 'sticky')
      .map((element) => {
        const { top, bottom, left } = element.getBoundingClientRect();
        return { element, top, bottom, left };
      })
      .sort((one, other) => Math.round(one.top - other.top) || one.left - other.left);
    const isInView = ({ top, bottom }: DrawnRow) => bottom > view.top && top < view.bottom;
    const adjoins = (upper?: DrawnRow, lower?: DrawnRow) =>
      upper && lower && lower.top - upper.bottom < Math.min(upper.bottom - upper.top, lower.bottom - lower.top) / 2;
    let [first, last] = [rows.findIndex(isInView), rows.findLastIndex(isInView)];
    if (first < 0) return [];
    while (adjoins(rows[first - 1], rows[first])) first -= 1;
    while (adjoins(rows[last], rows[last + 1])) last += 1;
    return rows.slice(first, last + 1);
  }
}

function scrollSideways(box: Element): boolean {
  const { scrollLeft, clientWidth } = box;
  const sign = getComputedStyle(box).direction === 'rtl' ? -1 : 1;
  box.scrollBy({ left: sign * clientWidth * 0.9, behavior: 'instant' });
  return box.scrollLeft !== scrollLeft;
}
