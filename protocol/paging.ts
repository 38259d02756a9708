import { PortholeError } from './errors.ts';
import { json, MAX_TEXT_CHARS, text, type Block } from './result.ts';

/** Leaves room for the notes that follow a page. */
export const PAGE_CHARS = MAX_TEXT_CHARS - 500;

export function checkOffset(offset: number, total: number): void {
  if (offset > 0 && offset >= total)
    throw new PortholeError('INVALID_ARGUMENT', `offset ${offset} is past the end, at ${total}. Use a smaller one.`);
}

export function pageOfText(whole: string, offset = 0, maxChars = PAGE_CHARS): Block[] {
  checkOffset(offset, whole.length);
  const page = whole.slice(offset, offset + maxChars).replace(/[\ud800-\udbff]$/, '');
  const end = offset + page.length;
  if (offset + maxChars >= whole.length) return [text(page)];
  return [text(page), text(`Cut at ${end} of ${whole.length} characters. Pass offset=${end} for more, or a selector.`)];
}

/** The leading items whose sizes add up to one page. */
export function fitting<Item>(items: Item[], charsOf: (item: Item) => number): Item[] {
  let chars = 0;
  const end = items.findIndex((item) => (chars += charsOf(item) + 1) > PAGE_CHARS);
  return end < 0 ? items : items.slice(0, Math.max(end, 1));
}

/** Every page is a whole JSON array, so `offset` counts items. */
export function pageOfItems(items: object[], offset = 0): Block[] {
  checkOffset(offset, items.length);
  const page = fitting(items.slice(offset), (item) => JSON.stringify(item).length);
  const end = offset + page.length;
  if (end === items.length) return [json(page)];
  return [json(page), text(`Cut at ${end} of ${items.length} items. Pass offset=${end} for more, or a selector.`)];
}
