// Groups long tasks by the function that began them, and finds its source line.
import type { StackFrame } from '../../../../protocol/observations.ts';
import { quote } from '../../../../protocol/quote.ts';
import { tryWithin } from '../cdp/waiting.ts';
import type { Tab } from '../tab/tab.ts';
import { duration, shortAddress } from './figures.ts';
import type { Finding } from './finding.ts';
import type { LongTask } from './in-page/vitals.ts';

const MAX_SOURCES = 8;
const SOURCE_TIMEOUT_MS = 1_500;

/** One task of just over 50 ms is counted, but is no fault. */
const MIN_TOTAL_MS = 100;
const SERIOUS_TOTAL_MS = 600;

const INLINE_SCRIPT = /(<script\b[^>]*>)(.*?)<\/script/gis;

/** V8 puts a function's position at its parameters. */
const FUNCTION_START = /^(async\s*)?(\(|[\w$]+\s*=>)/;

const sum = (tasks: LongTask[], key: 'durationMs' | 'forcedLayoutMs' = 'durationMs') =>
  tasks.reduce((total, task) => total + task[key], 0);

export async function longTaskFindings(tab: Tab, tasks: LongTask[]): Promise<Finding[]> {
  const bySource = new Map<string, [LongTask, ...LongTask[]]>();
  for (const task of tasks) {
    const key = `${task.url} ${task.position} ${task.invoker}`;
    bySource.set(key, [task, ...(bySource.get(key) ?? [])]);
  }
  if (sum(tasks) < MIN_TOTAL_MS) return [];
  const groups = [...bySource.values()].sort((one, other) => sum(other) - sum(one));
  const finding: Finding = {
    severity: sum(tasks) >= SERIOUS_TOTAL_MS ? 'serious' : 'moderate',
    problem: 'Long tasks block the page',
    fix: 'Do less in these functions or what they call, split the work with scheduler.yield(), or use a worker.',
    places: await Promise.all(groups.slice(0, MAX_SOURCES).map((group) => placeOf(tab, group))),
    unlisted: Math.max(0, groups.length - MAX_SOURCES),
  };
  return [finding];
}

async function placeOf(tab: Tab, tasks: [LongTask, ...LongTask[]]): Promise<string> {
  const [task] = tasks;
  const [totalMs, layoutMs] = [sum(tasks), sum(tasks, 'forcedLayoutMs')];
  return [
    `${await sourceOf(tab, task)}: ${duration(totalMs)}${tasks.length > 1 ? ` in ${tasks.length} tasks` : ''}`,
    task.isWholeScript ? 'as the script first ran' : `from ${quote(tab.browser.maskSecrets(task.invoker), 60)}`,
    ...(layoutMs > totalMs / 4 ? [`${duration(layoutMs)} of it in forced layout`] : []),
  ].join(', ');
}

async function sourceOf(tab: Tab, task: LongTask): Promise<string> {
  const { url, functionName } = task;
  if (!url) return 'a script with no address (evaluated, or from another origin without CORS)';
  const position = await tryWithin(SOURCE_TIMEOUT_MS, positionOf(tab, task));
  if (position) return tab.sourceMaps.describe(position);
  return `${functionName ? `${quote(functionName, 60)} in ` : ''}${shortAddress(tab, url)}`;
}

/** Chromium gives an offset in the script's text, and a source map needs a line and a column. */
async function positionOf(tab: Tab, task: LongTask): Promise<StackFrame | undefined> {
  const { url, functionName, position, isWholeScript } = task;
  if (position < 0) return undefined;
  const { text, isDocument } = await tab.sourceMaps.textOf(url.replace(/#.*/, ''));
  const offset = isDocument ? offsetInHtml(text, task) : isWholeScript ? undefined : position;
  if (offset === undefined || offset >= text.length) return undefined;
  const lines = text.slice(0, offset).split('\n');
  return { url, functionName, lineNumber: lines.length - 1, columnNumber: lines.at(-1)?.length ?? 0 };
}

/** An inline script's offsets count from its own start. Returns undefined unless just one of the scripts fits. */
export function offsetInHtml(
  html: string,
  { position, isWholeScript, functionName }: Pick<LongTask, 'position' | 'isWholeScript' | 'functionName'>,
): number | undefined {
  const offsets = [...html.matchAll(INLINE_SCRIPT)].flatMap(({ index, 1: tag = '', 2: written = '' }) => {
    // The HTML parser turns CRLF into LF.
    const code = written.replaceAll('\r\n', '\n');
    const before = code.slice(0, position);
    const fits = isWholeScript
      ? code.trim()
      : FUNCTION_START.test(code.slice(position)) && before.includes(functionName);
    const returns = written.includes('\r\n') ? before.split('\n').length - 1 : 0;
    return fits ? index + tag.length + position + returns : [];
  });
  return offsets.length === 1 ? offsets[0] : undefined;
}
