import { text, type Block } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import type { Line } from '../in-page/outline.ts';
import type { PageOperation } from '../tab/operation.ts';
import { matchBlocks, reading } from '../tab/locate.ts';
import { checkOffset, fitting } from '../../../../protocol/paging.ts';
import { quote } from '../../../../protocol/quote.ts';
import { interactive, matching } from './filter.ts';
import { pageLines, renderLine, type PageLine } from './lines.ts';

/** Room for a ref, which gets its number only once its line is known to be shown. */
const REF_CHARS = ' @e1234567'.length;

/** Offsets leave refs out, so that they hold however the refs come to be numbered. */
const charsOf = ({ depth, head, tail }: Line) => 2 * depth + head.length + tail.length + 1;

const totalChars = (lines: Line[]) => lines.reduce((sum, line) => sum + charsOf(line), 0);

export function snapshot(operation: PageOperation, args: PageArgs<'snapshot'>): Promise<Block[]> {
  return reading(operation, args.selector, async (world, element) => {
    let lines = await pageLines(operation, world, element?.id);
    if (args.query?.trim()) lines = matching(lines, args.query);
    if (args.interactive) lines = interactive(lines);
    const body = lines.length ? pageOfLines(operation, lines, args.offset) : [text(whyEmpty(operation, args))];
    return [...body, ...matchBlocks(element)];
  });
}

function pageOfLines({ tab }: PageOperation, lines: PageLine[], offset = 0): Block[] {
  const total = totalChars(lines);
  checkOffset(offset, total);
  let reached = 0;
  const first = lines.findIndex((line) => (reached += charsOf(line)) > offset);
  const page = fitting(lines.slice(first), (line) => charsOf(line) + (line.id ? REF_CHARS : 0));
  const shown = text(
    page.map((line) => '  '.repeat(line.depth) + renderLine(tab.browser.refs, line.world, line)).join('\n'),
  );
  const end = first + page.length;
  if (end === lines.length) return [shown];
  const next = totalChars(lines.slice(0, end));
  return [shown, text(`Cut at line ${end} of ${lines.length}. Pass offset=${next} for more, or a query or selector.`)];
}

function whyEmpty({ tab }: PageOperation, { query, interactive, selector }: PageArgs<'snapshot'>): string {
  if (query?.trim()) return `No line matches ${quote(query, 200)}. Try other words, or leave query out.`;
  if (interactive) return 'There is nothing to act on.';
  if (selector) return 'The element shows nothing.';
  return tab.frames.main.stage === 'load'
    ? 'The page shows nothing.'
    : 'The page shows nothing yet: it is still loading.';
}
