import { assign, setup } from 'xstate';
import type { EventOf } from '../protocol/events.ts';
import { DEFAULT_TIMINGS, type Timings } from '../protocol/timings.ts';
import { effect, theEvent } from './effects.ts';

export interface LeaseContext {
  /** What remains of the last renewal, whose duration counts from when its write was sent. */
  forMs: number;
}

export const leaseDelays = (timings: Timings) => ({
  renewAfter: timings.leaseMs / 10,
  lapseAfter: ({ context }: { context: LeaseContext }) => context.forMs,
  drainDeadline: timings.drainMs,
});

const noteRenewal = { type: 'noteRenewal', params: theEvent<LeaseContext> } as const;

/** A host of a fleet serves its workspaces only while its lease is held, and stops before any other host may take them. */
export const leaseChart = setup({
  types: { context: {} as LeaseContext, events: {} as EventOf<'lease'> },
  delays: leaseDelays(DEFAULT_TIMINGS),
  actions: {
    noteRenewal: assign((_, { forMs }: LeaseContext) => ({ forMs })),
    renew: effect,
    tidy: effect,
    stopServing: effect,
    beginNewTerm: effect,
    leave: effect,
  },
}).createMachine({
  id: 'lease',
  context: { forMs: 0 },
  type: 'parallel',
  states: {
    term: {
      initial: 'lapsed',
      on: {
        'renewal.succeeded': { target: '.held', actions: noteRenewal },
        // Another host has ended this term, so its workspaces may be anywhere by now.
        'renewal.refused': { target: '.lapsed', actions: 'beginNewTerm' },
      },
      states: { lapsed: {}, held: { after: { lapseAfter: { target: 'lapsed', actions: 'stopServing' } } } },
    },
    renewal: {
      initial: 'writing',
      states: {
        writing: {
          entry: 'renew',
          on: { 'renewal.succeeded': 'resting', 'renewal.refused': 'resting', 'renewal.failed': 'resting' },
        },
        resting: { entry: 'tidy', after: { renewAfter: 'writing' } },
      },
    },
    duty: {
      initial: 'taking',
      states: {
        taking: { on: { 'drain.requested': 'draining' } },
        draining: { after: { drainDeadline: 'drained' }, on: { 'drain.finished': 'drained' } },
        drained: { entry: 'leave' },
      },
    },
  },
});
