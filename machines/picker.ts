import { assign, setup } from 'xstate';
import type { EventOf } from '../protocol/events.ts';
import { DEFAULT_TIMINGS, type Timings } from '../protocol/timings.ts';
import { effect, effectWith, theEvent } from './effects.ts';

export interface PickerContext {
  call: string;
  tab: string;
}

export type PickEnding = 'clicked' | 'escaped' | 'abandoned' | 'tabGone' | 'timedOut' | 'noting';

export const pickerDelays = (timings: Timings) => ({ giveUpAfter: timings.pickMs });

const end = (ending: PickEnding) => ({ target: 'idle', actions: { type: 'answer', params: { ending } } }) as const;
const startPick = { target: 'picking', actions: { type: 'remember', params: theEvent<PickerContext> } } as const;
const rememberTab = { type: 'rememberTab', params: theEvent<{ tab: string }> } as const;

/** Rule 6: one pick at a time in a workspace, and it ends once. The person marks elements for a note of their own in `marking`. */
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
    rememberTab: assign((_, { tab }: { tab: string }) => ({ tab })),
    startMarking: effect,
    stopMarking: effect,
    answer: effectWith<{ ending: PickEnding }>(),
  },
}).createMachine({
  id: 'picker',
  context: { call: '', tab: '' },
  initial: 'idle',
  states: {
    idle: { on: { 'pick.requested': startPick, 'note.began': { target: 'marking', actions: rememberTab } } },
    picking: {
      entry: 'startPicking',
      exit: 'stopPicking',
      after: { giveUpAfter: end('timedOut') },
      on: {
        'pick.clicked': end('clicked'),
        'pick.abandoned': { guard: 'isThisPick', ...end('abandoned') },
        'pick.escaped': end('escaped'),
        'tab.closed': { guard: 'isThisTab', ...end('tabGone') },
        'note.began': { target: 'marking', actions: [end('noting').actions, rememberTab] },
      },
    },
    marking: {
      entry: 'startMarking',
      exit: 'stopMarking',
      on: {
        'note.ended': 'idle',
        'tab.closed': { guard: 'isThisTab', target: 'idle' },
        // A pick's turn comes during a note only if the person asks for it, or has turned away.
        'pick.requested': startPick,
      },
    },
  },
});
