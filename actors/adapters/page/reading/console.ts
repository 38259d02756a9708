import { CONSOLE_LEVELS, type ConsoleMessage } from '../../../../protocol/observations.ts';
import { formatMessage } from '../text/observation-text.ts';
import { text, type Block } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { optional } from '../cdp/session.ts';
import type { PageOperation } from '../tab/operation.ts';
import { tryWithin } from '../cdp/waiting.ts';
import { fitting } from '../../../../protocol/paging.ts';
import { count } from '../../../../protocol/quote.ts';

const DEFAULT_LIMIT = 100;
const MAX_SHOWN_FRAMES = 6;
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

export async function consoleMessages(operation: PageOperation, args: PageArgs<'console'>): Promise<Block[]> {
  const { tab } = operation;
  const { level = 'debug', limit = DEFAULT_LIMIT, clear } = args;
  if (!tab.dialogs.open && !tab.crashed) await untilDelivered(operation);
  const { listed: messages, dropped } = tab.console;
  if (clear) tab.console.clear();
  const lowest = CONSOLE_LEVELS.indexOf(level === 'info' ? 'log' : level);
  const matches = messages.filter(({ message }) => CONSOLE_LEVELS.indexOf(message.level) >= lowest);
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
  const shown = fitting(lines, ({ line }) => line.length).sort((one, other) => one.seq - other.seq);
  const parts = [
    shown.map(({ line }) => line).join('\n') ||
      (messages.length ? `No messages at level ${level} or above.` : 'No messages.'),
    shown.length < matches.length && `These are ${shown.length} of ${matches.length}. Pass a level, or a higher limit.`,
    dropped > 0 && `${count(dropped, 'older message')} dropped.`,
  ];
  return parts.filter((part) => typeof part === 'string').map(text);
}
