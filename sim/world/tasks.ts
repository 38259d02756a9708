import { handlePersonCommand } from '../../actors/workspace/person-commands.ts';
import { OWN_BROWSER } from '../../protocol/own-browser.ts';
import type { RunBoard } from '../../protocol/runs.ts';
import type { RunMode } from '../../protocol/runs.ts';
import type { TaskAction } from './actions.ts';
import { MARK } from './facts.ts';
import type { World } from './world.ts';

/** A task as its agent submitted it, and the answers that it really got. */
export interface Task {
  mark: string;
  workspace: string;
  mode: RunMode | 'extract';
  takesMs: number;
  /** Whether somebody has answered one of the task's permission requests with `once`. */
  isPermitted: boolean;
  /** The person has pressed Stop. */
  isStopped: boolean;
}

const NO_RUNS: RunBoard = { runs: [], questions: [] };

/** The tasks that agents hand over, and the people and agents who answer and stop them. */
export class Tasks {
  readonly all: Task[] = [];
  /** The workspaces in which somebody has answered `always`. */
  readonly trusting = new Set<string>();

  constructor(private readonly world: World) {}

  /** Returns the task whose marker appears in this text or call. */
  markedIn(thing: unknown): Task | undefined {
    return this.all.length ? this.all[Number(/task(\d+)x/.exec(JSON.stringify(thing))?.[1])] : undefined;
  }

  /** What the person would see. */
  boardOf(name: string): RunBoard {
    const workspace = this.all.length ? this.world.workspace(name) : undefined;
    return (workspace && this.world.host?.supervisor?.runs.boardOf(workspace)) ?? NO_RUNS;
  }

  liveIn(workspace: string): RunBoard['runs'] {
    return this.boardOf(workspace).runs.filter(({ status }) => status === 'running' || status === 'needs_user_input');
  }

  /** Returns whether there was anything to act on. */
  perform(action: TaskAction): boolean {
    const { agents } = this.world;
    if (action.change === 'start') {
      const { workspace, mode, moves, takesMs = 10 } = action;
      const mark = `${MARK}task${this.all.length}x`;
      this.all.push({ mark, workspace, mode, takesMs, isPermitted: false, isStopped: false });
      const args = { task: [mark, ...moves].join(' '), timeout_seconds: 1 };
      if (mode === 'extract') agents.send(action, 'run', ['extract', { ...args, output_schema: {} }]);
      else agents.send(action, 'run', ['run', { ...args, mode }]);
      return true;
    }

    const workspace = this.world.workspace(action.workspace);
    const question = this.boardOf(action.workspace).questions.find(({ run }) => run && action.change === 'answer');
    const run = this.liveIn(action.workspace).findLast(({ id }) => action.change === 'stop' || id === question?.run);
    const task = this.markedIn(run?.task);
    if (!workspace || !run || !task) return false;
    if (action.change === 'stop') {
      task.isStopped ||= action.by === 'person';
      if (action.by === 'person') handlePersonCommand(workspace, { type: 'run.stop', run: run.id });
      else agents.send(action, 'abort', ['abort', { run_id: run.id }]);
    } else if (question) {
      const { answer } = action;
      // In the person's own browser, an agent's word counts for nothing.
      const permits = question.kind === 'permission' && (action.by === 'person' || action.workspace !== OWN_BROWSER);
      task.isPermitted ||= permits && answer === 'once';
      if (permits && answer === 'always') this.trusting.add(action.workspace);
      if (action.by === 'person')
        handlePersonCommand(workspace, { type: 'question.answer', question: question.id, answer });
      else
        agents.send(action, 'respond', ['respond', { run_id: run.id, clarify_id: question.id, answer, wait: false }]);
    }
    return true;
  }
}
