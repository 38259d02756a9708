import { assign, setup } from 'xstate';
import type { EventOf } from '../protocol/events.ts';
import { DEFAULT_TIMINGS, type Timings } from '../protocol/timings.ts';
import { effect, effectWith, including, theEvent, without } from './effects.ts';

export interface ControlContext {
  /** The tabs that the person controls: the first one, those they moved to, and the pop-ups of those. */
  tabs: string[];
  viewer: string | null;
  /** The `handoff` calls that wait for the person now. */
  waiting: string[];
  /** Whether an agent requested the handoff, and so must be notified when it ends. */
  asked: boolean;
}

export type HandoffEnding = 'handedBack' | 'lapsed';

export const controlDelays = (timings: Timings) => ({
  requestLapses: 2 * timings.handoffMs,
  newsLapses: timings.handoffMs,
});

const holdTab = [
  { type: 'addTab', params: theEvent<{ tab: string }> },
  { type: 'holdTab', params: theEvent<{ tab: string }> },
] as const;
const wait = { type: 'addWaiter', params: theEvent<{ call: string }> } as const;
const take = [{ type: 'noteViewer', params: theEvent<{ viewer: string }> }, ...holdTab] as const;
const end = (ending: HandoffEnding) => ({ target: 'shared', actions: { type: 'answer', params: { ending } } }) as const;

/** Rule 10: while the person has control, or has been asked to take it, their tabs are closed to agents. */
export const controlChart = setup({
  types: { context: {} as ControlContext, events: {} as EventOf<'control'> },
  delays: controlDelays(DEFAULT_TIMINGS),
  guards: {
    isHeldTab: ({ context, event }) => 'tab' in event && context.tabs.includes(event.tab),
    isPopUpOfHeldTab: ({ context, event }) => 'opener' in event && context.tabs.some((tab) => tab === event.opener),
    isHolder: ({ context, event }) => 'viewer' in event && event.viewer === context.viewer,
    askerIsAway: ({ context }) => context.asked && context.waiting.length === 0,
  },
  actions: {
    addTab: assign(({ context }, { tab }: { tab: string }) => ({ tabs: including(context.tabs, tab) })),
    noteViewer: assign((_, { viewer }: { viewer: string }) => ({ viewer })),
    addWaiter: assign(({ context }, { call }: { call: string }) => ({
      waiting: [...context.waiting, call],
      asked: true,
    })),
    dropWaiter: assign(({ context }, { call }: { call: string }) => ({ waiting: without(context.waiting, call) })),
    reset: assign({ tabs: [], viewer: null, waiting: [], asked: false }),

    holdTab: effectWith<{ tab: string }>(),
    releaseTabs: effect,
    answer: effectWith<{ ending: HandoffEnding }>(),
  },
}).createMachine({
  id: 'control',
  context: { tabs: [], viewer: null, waiting: [], asked: false },
  initial: 'shared',
  states: {
    shared: {
      entry: 'reset',
      initial: 'quiet',
      on: {
        'handoff.requested': { target: 'persons.requested', actions: [wait, ...holdTab] },
        'person.took': { target: 'persons.taken', actions: take },
      },
      states: {
        quiet: {},
        // The person finished between two `handoff` calls, so the next call returns that result instead of asking again.
        justHandedBack: {
          after: { newsLapses: 'quiet' },
          on: {
            'handoff.withdrawn': 'quiet',
            'handoff.requested': {
              target: '#control.shared',
              reenter: true,
              actions: [wait, end('handedBack').actions],
            },
          },
        },
      },
    },

    persons: {
      exit: 'releaseTabs',
      initial: 'requested',
      on: {
        'handoff.requested': { actions: wait },
        'handoff.unattended': { actions: { type: 'dropWaiter', params: theEvent } },
        'tab.opened': { guard: 'isPopUpOfHeldTab', actions: holdTab },
        'person.took': { target: '.taken', actions: take },
        'person.handedBack': [{ guard: 'askerIsAway', target: 'shared.justHandedBack' }, end('handedBack')],
        'browser.gone': end('lapsed'),
      },
      states: {
        requested: {
          after: { requestLapses: { ...end('lapsed'), target: '#control.shared' } },
          on: {
            'handoff.requested': { target: 'requested', reenter: true, actions: [wait, ...holdTab] },
            'handoff.withdrawn': { ...end('lapsed'), target: '#control.shared' },
            'person.touched': { guard: 'isHeldTab', target: 'taken', actions: take },
          },
        },
        taken: {
          on: {
            'person.touched': { guard: 'isHolder', actions: holdTab },
            'viewer.left': { guard: 'isHolder', ...end('lapsed'), target: '#control.shared' },
          },
        },
      },
    },
  },
});
