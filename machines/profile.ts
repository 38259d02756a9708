import { assign, setup } from 'xstate';
import type { EventOf } from '../protocol/events.ts';
import { DEFAULT_TIMINGS, type Timings } from '../protocol/timings.ts';
import { effect } from './effects.ts';

export interface ProfileContext {
  keep: boolean;
}

export const profileDelays = (timings: Timings) => ({ warningLapses: timings.warningMs });

/** Rule 8: whether a workspace keeps its sign-ins changes only after a warning, and then its browser restarts. */
export const profileChart = setup({
  types: { context: {} as ProfileContext, events: {} as EventOf<'profile'>, input: {} as ProfileContext },
  delays: profileDelays(DEFAULT_TIMINGS),
  guards: {
    isChange: ({ context, event }) => event.type === 'change.asked' && event.keep !== context.keep,
    confirmed: ({ event }) => event.type === 'change.answered' && event.confirmed,
  },
  actions: { flip: assign({ keep: ({ context }) => !context.keep }), restartBrowser: effect },
}).createMachine({
  id: 'profile',
  context: ({ input }) => input,
  initial: 'settled',
  states: {
    settled: { on: { 'change.asked': { guard: 'isChange', target: 'warning' } } },
    warning: {
      after: { warningLapses: 'settled' },
      on: {
        'change.answered': [
          { guard: 'confirmed', target: 'settled', actions: ['flip', 'restartBrowser'] },
          { target: 'settled' },
        ],
      },
    },
  },
});
