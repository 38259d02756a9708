import { assign, setup } from 'xstate';
import type { EventOf } from '../protocol/events.ts';
import { DEFAULT_TIMINGS, type Timings } from '../protocol/timings.ts';
import { effect, effectWith, theEvent } from './effects.ts';
import { including } from './projections/id-lists.ts';

export interface ControlContext {
  /** The tabs that the person controls: the first one, those they moved to, and the pop-ups of those. */
  tabs: string[];
  viewer: string | null;
  /** The handoff requests that wait for the person to hand back. */
  waiting: string[];
  /** Whether an agent asked for this. */
  asked: boolean;
}

type HandoffEnding = 'handedBack' | 'lapsed';

export const controlDelays = (timings: Timings) => ({
  requestLapses: 2 * timings.handoffMs,
  awayLapses: timings.awayMs,
});

const holdTab = [
  { type: 'addTab', params: theEvent<{ tab: string }> },
  { type: 'holdTab', params: theEvent<{ tab: string }> },
] as const;
const wait = { type: 'addWaiter', params: theEvent<{ call: string }> } as const;
const noteViewer = { type: 'noteViewer', params: theEvent<{ viewer: string }> } as const;
const take = [noteViewer, ...holdTab] as const;
const end = (ending: HandoffEnding) =>
  ({ target: '#control.shared', actions: { type: 'answer', params: { ending } } }) as const;

/** Rule 10: while the person has control, or has been asked to take it, their tabs are closed to agents. */
export const controlChart = setup({
  types: { context: {} as ControlContext, events: {} as EventOf<'control'> },
  delays: controlDelays(DEFAULT_TIMINGS),
  guards: {
    isHeldTab: ({ context, event }) => 'tab' in event && context.tabs.includes(event.tab),
    isPopUpOfHeldTab: ({ context, event }) => 'opener' in event && context.tabs.some((tab) => tab === event.opener),
    isHolder: ({ context, event }) => 'viewer' in event && event.viewer === context.viewer,
  },
  actions: {
    addTab: assign(({ context }, { tab }: { tab: string }) => ({ tabs: including(context.tabs, tab) })),
    noteViewer: assign((_, { viewer }: { viewer: string }) => ({ viewer })),
    addWaiter: assign(({ context }, { call }: { call: string }) => ({
      waiting: including(context.waiting, call),
      asked: true,
    })),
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
        // Control ended while the person was away, and they have not been told yet.
        lapsed: { on: { 'lapse.seen': 'quiet' } },
      },
    },

    persons: {
      exit: 'releaseTabs',
      initial: 'requested',
      on: {
        'handoff.requested': { actions: [wait, ...holdTab] },
        'tab.opened': { guard: 'isPopUpOfHeldTab', actions: holdTab },
        'person.took': { target: '.taken', actions: take },
        'person.handedBack': end('handedBack'),
        'browser.gone': end('lapsed'),
      },
      states: {
        requested: {
          after: { requestLapses: end('lapsed') },
          on: {
            'handoff.renewed': { target: 'requested', reenter: true },
            'handoff.withdrawn': end('lapsed'),
            'person.touched': { guard: 'isHeldTab', target: 'taken', actions: noteViewer },
          },
        },
        taken: {
          on: {
            'person.touched': { actions: take },
            'viewer.disconnected': { guard: 'isHolder', target: 'away' },
          },
        },
        // The app is reloading, or shows another workspace.
        away: {
          after: { awayLapses: { ...end('lapsed'), target: '#control.shared.lapsed' } },
          on: {
            'person.nearby': { target: 'away', reenter: true },
            'person.touched': { target: 'taken', actions: take },
            'viewer.returned': { target: 'taken', actions: noteViewer },
          },
        },
      },
    },
  },
});
