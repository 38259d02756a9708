import { assign, not, setup } from 'xstate';
import type { EventOf } from '../protocol/events.ts';
import type { Isolation } from '../protocol/settings.ts';
import { DEFAULT_TIMINGS, type Timings } from '../protocol/timings.ts';
import { effect, effectWith, theEvent } from './effects.ts';
import { including, without } from './projections/id-lists.ts';

export interface PoolContext {
  /** The random prefix of each spare's id. */
  prefix: string;
  boots: number;
  browser: string | null;
  /** The isolation of the last browser started, which is the best guess for the next. */
  isolation: Isolation;
  spareIsolation: Isolation;
  /** The connected workspaces that have no browser, and could take a spare. */
  wanting: string[];
}

export const poolDelays = (timings: Timings) => ({ refillAfter: timings.refillMs, destroyAfter: timings.destroyMs });

const noteWorkspace = { type: 'noteWorkspace', params: theEvent<{ workspace: string; wanting: boolean }> } as const;
const noteIsolation = { type: 'noteIsolation', params: theEvent<{ isolation: Isolation }> } as const;

/** Rule 7: once a browser has been used, one frozen spare is kept while a connected workspace has none. */
export const poolChart = setup({
  types: { context: {} as PoolContext, events: {} as EventOf<'pool'>, input: {} as { prefix: string } },
  delays: poolDelays(DEFAULT_TIMINGS),
  guards: {
    wanted: ({ context }) => context.wanting.length > 0,
    isNewDemand: ({ event }) => event.type === 'workspace.changed' && event.wanting && event.isNew,
    isThisSpare: ({ context, event }) => 'browser' in event && event.browser === context.browser,
    fits: ({ context, event }) => 'isolation' in event && event.isolation === context.spareIsolation,
  },
  actions: {
    noteWorkspace: assign(({ context }, { workspace, wanting }: { workspace: string; wanting: boolean }) => ({
      wanting: (wanting ? including : without)(context.wanting, workspace),
    })),
    noteIsolation: assign((_, { isolation }: { isolation: Isolation }) => ({ isolation })),
    nameSpare: assign(({ context: { prefix, boots, isolation } }) => ({
      browser: `${prefix}${boots}`,
      boots: boots + 1,
      spareIsolation: isolation,
    })),
    forgetSpare: assign({ browser: null }),

    boot: effect,
    freeze: effect,
    destroy: effect,
    give: effectWith<{ workspace: string }>(),
    refuse: effectWith<{ workspace: string }>(),
  },
}).createMachine({
  id: 'pool',
  context: ({ input }) => ({
    ...input,
    boots: 0,
    browser: null,
    isolation: 'sandbox',
    spareIsolation: 'sandbox',
    wanting: [],
  }),
  initial: 'neverUsed',
  on: {
    'workspace.changed': { actions: noteWorkspace },
    'browser.started': { actions: noteIsolation },
    'spare.wanted': { actions: { type: 'refuse', params: theEvent } },
  },
  states: {
    neverUsed: { on: { 'browser.started': { target: 'due', actions: noteIsolation } } },
    empty: {
      entry: 'forgetSpare',
      on: {
        'workspace.changed': { guard: 'isNewDemand', target: 'due', actions: noteWorkspace },
        'browser.started': { target: 'due', actions: noteIsolation },
      },
    },
    due: {
      always: { guard: not('wanted'), target: 'empty' },
      after: { refillAfter: 'stocked' },
    },
    stocked: {
      entry: ['nameSpare', 'boot'],
      initial: 'warming',
      always: { guard: not('wanted'), target: 'empty', actions: 'destroy' },
      after: { destroyAfter: { target: 'empty', actions: 'destroy' } },
      on: {
        'spare.wanted': { guard: 'fits', target: 'empty', actions: { type: 'give', params: theEvent } },
        'spare.failed': { guard: 'isThisSpare', target: 'empty', actions: 'destroy' },
      },
      states: {
        warming: { on: { 'spare.ready': { guard: 'isThisSpare', target: 'frozen' } } },
        frozen: { entry: 'freeze' },
      },
    },
  },
});
