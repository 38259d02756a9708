import { assign, not, setup } from 'xstate';
import type { EventOf } from '../protocol/events.ts';
import { DEFAULT_TIMINGS, type Timings } from '../protocol/timings.ts';
import { effect } from './effects.ts';

export const hostDelays = (timings: Timings) => ({ exitAfter: timings.idleExitMs });

const count = (change: number) => ({ actions: { type: 'count', params: { change } } }) as const;

/** The host offers to exit once it has had no client and no browser for `exitAfter`. */
export const hostChart = setup({
  types: { context: {} as { reasons: number }, events: {} as EventOf<'host'> },
  delays: hostDelays(DEFAULT_TIMINGS),
  guards: { needed: ({ context }) => context.reasons > 0 },
  actions: {
    count: assign(({ context }, { change }: { change: number }) => ({ reasons: context.reasons + change })),
    offerToExit: effect,
  },
}).createMachine({
  id: 'host',
  context: { reasons: 0 },
  initial: 'unneeded',
  on: {
    'client.joined': count(1),
    'client.left': count(-1),
    'browser.launched': count(1),
    'browser.removed': count(-1),
  },
  states: {
    needed: { always: { guard: not('needed'), target: 'unneeded' } },
    unneeded: { always: { guard: 'needed', target: 'needed' }, after: { exitAfter: { actions: 'offerToExit' } } },
  },
});
