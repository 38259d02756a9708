// Rule 11, judged by what pages and models really received, and by what the person saw and answered.
import type { ShownRun } from '../../protocol/runs.ts';
import type { FakePage } from '../fakes/page.ts';
import type { Task } from '../world/tasks.ts';
import type { World } from '../world/world.ts';
import { must, type Invariant } from './invariant.ts';

export const MOST_STEPS = 60;
export const MOST_MISFITS = 3;

export const shownOf = (world: World, { workspace, mark }: Task): ShownRun | undefined =>
  world.tasks.boardOf(workspace).runs.find(({ task }) => task.startsWith(mark));

export const isLive = (run: ShownRun | undefined): boolean =>
  run?.status === 'running' || run?.status === 'needs_user_input';

export const actsOnlyAsPermitted: Invariant = {
  name: 'Rule 11: a run acts only in act mode, and only once that is permitted',
  watch: ({ tasks }) => ({
    onFact(fact) {
      const task =
        fact.type === 'work.began' && fact.work.request.tool === 'click' && tasks.markedIn(fact.work.request);
      if (!task) return;
      must(task.mode === 'act', () => `${task.mark} clicked in ${task.mode} mode`);
      must(task.isPermitted || tasks.trusting.has(task.workspace), () => `${task.mark} clicked without permission`);
    },
  }),
};

export const oneStepAtATime: Invariant = {
  name: 'Rule 11: a tab has one run, which takes each step once, and none while it asks or after its end',
  watch(world) {
    const { tasks } = world;
    const notes = new Map<Task, { owed: number; misfits: number; page?: FakePage }>();
    const notesOn = (task: Task) => notes.get(task) ?? notes.set(task, { owed: 0, misfits: 0 }).get(task);
    return {
      onFact(fact) {
        if (fact.type === 'host.ended') notes.clear();
        const task = tasks.markedIn(fact.type === 'work.began' ? fact.work.request : 'mark' in fact && fact.mark);
        const own = task && notesOn(task);
        if (!task || !own) return;
        if (fact.type === 'model.replied') {
          own.owed = fact.calls;
          own.misfits += Number(fact.move === 'misfit');
          return must(own.misfits <= MOST_MISFITS, () => `${task.mark} was repaired ${own.misfits - 1} times`);
        }
        const status = shownOf(world, task)?.status;
        must(status === 'running' && !task.isStopped, () => `${task.mark} went on while it was ${status ?? 'over'}`);
        if (fact.type !== 'work.began') return;
        must((own.owed -= 1) >= 0, () => `${task.mark} took a step that its model had not asked for`);
        must(
          !fact.beside.some(({ request }) => tasks.markedIn(request) === task),
          () => `${task.mark} took two steps at once`,
        );
        own.page = fact.work.page;
        for (const [other, { page }] of notes)
          must(
            other === task || page !== own.page || !isLive(shownOf(world, other)),
            () => `${own.page?.id ?? ''} has two runs`,
          );
      },
      afterStep() {
        for (const [task, { page }] of world.isAtRest ? notes : []) {
          const works = [...(page?.running ?? [])].some(({ request }) => tasks.markedIn(request) === task);
          must(!works || isLive(shownOf(world, task)), () => `a step of ${task.mark} goes on after the run's end`);
        }
      },
    };
  },
};

export const runsEnd: Invariant = {
  name: 'Rule 11: a run keeps its browser awake, stays within its bounds, and ends',
  watch(world) {
    const { runMs, questionMs } = world.timings;
    const phases = new Map<string, { phase: string; since: number }>();
    return {
      afterStep() {
        for (const workspace of world.tasks.all.length ? world.workspaceNames : []) {
          const { runs, questions } = world.tasks.boardOf(workspace);
          for (const run of runs) {
            must(run.steps.length <= MOST_STEPS, () => `${run.id} took ${run.steps.length} steps`);
            const question = questions.find((open) => open.run === run.id);
            must(
              !question === (run.status !== 'needs_user_input'),
              () => `${run.id} is ${run.status} at odds with its question`,
            );
            if (!isLive(run)) continue;
            const isPaused = world.workspace(workspace)?.runs.get(run.id)?.isPaused;
            const phase = question?.id ?? (isPaused ? 'paused' : 'working');
            const last = phases.get(run.id);
            const since = last?.phase === phase ? last.since : world.now;
            phases.set(run.id, { phase, since });
            if (!world.isAtRest) continue;
            must(
              world.now - since < (question ? questionMs : runMs + (isPaused ? questionMs : 0)),
              () => `${run.id} is ${run.status} for too long`,
            );
            must(!world.browserOf(workspace)?.frozen, () => `the browser of ${run.id} is frozen`);
            must(!world.tasks.markedIn(run.task)?.isStopped, () => `${run.id} goes on after Stop`);
          }
        }
      },
      onSettled() {
        for (const name of world.workspaceNames)
          must(world.tasks.liveIn(name).length === 0, () => `a run in ${name} never ended`);
      },
    };
  },
};

export const runsPause: Invariant = {
  name: 'Rule 11: a run begins no step while the person has control',
  watch(world) {
    /** By workspace: how many steps each run had begun once the actors knew that the person had taken control. */
    const held = new Map<string, { isKnown: boolean; steps: Map<string, number> }>();
    return {
      onFact(fact) {
        if (fact.type === 'host.ended' || fact.type === 'browser.destroyed') held.clear();
        if (fact.type !== 'action') return;
        const { action } = fact;
        if (action.do === 'takeControl') held.set(action.workspace, { isKnown: false, steps: new Map() });
        if (action.do === 'handBack' || action.do === 'leave' || action.do === 'vanish') held.delete(action.workspace);
      },
      afterStep() {
        for (const [workspace, control] of held) {
          if (!world.browserOf(workspace)?.isAlive) held.delete(workspace);
          else if ((control.isKnown ||= world.areEventsDelivered)) {
            for (const { id, steps } of world.tasks.liveIn(workspace)) {
              must(
                steps.length === (control.steps.get(id) ?? steps.length),
                () => `${id} began a step under the person's control`,
              );
              control.steps.set(id, steps.length);
            }
          }
        }
      },
    };
  },
};
