import { sizeOfBlocks } from '../../protocol/paging.ts';
import { text, type Block } from '../../protocol/result.ts';
import { formatNews } from '../adapters/page/text/news-text.ts';
import { readerOf, type Caller } from './context/call.ts';
import { withRedactor } from './redaction.ts';

const MAX_NEWS_BYTES = 4_000;
const MAX_TABS = 3;
/** Room for the lines that say that a note is waiting, or was imitated. */
const NOTES_BYTES = 260;

/**
 * Returns "Since your last call" for each tab that a reply is about, and marks it as told. `reply` is what the blocks
 * will follow: they take only the room that it leaves.
 */
export async function takeNews(caller: Caller, reply: Block[]): Promise<Block[]> {
  const pages = [...(caller.pagesUsed ?? [])].slice(-MAX_TABS);
  const reader = readerOf(caller);
  if (!reader || !pages.length) return [];
  const room =
    Math.min(MAX_NEWS_BYTES, caller.settings.maxResultBytes - sizeOfBlocks(reply) - NOTES_BYTES) / pages.length;
  return withRedactor(caller.workspace, async (redactor) => {
    const all = await Promise.all(pages.map(async (page) => ({ tab: page.id, news: await page.takeNews(reader) })));
    return all.flatMap(({ tab, news }) =>
      news ? [text(redactor().report(formatNews(news, room, pages.length > 1 ? tab : undefined)))] : [],
    );
  });
}
