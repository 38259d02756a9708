import { assign, setup } from 'xstate';
import type { EventOf } from '../protocol/events.ts';
import { DEFAULT_TIMINGS, type Timings } from '../protocol/timings.ts';
import { effect, effectWith, theEvent } from './effects.ts';

export interface PickerContext {
  call: string;
  tab: string;
}

export type PickEnding = 'clicked' | 'escaped' | 'abandoned' | 'tabGone' | 'timedOut';

export const pickerDelays = (timings: Timings) => ({ giveUpAfter: timings.pickMs });

const end = (ending: PickEnding) => ({ target: 'idle', actions: { type: 'answer', params: { ending } } }) as const;

/** Rule 6: one pick at a time in a workspace, and it ends once. */
export const pickerChart = setup({
  types: { context: {} as PickerContext, events: {} as EventOf<'picker'> },
  delays: pickerDelays(DEFAULT_TIMINGS),
  guards: {
    isThisPick: ({ context, event }) => 'call' in event && event.call === context.call,
    isThisTab: ({ context, event }) => 'tab' in event && event.tab === context.tab,
  },
  actions: {
    remember: assign((_, { call, tab }: PickerContext) => ({ call, tab })),
    startPicking: effect,
    stopPicking: effect,
    answer: effectWith<{ ending: PickEnding }>(),
  },
}).createMachine({
  id: 'picker',
  context: { call: '', tab: '' },
  initial: 'idle',
  states: {
    idle: { on: { 'pick.requested': { target: 'picking', actions: { type: 'remember', params: theEvent } } } },
    picking: {
      entry: 'startPicking',
      exit: 'stopPicking',
      after: { giveUpAfter: end('timedOut') },
      on: {
        'pick.clicked': end('clicked'),
        'pick.abandoned': { guard: 'isThisPick', ...end('abandoned') },
        'pick.escaped': end('escaped'),
        'tab.closed': { guard: 'isThisTab', ...end('tabGone') },
      },
    },
  },
});
