import type { Deadline } from '../../protocol/deadline.ts';
import { PortholeError } from '../../protocol/errors.ts';
import { verdict } from '../../protocol/grants.ts';
import { pageSize } from '../../protocol/paging.ts';
import type { Block } from '../../protocol/result.ts';
import type { RunSnapshot } from '../../protocol/runs.ts';
import { DEFAULT_WAIT_SECONDS, type TaskArgs, type TaskCall } from '../../protocol/tools/task-tools.ts';
import type { Caller } from '../calls/context/call.ts';
import { browserKindOf } from '../calls/context/permissions.ts';
import { until } from '../runtime/listeners.ts';
import type { Question } from '../workspace/questions.ts';
import { connection } from './connection.ts';
import type { RunRecord } from './record.ts';
import { listOfRuns, pageOfRun } from './run-text.ts';
import type { Run } from './run.ts';
import type { Runs } from './runs.ts';
import { ownerOf, startRun, type TaskDeps } from './start.ts';

type Waiting = Pick<TaskArgs<'run'>, 'wait' | 'timeout_seconds'>;

export async function runTaskTool(
  { tool, args }: TaskCall,
  caller: Caller,
  deadline: Deadline,
  deps: TaskDeps,
): Promise<Block[]> {
  const { runs } = deps;
  const snapshot = (record: RunRecord) => snapshotOf(record, runs.live.get(record.id), caller);
  const size = pageSize(caller.settings.maxResultBytes);
  function collect(record: RunRecord, offset?: number): Block[] {
    const { blocks, isAllTold } = pageOfRun(snapshot(record), size, offset);
    // Nobody reads the reply to a cancelled call.
    if (record.isOver && isAllTold && !deadline.signal.aborted) runs.release(record.id);
    return blocks;
  }
  async function awaited(record: RunRecord, waiting: Waiting): Promise<Block[]> {
    await untilEndedOrAsking(record, waiting, runs, deadline);
    return collect(record);
  }

  switch (tool) {
    case 'run':
      return awaited(await startRun({ ...args, mode: args.mode ?? 'ask' }, caller, deadline, deps), args);
    case 'extract':
      return awaited(
        await startRun({ ...args, mode: 'ask', schema: args.output_schema }, caller, deadline, deps),
        args,
      );
    case 'respond':
      return awaited(await respond(args, caller, runs, deadline), args);
    case 'status':
      if (args.run_id) return collect(runs.require(args.run_id, ownerOf(caller)), args.offset);
      return listOfRuns(runs.of(ownerOf(caller)).map(snapshot), size, args.offset);
    case 'abort': {
      const record = runs.require(args.run_id, ownerOf(caller));
      runs.live.get(record.id)?.abort();
      return collect(record);
    }
    case 'connection':
      return connection(caller, deps.models);
  }
}

const questionOf = (run: Run | undefined): Question | undefined => run?.caller.workspace.questions.get(run.question);

const whereToAnswer = (run: Run) => run.caller.workspace.source.messages.whereToAnswer;

/** Whether an agent may grant permissions to a run. The run's browser decides, as the agent may be using another. */
const mayPermit = (run: Run, { project }: Caller): boolean =>
  browserKindOf(run.caller.workspace) === 'disposable' || project.savedSettings().agentApproves;

function snapshotOf(record: RunRecord, run: Run | undefined, caller: Caller): RunSnapshot {
  const question = questionOf(run);
  if (record.isStoppedByPerson)
    return record.snapshot({ next: 'The person stopped this run. Do not start it again unless they ask.' });
  if (record.isOver) return record.snapshot();
  const going = run?.isPaused ? 'It is paused while the person has control.' : 'It goes on.';
  if (!run || !question) return record.snapshot({ next: `${going} Follow it with browser_status.` });
  const asking = { question: question.text, clarify_id: question.id };
  const passOn = 'Put this to the person, and give their answer to browser_respond.';
  if (question.kind === 'question') return record.snapshot({ ...asking, next: passOn });
  const next = mayPermit(run, caller)
    ? passOn
    : `Only the person can answer this, ${whereToAnswer(run)}. Tell them so, then follow it with browser_status.`;
  return record.snapshot({ ...asking, options: verdict.options, next });
}

async function respond(args: TaskArgs<'respond'>, caller: Caller, runs: Runs, deadline: Deadline): Promise<RunRecord> {
  const record = runs.require(args.run_id, ownerOf(caller));
  const run = runs.live.get(record.id);
  const question = questionOf(run);
  if (!run || question?.id !== args.clarify_id) {
    const now = question ? `It now asks ${question.id}` : `It is ${record.status}`;
    throw new PortholeError(
      'STALE_QUESTION',
      `The run does not wait on that question, so the answer was not used. ${now}: see browser_status.`,
    );
  }
  // Any agent may deny, as that grants nothing.
  if (question.kind === 'permission' && args.answer !== 'deny' && !mayPermit(run, caller)) {
    throw new PortholeError(
      'BLOCKED_BY_POLICY',
      `This browser is signed in, so only the person can permit that. Ask them to answer ${whereToAnswer(run)}.`,
    );
  }
  run.caller.workspace.questions.answer(question, args.answer);
  await until(runs.changes, () => run.question !== question.id, deadline.signal);
  return record;
}

/** Waits until the run ends, or asks something that the agent must pass on. Giving up the wait does not end the run. */
async function untilEndedOrAsking(record: RunRecord, waiting: Waiting, runs: Runs, deadline: Deadline) {
  if (waiting.wait === false) return;
  const isDue = () => record.isOver || questionOf(runs.live.get(record.id))?.isElicited === false;
  const afterMs = (waiting.timeout_seconds ?? DEFAULT_WAIT_SECONDS) * 1000;
  await deadline.waitAtMost(afterMs, ({ signal }) => until(runs.changes, isDue, signal));
}
