// Liveness of runs: each moves on as soon as it can, and ends promptly for each of its causes, and for no other.
import type { ShownRun } from '../../protocol/runs.ts';
import type { FakePage } from '../fakes/page.ts';
import type { Task } from '../world/tasks.ts';
import { inEachWorkspace, PROMPT_MS } from './calm.ts';
import { must } from './invariant.ts';
import { isHeldByCall } from './progress.ts';
import { isLive, MOST_MISFITS, MOST_STEPS, shownOf } from './runs.ts';

const MOST_RETRIES = 4;

interface Notes {
  beganAt: number;
  /** The model's request that has had no reply yet. */
  thinking?: { since: number; signal: AbortSignal };
  /** The ending that the model's last reply calls for. */
  due?: 'completed' | 'MODEL_FAILED';
  retries: number;
  retryAt: number;
  misfits: number;
  calls: number;
  page?: FakePage;
  movesBy?: number;
}

const endingOf = ({ status, ending }: ShownRun) => (status === 'failed' ? ending?.split(':')[0] : status);

export const runsProceed = inEachWorkspace(
  'Rule 11: a run moves on promptly, and ends for the cause that it names',
  (world, workspace, person) => {
    const { runMs, modelMs, questionMs, backoffMs, touchMs } = world.timings;
    const live = new Map<Task, Notes>();

    function noteReply(task: Task, own: Notes, move: string, calls: number): void {
      own.thinking = undefined;
      own.calls += calls;
      own.retries = move === 'busy' ? own.retries + 1 : 0;
      if (move === 'busy') own.retryAt = world.now + backoffMs * 2 ** (own.retries - 1);
      const isMisfit = move === 'misfit' && task.mode === 'extract';
      own.misfits += Number(isMisfit);
      if (move === 'fail' || own.retries > MOST_RETRIES || own.misfits >= MOST_MISFITS) own.due = 'MODEL_FAILED';
      else if (move === 'done' || (move === 'misfit' && !isMisfit)) own.due = 'completed';
    }

    function mayWait(own: Notes, run: ShownRun): boolean {
      const browser = world.browserOf(workspace);
      const pages = browser?.pages ?? [];
      if (own.thinking || world.now < own.retryAt || run.status === 'needs_user_input') return true;
      if (person.control || pages.some(({ isPrivate }) => isPrivate)) return true;
      if (run.steps.at(-1)?.outcome !== 'running') return false;
      return browser?.hung === true || isHeldByCall(browser) || world.now < person.touchedAt + touchMs;
    }

    function checkEnding(task: Task, own: Notes, run: ShownRun, hasClosedTab: boolean): void {
      const isSilent = world.now >= (own.thinking?.since ?? Infinity) + modelMs;
      const isLost = world.stateOf(workspace) !== 'running';
      const ending = endingOf(run);
      if (isLive(run))
        return must(
          !own.due && !isSilent && !isLost && !own.page?.closed,
          () => `${run.id} goes on, and should have ended`,
        );
      const causes: Record<string, boolean> = {
        completed: own.due === 'completed' && run.steps.length === own.calls,
        aborted: task.isStopped || world.calls.some(({ tool, sentAt }) => tool === 'abort' && sentAt === world.now),
        MODEL_FAILED: own.due === 'MODEL_FAILED' || isSilent,
        TIMEOUT: world.now >= own.beganAt + Math.min(runMs, questionMs),
        LIMIT_REACHED: run.steps.length === MOST_STEPS,
        TAB_NOT_FOUND: hasClosedTab,
        BROWSER_RESTARTED: isLost,
        EXTENSION_UNAVAILABLE: isLost,
      };
      must(causes[ending ?? ''], () => `${run.id} ended with ${ending ?? 'no reason'}, which had no cause`);
      must(own.thinking?.signal.aborted !== false, () => `the model of ${run.id} is still being asked`);
    }

    return {
      onTime() {
        for (const [{ mark }, { movesBy = Infinity }] of live)
          must(world.now <= movesBy, () => `${mark} waits for nothing`);
      },
      onFact(fact) {
        const task = world.tasks.markedIn(fact.type === 'work.began' ? fact.work.request : 'mark' in fact && fact.mark);
        if (task?.workspace !== workspace) return;
        const own = live.get(task) ?? { beganAt: world.now, retries: 0, retryAt: 0, misfits: 0, calls: 0 };
        live.set(task, own);
        if (fact.type === 'work.began') own.page = fact.work.page;
        if (fact.type === 'model.replied') noteReply(task, own, fact.move, fact.calls);
        if (fact.type !== 'model.asked') return;
        must(world.now >= own.retryAt, () => `the busy model of ${task.mark} is asked again too soon`);
        own.thinking = { since: world.now, signal: fact.signal };
      },
      atRest(facts) {
        for (const [task, own] of live) {
          const run = shownOf(world, task);
          if (run)
            checkEnding(
              task,
              own,
              run,
              facts.some(({ type }) => type === 'page.closed'),
            );
          if (!run || !isLive(run)) live.delete(task);
          else own.movesBy = mayWait(own, run) ? undefined : (own.movesBy ?? world.now + PROMPT_MS);
        }
        const asked = new Set([...live.keys()].map(({ mark }) => mark));
        for (const { id, task } of world.tasks.liveIn(workspace))
          must(asked.has(task.split(' ')[0] ?? ''), () => `${id} has never asked its model`);
      },
    };
  },
);
