import { text, type Block } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { optional } from '../cdp/session.ts';
import type { PageOperation } from '../tab/operation.ts';
import type { Tab } from '../tab/tab.ts';
import { ifPrompt } from '../cdp/waiting.ts';
import { fitting } from '../../../../protocol/paging.ts';
import { count, oneLine } from '../../../../protocol/quote.ts';
import { LEVELS, type Message } from '../logs/console-log.ts';
import { isLibrary } from '../logs/source-maps.ts';

const DEFAULT_LIMIT = 100;
const BRIEF_CHARS = 400;
const MAX_SHOWN_FRAMES = 6;
const OBJECT_PATIENCE_MS = 300;
const FLOOD_PATIENCE_MS = 25_000;

/** Starts with the level, so that nothing a page logs can start a line. */
export async function messageLine(tab: Tab, message: Message, form: 'brief' | 'full'): Promise<string> {
  const { level, stack, thrown, times, fuller } = message;
  if (fuller) await ifPrompt(OBJECT_PATIENCE_MS, fuller);
  // The first frame in the app's own code says more than one deep in a framework.
  const own = stack.filter(({ url }) => !isLibrary(url));
  const frames = (own.length ? own : stack).slice(0, thrown && form === 'full' ? MAX_SHOWN_FRAMES : 1);
  const mapped = await Promise.all(frames.map((frame) => tab.sourceMaps.describe(frame)));
  // A bundle shows which of its frames are a library's only once it is mapped.
  const ownPlaces = mapped.filter((place) => !isLibrary(place));
  const places = ownPlaces.length ? ownPlaces : mapped;
  const said = oneLine(message.text, form === 'brief' ? BRIEF_CHARS : Infinity);
  const line = `${level}: ${said}${times > 1 ? ` (${times} times)` : ''}${places[0] ? ` (at ${places[0]})` : ''}`;
  return [line, ...places.slice(1).map((place) => `    from ${place}`)].join('\n');
}

/** The page's answer comes after every message that it has logged so far. */
async function untilDelivered(call: PageOperation): Promise<void> {
  const { tab } = call;
  const answered = optional(tab.session.send('Runtime.evaluate', { expression: '0' })).then(() => true);
  const giveUpAt = performance.now() + FLOOD_PATIENCE_MS;
  while (!(await call.wait(ifPrompt(OBJECT_PATIENCE_MS, answered))))
    if (!tab.console.isFlooding || performance.now() > giveUpAt) return;
}

export async function consoleMessages(call: PageOperation, args: PageArgs<'console'>): Promise<Block[]> {
  const { tab } = call;
  const { level = 'debug', limit = DEFAULT_LIMIT, clear } = args;
  if (!tab.dialogs.open && !tab.crashed) await untilDelivered(call);
  const { messages, dropped } = tab.console;
  if (clear) tab.console.clear();
  const lowest = LEVELS.indexOf(level === 'info' ? 'log' : level);
  const matches = messages.filter((message) => LEVELS.indexOf(message.level) >= lowest);
  // Unless the last few were asked for, a flood pushes errors out last here too.
  const rank = (message: Message) => (args.limit === undefined && message.level === 'error' ? 1 : 0);
  const chosen = matches.toSorted((one, other) => rank(other) - rank(one) || other.mark - one.mark).slice(0, limit);
  const lines = await Promise.all(
    chosen.map(async (each) => ({ ...each, line: await messageLine(tab, each, 'full') })),
  );
  const shown = fitting(lines, ({ line }) => line.length).sort((one, other) => one.mark - other.mark);
  const parts = [
    shown.map(({ line }) => line).join('\n') ||
      (messages.length ? `No messages at level ${level} or above.` : 'No messages.'),
    shown.length < matches.length && `These are ${shown.length} of ${matches.length}. Pass a level, or a higher limit.`,
    dropped > 0 && `${count(dropped, 'older message')} dropped.`,
  ];
  return parts.filter((part) => typeof part === 'string').map(text);
}
