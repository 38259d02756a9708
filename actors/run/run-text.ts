// Fits runs into the replies of the task tools.
import { pageOfItems, pageOfText, sizeOf } from '../../protocol/paging.ts';
import { json, type Block } from '../../protocol/result.ts';
import type { RunSnapshot } from '../../protocol/runs.ts';
import { within } from './record.ts';

const MAX_LISTED_CHARS = 400;

const MORE = 'This run is cut to fit the reply. For all of its JSON, in parts, call browser_status with offset=0.';

const sizeOfJson = (value: unknown) => sizeOf(JSON.stringify(value));

/** Without `offset`, the reply is one JSON object, cut if it must be. With it, it is a part of the whole run's JSON. */
export function pageOfRun(run: RunSnapshot, size: number, offset?: number): { blocks: Block[]; isAllTold: boolean } {
  if (offset !== undefined) {
    const blocks = pageOfText(JSON.stringify(run), size, offset, '');
    return { blocks, isAllTold: blocks.length === 1 };
  }
  const isAllTold = sizeOfJson(run) <= size;
  return { blocks: [json(isAllTold ? run : shortened(run, size))], isAllTold };
}

/** The steps go first. Data that fits a schema is then whole or absent, as a part of it would not fit that schema. */
function shortened({ result, ...run }: RunSnapshot, size: number): RunSnapshot {
  const rest: RunSnapshot = { ...run, next: run.next ? `${run.next} ${MORE}` : MORE, steps: [], truncated: true };
  if (sizeOfJson({ ...rest, result }) <= size) return { ...rest, result };
  const room = size - sizeOfJson({ ...rest, result: '' });
  return typeof result === 'string' && room > 0 ? { ...rest, result: within(result, room) } : rest;
}

export const listOfRuns = (runs: RunSnapshot[], size: number, offset?: number): Block[] =>
  pageOfItems(runs.map(inBrief), size, offset, '');

function inBrief({ run_id, status, result, error, question, clarify_id, steps, truncated }: RunSnapshot): RunSnapshot {
  const brief = { run_id, status, result, error, question, clarify_id, steps, truncated };
  if (JSON.stringify(brief).length <= MAX_LISTED_CHARS) return brief;
  const fits = (value: unknown) => JSON.stringify(value ?? null).length <= MAX_LISTED_CHARS;
  return {
    ...brief,
    result: fits(result) ? result : undefined,
    error: error?.slice(0, MAX_LISTED_CHARS).toWellFormed(),
    question: question?.slice(0, MAX_LISTED_CHARS).toWellFormed(),
    steps: [],
    truncated: true,
  };
}
