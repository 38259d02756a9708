// Keeps a reply's text within the setting `maxResultBytes`. MCP clients cut what is longer, by bytes or by lines.
import { PortholeError } from './errors.ts';
import { json, text, type Block } from './result.ts';

/** What a line counts for at least, which keeps a reply of the default size within OpenCode's 2,000 lines. */
export const MIN_LINE_BYTES = 20;

/** Room for how to get the rest, and for the notices, news and notes that can follow any result. */
const RESERVED_BYTES = 1_200;
const MIN_PAGE_BYTES = 1_000;

const OR_A_SELECTOR = ', or a selector';

const encoder = new TextEncoder();

/** How much of a reply's bound `words` take, with the line break after them. */
export function sizeOf(words: string): number {
  let lines = 1;
  for (let at = -1; (at = words.indexOf('\n', at + 1)) >= 0;) lines += 1;
  return Math.max(Buffer.byteLength(words) + 1, lines * MIN_LINE_BYTES);
}

/** Clients put an empty line between two blocks. */
export const sizeOfBlocks = (blocks: Block[]): number =>
  blocks.reduce((sum, block) => sum + (block.type === 'text' ? sizeOf(`${block.text}\n`) : 0), 0);

/** The size of one page of a result. `beside` is the rest of that result. */
export const pageSize = (maxResultBytes: number, beside: Block[] = []): number =>
  Math.max(maxResultBytes - RESERVED_BYTES - sizeOfBlocks(beside), MIN_PAGE_BYTES);

/** The longest start of `words` that fits `size`. It never ends inside a character. */
export function headOf(words: string, size: number): string {
  // A UTF-16 unit takes at most three bytes.
  const { read } = encoder.encodeInto(words, new Uint8Array(Math.min(Math.max(size - 1, 0), 3 * words.length)));
  const maxLines = Math.max(Math.floor(size / MIN_LINE_BYTES), 1);
  return words.slice(0, read).split('\n', maxLines).join('\n');
}

export function checkOffset(offset: number, total: number): void {
  if (offset > 0 && offset >= total)
    throw new PortholeError('INVALID_ARGUMENT', `offset ${offset} is past the end, at ${total}. Use a smaller one.`);
}

/** `offset` counts UTF-16 units, so it holds whatever the size of a page. */
export function pageOfText(whole: string, size: number, offset = 0, orElse = OR_A_SELECTOR): Block[] {
  checkOffset(offset, whole.length);
  const page = headOf(whole.slice(offset), size);
  const end = offset + page.length;
  if (end === whole.length) return [text(page)];
  return [text(page), text(`Cut at ${end} of ${whole.length} characters. Pass offset=${end} for more${orElse}.`)];
}

/** The leading items that fit `size` together, and at least one. */
export function fitting<Item>(items: Item[], size: number, sizeOfItem: (item: Item) => number): Item[] {
  let used = 0;
  const end = items.findIndex((item) => (used += sizeOfItem(item)) > size);
  return end < 0 ? items : items.slice(0, Math.max(end, 1));
}

/** Every page is a whole JSON array, so `offset` counts items. */
export function pageOfItems(items: object[], size: number, offset = 0, orElse = OR_A_SELECTOR): Block[] {
  checkOffset(offset, items.length);
  const page = fitting(items.slice(offset), size, (item) => sizeOf(JSON.stringify(item)));
  const end = offset + page.length;
  if (end === items.length) return [json(page)];
  return [json(page), text(`Cut at ${end} of ${items.length} items. Pass offset=${end} for more${orElse}.`)];
}

/** Makes `texts` fit `size` together. Only the longest are cut, only as far as they must be, and they end in `mark`. */
export function cutLongest(texts: string[], size: number, mark: string): string[] {
  const sizes = texts.map(sizeOf).sort((one, other) => one - other);
  let room = size;
  for (const [index, each] of sizes.entries()) {
    const share = Math.floor(room / (sizes.length - index));
    if (each > share)
      return texts.map((words) => (sizeOf(words) > share ? headOf(words, share - sizeOf(mark)) + mark : words));
    room -= each;
  }
  return texts;
}
