import { and, assign, not, or, setup, stateIn } from 'xstate';
import type { EventOf } from '../protocol/events.ts';
import { DEFAULT_TIMINGS, type Timings } from '../protocol/timings.ts';
import { effect, effectWith, theEvent } from './effects.ts';

type QueuedCall = Omit<Extract<EventOf<'tab'>, { type: 'call.queued' }>, 'type'>;

export interface TabContext {
  waiting: QueuedCall[];
  /** The one call that holds the tab. Calls that need no turn of their own run beside it. */
  running: string | null;
}

export type Obstacle = 'dialog' | 'crash' | 'person';

export const tabDelays = (timings: Timings) => ({
  handsOffAfter: timings.touchMs,
  // The timeout for a call that waits for the person to stop using the tab.
  patience: ({ context }: { context: TabContext }) => context.waiting[0]?.patienceMs ?? 0,
});

const next = ({ context }: { context: TabContext }) => ({ call: context.waiting[0]?.call ?? '' });
const startNext = [{ type: 'start', params: next }, 'dequeue'] as const;
const refuseNext = (obstacle: Obstacle) =>
  [{ type: 'refuse', params: (args: { context: TabContext }) => ({ ...next(args), obstacle }) }, 'dequeue'] as const;

const personIsHere = not(stateIn('#tab.open.hands.free'));
const personHolds = stateIn('#tab.open.hands.held');

/** Rules 9 and 10 on one tab: calls run in order, never into a dialog or a crash, and the person goes first. */
export const tabChart = setup({
  types: { context: {} as TabContext, events: {} as EventOf<'tab'> },
  delays: tabDelays(DEFAULT_TIMINGS),
  guards: {
    anyWaits: ({ context }) => context.waiting.length > 0,
    nextActs: ({ context }) => context.waiting[0]?.acts === true,
    nextNavigates: ({ context }) => context.waiting[0]?.navigates === true,
    nextHoldsTab: ({ context }) => context.waiting[0]?.turn === 'exclusive',
    nextEnded: ({ context, event }) => event.type === 'call.ended' && event.call === context.waiting[0]?.call,
    runningEnded: ({ context, event }) => event.type === 'call.ended' && event.call === context.running,
    needsNoTurn: ({ event }) => event.type === 'call.queued' && event.turn === 'free',
    holdsTab: ({ event }) => event.type === 'call.queued' && event.turn === 'exclusive',
    nothingInTheWay: and([stateIn('#tab.open.page.live'), stateIn('#tab.open.hands.free')]),
    acts: ({ event }) => event.type === 'call.queued' && event.acts,
    personIsHere,
    personHolds,
  },
  actions: {
    enqueue: assign(({ context }, call: QueuedCall) => ({ waiting: [...context.waiting, call] })),
    dequeue: assign({ waiting: ({ context }) => context.waiting.slice(1) }),
    withdraw: assign(({ context }, { call }: { call: string }) => ({
      waiting: context.waiting.filter((queued) => queued.call !== call),
    })),
    holdTab: assign((_, { call }: { call: string }) => ({ running: call })),
    freeTab: assign({ running: null }),

    admit: effectWith<{ call: string }>(),
    start: effectWith<{ call: string }>(),
    refuse: effectWith<{ call: string; obstacle: Obstacle }>(),
    interruptInput: effect,
    hideFromAgents: effect,
    showToAgents: effect,
    announceClosed: effect,
  },
}).createMachine({
  id: 'tab',
  context: { waiting: [], running: null },
  initial: 'open',
  states: {
    open: {
      type: 'parallel',
      on: { 'page.closed': { target: 'closed', actions: 'announceClosed' }, 'browser.gone': 'closed' },
      states: {
        page: {
          initial: 'live',
          states: {
            live: { on: { 'dialog.opened': 'dialog', 'page.crashed': 'crashed' } },
            dialog: { on: { 'dialog.closed': 'live', 'page.crashed': 'crashed' } },
            crashed: { on: { 'page.recovered': 'live' } },
          },
        },

        // `hands` is the stored name for the person's use of the tab: none, recent input, or control.
        hands: {
          initial: 'free',
          states: {
            free: { on: { 'person.touched': 'touched', 'control.held': 'held' } },
            touched: {
              entry: 'interruptInput',
              after: { handsOffAfter: 'free' },
              on: { 'person.touched': { target: 'touched', reenter: true }, 'control.held': 'held' },
            },
            held: { entry: 'hideFromAgents', on: { 'control.released': { target: 'free', actions: 'showToAgents' } } },
          },
        },

        calls: {
          initial: 'idle',
          on: {
            'call.queued': [
              {
                guard: and(['needsNoTurn', or(['personHolds', and(['acts', 'personIsHere'])])]),
                actions: { type: 'refuse', params: ({ event }) => ({ call: event.call, obstacle: 'person' }) },
              },
              {
                guard: 'needsNoTurn',
                actions: [
                  { type: 'admit', params: theEvent },
                  { type: 'start', params: theEvent },
                ],
              },
              {
                actions: [
                  { type: 'admit', params: theEvent },
                  { type: 'enqueue', params: theEvent },
                ],
              },
            ],
            'call.ended': { actions: { type: 'withdraw', params: theEvent } },
          },
          states: {
            idle: {
              always: { guard: 'anyWaits', target: 'choosing' },
              on: {
                'call.queued': {
                  guard: and(['holdsTab', 'nothingInTheWay']),
                  target: 'busy',
                  actions: [
                    { type: 'admit', params: theEvent },
                    { type: 'holdTab', params: theEvent },
                    { type: 'start', params: theEvent },
                  ],
                },
              },
            },
            choosing: {
              always: [
                { guard: and(['nextActs', 'personIsHere']), target: 'yielding' },
                { guard: 'personHolds', target: 'idle', actions: refuseNext('person') },
                { guard: stateIn('#tab.open.page.dialog'), target: 'idle', actions: refuseNext('dialog') },
                {
                  guard: and([stateIn('#tab.open.page.crashed'), not('nextNavigates')]),
                  target: 'idle',
                  actions: refuseNext('crash'),
                },
                { guard: 'nextHoldsTab', target: 'busy', actions: [{ type: 'holdTab', params: next }, ...startNext] },
                { target: 'idle', actions: startNext },
              ],
            },
            yielding: {
              always: { guard: not('personIsHere'), target: 'idle' },
              after: { patience: { target: 'idle', actions: refuseNext('person') } },
              on: { 'call.ended': { guard: 'nextEnded', target: 'idle', actions: 'dequeue' } },
            },
            busy: { on: { 'call.ended': { guard: 'runningEnded', target: 'idle', actions: 'freeTab' } } },
          },
        },
      },
    },
    closed: { type: 'final' },
  },
});
