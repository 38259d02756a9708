// Gathers what a page shows only as it is scrolled: the rows of its virtualised lists, or the rest of a feed.
import { subjectOf, textIn, type PageText, type Subject, type TextFormat } from './content.ts';
import { ELEMENT_GONE, scopeOf } from './ids.ts';
import { ListReading, loadAll, type Steps, type Stop } from './list-reading.ts';
import { plainCopyOf, tableRowOf } from './markdown.ts';
import { Reader } from './reader.ts';
import type { RowFormat } from './row-stores.ts';
import { nativeScroller, scrollingBoxOf, scrollsAlong } from './scrollers.ts';
import { textOf } from './text.ts';
import { descendantsOf, isWithin } from './tree.ts';
import { describeExtent, type VirtualList } from './virtual-lists.ts';

const FORMATS: Record<TextFormat, RowFormat> = {
  text: {
    contentOf: (element) => textOf(element),
    rowOf: (cells) => cells.map((cell) => (typeof cell === 'string' ? cell.replace(/\s*\n\s*/g, ' ') : '')).join('\t'),
  },
  markdown: { contentOf: (element) => plainCopyOf(element, new Reader(element)), rowOf: tableRowOf },
};

const LINES: RowFormat = { ...FORMATS.text, contentOf: (line) => line.textContent.replaceAll('\u00a0', ' ') };

/** A list, or with no `extent` a feed, that was not read to its end. */
export interface Unfinished extends Subject {
  stop: Stop;
  /** Such as `300 of 501 rows`. */
  extent?: string;
}

class Gathering {
  readonly steps = this.#gather();
  readings: ListReading[] = [];
  #feed: { box: Element; top: number; stop: Stop | undefined } | undefined;

  constructor(
    readonly root: Element,
    readonly format: TextFormat,
  ) {}

  get unfinished(): Unfinished[] {
    const feed = this.#feed?.stop && { ...subjectOf(this.#feed.box, 'scrollable'), stop: this.#feed.stop };
    const lists = this.readings.flatMap(({ list, store, stop }) => {
      const { drawn, total = 0 } = list.extent;
      const count = store.count || drawn;
      const extent = describeExtent({ ...list.extent, drawn: count, total: total > count ? total : undefined });
      return stop ? { ...subjectOf(list.element, 'scrollable'), stop, extent } : [];
    });
    return feed ? [feed, ...lists] : lists;
  }

  async restore(): Promise<void> {
    for (const reading of this.readings.toReversed()) await reading.restore();
    if (this.#feed) await nativeScroller(this.#feed.box).scrollBy(this.#feed.top - this.#feed.box.scrollTop);
  }

  async *#gather(): Steps<void> {
    let lists = listsIn(this.root);
    if (!lists.length) {
      const box = feedIn(this.root);
      const feed: { box: Element; top: number; stop: Stop | undefined } = { box, top: box.scrollTop, stop: 'time' };
      this.#feed = feed;
      feed.stop = (yield* loadAll(nativeScroller(box), 1)) ? undefined : 'endless';
      // A list may start to recycle its rows only once it is long.
      lists = listsIn(this.root);
    }
    this.readings = lists.map((list) => new ListReading(list, list.editor ? LINES : FORMATS[this.format]));
    for (const reading of this.readings) yield* reading.read();
  }
}

/** The whole document is searched, since `root` may lie between a list's scroller and its rows. */
function listsIn(root: Element): VirtualList[] {
  const reader = new Reader(document.documentElement);
  textOf(document.documentElement, reader);
  return [...reader.lists.found.values()].filter(
    (list) => isWithin(list.element, root) || list.rows().filter((row) => isWithin(row, root)).length > 1,
  );
}

/** What scrolls `root`'s content: a box that takes up most of it, or else the box that it lies in. */
function feedIn(root: Element): Element {
  const { width, height } = root.getBoundingClientRect();
  const minArea = (Math.min(width, innerWidth) * Math.min(height, innerHeight)) / 3;
  const inner = descendantsOf(root).find(
    (box) => box.clientWidth * box.clientHeight > minArea && scrollsAlong(box, 'y'),
  );
  return scrollingBoxOf(inner ?? root);
}

let gathering: Gathering | undefined;

function current(): Gathering {
  if (!gathering) throw new Error(ELEMENT_GONE);
  return gathering;
}

export function beginGathering(scope: number | undefined, format: TextFormat): void {
  gathering = new Gathering(scopeOf(scope) ?? document.documentElement, format);
}

/** Returns whether there is more to do. `hasWaited` says that requests were answered since the last call. */
export const gatherMore = async (hasWaited: boolean): Promise<boolean> => !(await current().steps.next(hasWaited)).done;

/** Puts every scroll position back, and returns the text with all that was gathered. */
export async function endGathering(): Promise<{ read: PageText; unfinished: Unfinished[] }> {
  const ended = current();
  gathering = undefined;
  // This waits for a step that is under way.
  await ended.steps.return();
  await ended.restore();
  const wholes = ended.readings
    .filter(({ store }) => store.count)
    .map(({ list, store }) => ({ list, rows: store.rows() }));
  const read = textIn(ended.root, ended.format, new Reader(ended.root, wholes));
  return { read: { ...read, partial: [] }, unfinished: ended.unfinished };
}
