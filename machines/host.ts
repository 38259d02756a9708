import { assign, not, setup } from 'xstate';
import type { EventOf } from '../protocol/events.ts';
import { DEFAULT_TIMINGS, type Timings } from '../protocol/timings.ts';
import { effect, theEvent } from './effects.ts';

export const hostDelays = ({ idleExitMs, timelineMs }: Timings) => ({
  exitAfter: idleExitMs,
  timelinesExpire: Math.max(idleExitMs, timelineMs),
});

const count = (change: number) => ({ actions: { type: 'count', params: { change } } }) as const;

/** The host offers to exit once it has had no client and no browser for `exitAfter`, or longer if it holds a timeline. */
export const hostChart = setup({
  types: { context: {} as { reasons: number; timelines?: number }, events: {} as EventOf<'host'> },
  delays: hostDelays(DEFAULT_TIMINGS),
  guards: { needed: ({ context }) => context.reasons > 0, holdsTimeline: ({ context }) => Boolean(context.timelines) },
  actions: {
    count: assign(({ context }, { change }: { change: number }) => ({ reasons: context.reasons + change })),
    countTimelines: assign(({ context: { timelines = 0 } }, { isEmpty }: { isEmpty: boolean }) => ({
      timelines: timelines + (isEmpty ? -1 : 1),
    })),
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
    'timeline.changed': { actions: { type: 'countTimelines', params: theEvent } },
  },
  states: {
    needed: { always: { guard: not('needed'), target: 'unneeded' } },
    unneeded: {
      always: { guard: 'needed', target: 'needed' },
      after: {
        exitAfter: { guard: not('holdsTimeline'), actions: 'offerToExit' },
        timelinesExpire: { guard: 'holdsTimeline', actions: 'offerToExit' },
      },
    },
  },
});
