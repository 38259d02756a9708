import { Deadline } from '../../protocol/deadline.ts';
import { PortholeError } from '../../protocol/errors.ts';
import { verdict } from '../../protocol/grants.ts';
import { json, type Block } from '../../protocol/result.ts';
import type { RunSnapshot } from '../../protocol/runs.ts';
import { DEFAULT_WAIT_SECONDS, type TaskArgs, type TaskCall } from '../../protocol/tools/task-tools.ts';
import type { Caller } from '../calls/context/call.ts';
import { kindOf } from '../calls/context/permissions.ts';
import { connection } from './connection.ts';
import { whereToAnswer, type Question } from '../workspace/questions.ts';
import type { RunRecord } from './record.ts';
import { ownerOf, startRun, type Perform } from './start.ts';

const MAX_LISTED_CHARS = 400;

type Waiting = Pick<TaskArgs<'run'>, 'wait' | 'timeout_seconds'>;

export async function runTaskTool(
  { tool, args }: TaskCall,
  caller: Caller,
  cancellation: AbortSignal,
  perform: Perform,
): Promise<Block[]> {
  const { runs } = caller.workspace.runtime;
  const told = (record: RunRecord) => [json(snapshotOf(record, caller))];
  const awaited = (record: RunRecord, waiting: Waiting) =>
    untilNews(record, waiting, caller, cancellation).then(() => told(record));

  switch (tool) {
    case 'run':
      return awaited(await startRun({ ...args, mode: args.mode ?? 'ask' }, caller, cancellation, perform), args);
    case 'extract':
      return awaited(
        await startRun({ ...args, mode: 'ask', schema: args.output_schema }, caller, cancellation, perform),
        args,
      );
    case 'respond':
      return awaited(await respond(args, caller, cancellation), args);
    case 'status':
      if (args.run_id) return told(runs.require(args.run_id, ownerOf(caller)));
      return [json(runs.of(ownerOf(caller)).map((record) => inBrief(snapshotOf(record, caller))))];
    case 'abort': {
      const record = runs.require(args.run_id, ownerOf(caller));
      runs.live.get(record.id)?.abort();
      return told(record);
    }
    case 'connection':
      return connection(caller);
  }
}

function questionOf({ id }: RunRecord, { workspace }: Caller): Question | undefined {
  const { runs } = workspace.runtime;
  return runs.questions.get(runs.live.get(id)?.question ?? null);
}

/** It is judged by the run's own browser, as the agent that answers may be connected to another. */
function mayPermit({ id }: RunRecord, { workspace, project }: Caller): boolean {
  const { runs, delegation } = workspace.runtime;
  const starter = runs.live.get(id)?.caller;
  return (starter && kindOf(starter) === 'disposable') || delegation.savedFor(project).agentApproves;
}

function snapshotOf(record: RunRecord, caller: Caller): RunSnapshot {
  const question = questionOf(record, caller);
  if (record.isOver) return record.snapshot();
  if (!question) return record.snapshot({ next: 'It goes on. Follow it with browser_status.' });
  const asking = { question: question.text, clarify_id: question.id };
  const relay = 'Put this to the person, and give their answer to browser_respond.';
  if (question.kind === 'question') return record.snapshot({ ...asking, next: relay });
  const next = mayPermit(record, caller)
    ? relay
    : `Only the person can answer this, ${whereToAnswer(caller)}. Tell them so, then follow it with browser_status.`;
  return record.snapshot({ ...asking, options: verdict.options, next });
}

/** So that the list of all runs stays within the bound on text. */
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

async function respond(args: TaskArgs<'respond'>, caller: Caller, cancellation: AbortSignal): Promise<RunRecord> {
  const { runs } = caller.workspace.runtime;
  const record = runs.require(args.run_id, ownerOf(caller));
  const question = questionOf(record, caller);
  if (question?.id !== args.clarify_id) {
    const now = question ? `It now asks ${question.id}` : `It is ${record.status}`;
    throw new PortholeError(
      'STALE_QUESTION',
      `The run does not wait on that question, so the answer was not used. ${now}: see browser_status.`,
    );
  }
  // To deny takes nothing from the person.
  if (question.kind === 'permission' && args.answer !== 'deny' && !mayPermit(record, caller)) {
    throw new PortholeError(
      'BLOCKED_BY_POLICY',
      `This browser is signed in, so only the person can permit that. Ask them to answer ${whereToAnswer(caller)}.`,
    );
  }
  runs.questions.answer(question, args.answer);
  await runs.until(() => runs.live.get(record.id)?.question !== question.id, cancellation);
  return record;
}

/** Until the run ends, or asks something that the agent must pass on. Neither a timeout nor a cancellation ends the run. */
async function untilNews(record: RunRecord, waiting: Waiting, caller: Caller, cancellation: AbortSignal) {
  if (waiting.wait === false) return;
  const { runs, clock } = caller.workspace.runtime;
  const afterMs = (waiting.timeout_seconds ?? DEFAULT_WAIT_SECONDS) * 1000;
  const hasNews = () => record.isOver || questionOf(record, caller)?.isElicited === false;
  await new Deadline(clock, cancellation).waitAtMost(afterMs, ({ signal }) => runs.until(hasNews, signal));
}
