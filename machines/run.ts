import { assign, setup } from 'xstate';
import type { EventOf } from '../protocol/events.ts';
import { DEFAULT_TIMINGS, type Timings } from '../protocol/timings.ts';
import { effect, effectWith, theEvent } from './effects.ts';

export const MAX_STEPS = 60;
export const MAX_REPAIRS = 2;
const MAX_RETRIES = 4;

export type RunFailure =
  | 'overdue'
  | 'outOfSteps'
  | 'modelSilent'
  | 'modelFailed'
  | 'misfit'
  | 'unanswered'
  | 'neverResumed'
  | 'tabGone'
  | 'browserGone';

export interface RunInput {
  /** The id of the workspace that started the run. Only that workspace's agents can see the run. */
  owner: string;
}

export interface RunContext extends RunInput {
  /** The tool name of each step that has begun, which is all that a later host can recover of the steps. */
  taken: string[];
  /** The calls of the model's last reply that have not begun. */
  pending: number;
  repairs: number;
  retries: number;
  /** The provider's Retry-After delay. */
  retryAfterMs: number;
  question: string | null;
  /** Whether the person has control. Absent until they first take it. */
  isPaused?: boolean;
}

export const runDelays = (timings: Timings) => ({
  runDeadline: timings.runMs,
  modelDeadline: timings.modelMs,
  questionLapses: timings.questionMs,
  backoff: ({ context }: { context: RunContext }) =>
    Math.max(context.retryAfterMs, timings.backoffMs * 2 ** (context.retries - 1)),
});

const fail = (failure: RunFailure) =>
  ({ target: '#run.failed', actions: { type: 'explain', params: { failure } } }) as const;

/** Rule 11: a run takes one step at a time, none while it asks, is paused or has ended, and it always ends. */
export const runChart = setup({
  types: { context: {} as RunContext, events: {} as EventOf<'run'>, input: {} as RunInput },
  delays: runDelays(DEFAULT_TIMINGS),
  guards: {
    isPaused: ({ context }) => context.isPaused === true,
    nonePending: ({ context }) => context.pending === 0,
    outOfSteps: ({ context }) => context.taken.length >= MAX_STEPS,
    mayRepair: ({ context }) => context.repairs < MAX_REPAIRS,
    mayRetry: ({ context }) => context.retries < MAX_RETRIES,
  },
  actions: {
    noteCalls: assign((_, { count }: { count: number }) => ({ pending: count, retries: 0 })),
    noteStep: assign(({ context }, { tool }: { tool: string }) => ({
      taken: [...context.taken, tool],
      pending: context.pending - 1,
    })),
    countRepair: assign(({ context }) => ({ repairs: context.repairs + 1, retries: 0 })),
    countRetry: assign(({ context }, { afterMs }: { afterMs: number }) => ({
      retries: context.retries + 1,
      retryAfterMs: afterMs,
    })),
    notePause: assign(({ event }) => ({ isPaused: event.type === 'run.paused' })),
    noteQuestion: assign((_, { question }: { question: string }) => ({ question })),

    holdBrowser: effect,
    think: effect,
    stopThinking: effect,
    takeStep: effect,
    resume: effect,
    explain: effectWith<{ failure: RunFailure }>(),
    finish: effect,
  },
}).createMachine({
  id: 'run',
  context: ({ input }) => ({
    ...input,
    taken: [],
    pending: 0,
    repairs: 0,
    retries: 0,
    retryAfterMs: 0,
    question: null,
  }),
  initial: 'working',
  on: {
    'run.aborted': '.aborted',
    'tab.lost': fail('tabGone'),
    'browser.gone': fail('browserGone'),
    'run.paused': { actions: 'notePause' },
    'run.resumed': { actions: 'notePause' },
  },
  states: {
    working: {
      entry: 'holdBrowser',
      initial: 'thinking',
      after: { runDeadline: fail('overdue') },
      states: {
        thinking: {
          entry: 'think',
          exit: 'stopThinking',
          after: { modelDeadline: fail('modelSilent') },
          on: {
            'model.called': { target: 'choosing', actions: { type: 'noteCalls', params: theEvent } },
            'model.concluded': '#run.completed',
            'model.misfit': [
              { guard: 'mayRepair', target: 'thinking', reenter: true, actions: 'countRepair' },
              fail('misfit'),
            ],
            'model.busy': [
              { guard: 'mayRetry', target: 'backingOff', actions: { type: 'countRetry', params: theEvent } },
              fail('modelFailed'),
            ],
            'model.failed': fail('modelFailed'),
          },
        },
        backingOff: { after: { backoff: 'thinking' } },
        choosing: {
          always: [
            { guard: 'isPaused', target: '#run.paused' },
            { guard: 'nonePending', target: 'thinking' },
            { guard: 'outOfSteps', ...fail('outOfSteps') },
            { target: 'acting', actions: 'takeStep' },
          ],
        },
        acting: {
          on: {
            'step.began': { actions: { type: 'noteStep', params: theEvent } },
            'step.ended': 'choosing',
            'question.asked': { target: '#run.asking', actions: { type: 'noteQuestion', params: theEvent } },
          },
        },
      },
    },
    asking: {
      entry: 'holdBrowser',
      after: { questionLapses: fail('unanswered') },
      on: { 'question.answered': { target: 'working.acting', actions: 'resume' } },
    },
    paused: {
      entry: 'holdBrowser',
      after: { questionLapses: fail('neverResumed') },
      on: { 'run.resumed': { target: 'working.choosing', actions: 'notePause' } },
    },
    completed: { type: 'final', entry: 'finish' },
    failed: { type: 'final', entry: 'finish' },
    aborted: { type: 'final', entry: 'finish' },
  },
});
