import { CONSOLE_LEVELS, type ConsoleMessage, type Observation } from '../../../../protocol/observations.ts';
import { formatMessage } from '../text/observation-text.ts';
import { text, type Block } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { optional } from '../cdp/session.ts';
import type { PageOperation } from '../tab/operation.ts';
import { tryWithin } from '../cdp/waiting.ts';
import { fitting, sizeOf } from '../../../../protocol/paging.ts';
import { foldRepeats } from '../logs/repeats.ts';
import { count, oneLine } from '../../../../protocol/quote.ts';

const DEFAULT_LIMIT = 100;
const MAX_SHOWN_FRAMES = 6;
const MAX_MARK_URL_CHARS = 100;
const MAX_MARK_CHARS = MAX_MARK_URL_CHARS + 70;
const REPLY_TIMEOUT_MS = 300;
const FLOOD_TIMEOUT_MS = 25_000;

/** Waits for the messages that the page has logged so far: its reply to a command comes after them. */
async function untilDelivered(operation: PageOperation): Promise<void> {
  const { tab } = operation;
  const answered = optional(tab.session.send('Runtime.evaluate', { expression: '0' })).then(() => true);
  const giveUpAt = performance.now() + FLOOD_TIMEOUT_MS;
  while (!(await operation.wait(tryWithin(REPLY_TIMEOUT_MS, answered))))
    if (!tab.console.isFlooding || performance.now() > giveUpAt) return;
}

/** Puts a line between messages, and after the last, wherever the page's code was replaced. */
function withMarks(lines: { seq: number; line: string }[], marks: Observation<'navigation' | 'hotUpdate'>[]): string[] {
  return lines.flatMap(({ seq, line }, index) => {
    const between = marks.filter((mark) => mark.seq > seq && mark.seq < (lines[index + 1]?.seq ?? Infinity));
    const load = between.findLast((mark) => mark.kind === 'navigation');
    if (!load) return between.length ? [line, '-- Hot update (the messages above are from earlier code) --'] : [line];
    const event = `${load.isReload ? 'Reloaded' : 'Navigated to'} ${oneLine(load.url, MAX_MARK_URL_CHARS)}`;
    return [line, `-- ${event} (the messages above are from an earlier page) --`];
  });
}

export async function consoleMessages(operation: PageOperation, args: PageArgs<'console'>): Promise<Block[]> {
  const { tab } = operation;
  const { level = 'debug', limit = DEFAULT_LIMIT, clear } = args;
  if (!tab.dialogs.open && !tab.crashed) await untilDelivered(operation);
  const { listed: messages, dropped } = tab.console;
  const marks = tab.log
    .since(0, 'navigation', 'hotUpdate')
    .filter((mark) => mark.kind === 'hotUpdate' || !mark.isSameDocument);
  if (clear) tab.console.clear();
  const lowest = CONSOLE_LEVELS.indexOf(level === 'info' ? 'log' : level);
  const wanted = messages.filter(({ message }) => CONSOLE_LEVELS.indexOf(message.level) >= lowest);
  const matches = [0, ...marks.map(({ seq }) => seq)].flatMap((from, index) =>
    foldRepeats(wanted.filter(({ seq }) => seq > from && seq < (marks[index]?.seq ?? Infinity))),
  );
  // Without an explicit limit, errors are kept in preference to newer messages, as in the log.
  const rank = ({ message }: { message: ConsoleMessage }) =>
    args.limit === undefined && message.level === 'error' ? 1 : 0;
  const chosen = matches.toSorted((one, other) => rank(other) - rank(one) || other.seq - one.seq).slice(0, limit);
  const lines = await Promise.all(
    chosen.map(async ({ seq, message }) => ({
      seq,
      line: formatMessage(await tab.console.resolve(message, MAX_SHOWN_FRAMES)),
    })),
  );
  let roomForMarks = marks.length;
  const shown = fitting(
    lines,
    operation.pageSize(),
    ({ line }) => sizeOf(line) + ((roomForMarks -= 1) >= 0 ? MAX_MARK_CHARS : 0),
  ).sort((one, other) => one.seq - other.seq);
  const shownSeqs = new Set(shown.map(({ seq }) => seq));
  operation.shown.push(...(shown.length === matches.length ? wanted : wanted.filter(({ seq }) => shownSeqs.has(seq))));
  const parts = [
    withMarks(shown, marks).join('\n') ||
      (messages.length ? `No messages at level ${level} or above.` : 'No messages.'),
    shown.length < matches.length && `These are ${shown.length} of ${matches.length}. Pass a level, or a higher limit.`,
    dropped > 0 && `${count(dropped, 'older message')} dropped.`,
  ];
  return parts.filter((part) => typeof part === 'string').map(text);
}
