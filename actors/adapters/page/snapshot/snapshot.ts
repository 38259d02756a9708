import { text, type Block } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import type { Line } from '../in-page/outline.ts';
import type { PageOperation } from '../tab/operation.ts';
import { matchBlocks, reading } from '../tab/locate.ts';
import { checkOffset, fitting, MIN_LINE_BYTES } from '../../../../protocol/paging.ts';
import { count, quote } from '../../../../protocol/quote.ts';
import { interactive, isPartial, matching, type Matches } from './filter.ts';
import { pageLines, renderLine, statesOf, type PageLine } from './lines.ts';

/** Room for a ref, which gets its number only once its line is known to be shown. */
const REF_CHARS = ' @e1234567'.length;

const MAX_NOTES = 3;

/** Offsets leave refs out, so that they hold however the refs come to be numbered. */
const charsOf = (line: Line) => 2 * line.depth + line.head.length + statesOf(line).length + 1;

const sizeOfLine = (line: Line) =>
  Math.max(
    2 * line.depth + Buffer.byteLength(line.head + statesOf(line)) + 1 + (line.id ? REF_CHARS : 0),
    MIN_LINE_BYTES,
  );

const totalChars = (lines: Line[]) => lines.reduce((sum, line) => sum + charsOf(line), 0);

export function snapshot(operation: PageOperation, args: PageArgs<'snapshot'>): Promise<Block[]> {
  return reading(operation, args.selector, async (world, element) => {
    const isChecked = !world.frame.parent;
    const all = await pageLines(operation, world, { scope: element?.id, isChecked });
    if (isChecked) operation.replay.lateCheck = operation.tab.lateCheck.schedule(world);
    const query = args.query?.trim() ?? '';
    const found: Matches<PageLine> = query ? matching(all, query) : { lines: all };
    const lines = args.interactive ? interactive(found.lines) : found.lines;
    const inert = args.interactive ? found.lines.filter(({ id, isInert }) => id && isInert).length : 0;
    const notes = [
      inert > 0 && `Left out: ${count(inert, 'element')} that cannot be used now, being inert or behind a modal.`,
      ...(found.partial ? all.filter(isPartial).slice(0, MAX_NOTES) : []).map(
        (line) =>
          `Only what is drawn was searched in ${renderLine(operation.tab.browser.refs, line.world, line)}. Scroll it for more.`,
      ),
    ];
    const after = [...notes.flatMap((note) => (note ? text(note) : [])), ...matchBlocks(element)];
    if (!lines.length) return [text(whyEmpty(operation, args, found.lines)), ...after];
    const before = found.partial ? [text(partialMatchNote(query, found.partial))] : [];
    const size = operation.pageSize([...before, ...after]);
    return [...before, ...pageOfLines(operation, lines, size, args.offset), ...after];
  });
}

function partialMatchNote(query: string, { missing, omitted }: NonNullable<Matches<Line>['partial']>): string {
  const absent = missing.length ? `, and none has ${quote(missing.join(' '), 200)}` : '';
  const rest = omitted ? ` (${omitted} more are left out)` : '';
  return `No line matches all of ${quote(query, 200)}${absent}. These match only in part${rest}:`;
}

function pageOfLines({ tab }: PageOperation, lines: PageLine[], size: number, offset = 0): Block[] {
  const total = totalChars(lines);
  checkOffset(offset, total);
  let reached = 0;
  const first = lines.findIndex((line) => (reached += charsOf(line)) > offset);
  const page = fitting(lines.slice(first), size, sizeOfLine);
  const shown = text(
    page.map((line) => '  '.repeat(line.depth) + renderLine(tab.browser.refs, line.world, line)).join('\n'),
  );
  const end = first + page.length;
  if (end === lines.length) return [shown];
  const next = totalChars(lines.slice(0, end));
  return [shown, text(`Cut at line ${end} of ${lines.length}. Pass offset=${next} for more, or a query or selector.`)];
}

function whyEmpty(
  { tab }: PageOperation,
  { query, interactive, selector }: PageArgs<'snapshot'>,
  matched: Line[],
): string {
  if (query?.trim() && !matched.length)
    return `No line matches ${quote(query, 200)}. Try other words, or leave query out.`;
  if (interactive) return 'There is nothing to act on.';
  if (selector) return 'The element shows nothing.';
  return tab.frames.main.stage === 'load'
    ? 'The page shows nothing.'
    : 'The page shows nothing yet: it is still loading.';
}
