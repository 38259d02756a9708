import { assign, setup } from 'xstate';
import type { EventOf } from '../protocol/events.ts';
import { effect, effectWith } from './effects.ts';
import { project, type WorkspaceModel } from './projections/workspace-model.ts';

export interface Demand {
  wanting: boolean;
  /** A reason to start a spare: an agent came, or a browser in use was lost. Disuse and failed starts are none. */
  isNew: boolean;
}

/** A connected workspace with no browser wants a spare, unless it boots its own for the sake of a kept profile. */
const tellDemand = {
  type: 'tellPool',
  params: ({ context, event }: { context: WorkspaceModel; event: EventOf<'workspace'> }): Demand => ({
    wanting: !context.keepsProfile && Object.values(context.sessions).some(({ connections }) => connections > 0),
    isNew: event.type === 'browser.gone' ? event.loss !== 'idle' : event.type === 'session.joined',
  }),
} as const;

/** Rules 5 and 9: the browser belongs to the workspace, which knows each session's tab and what each has lost. */
export const workspaceChart = setup({
  types: { context: {} as WorkspaceModel, events: {} as EventOf<'workspace'>, input: {} as WorkspaceModel },
  actions: {
    project: assign(({ context, event }) => project(context, event)),
    tellPool: effectWith<Demand>(),
    spreadStart: effect,
    spreadLoss: effect,
  },
}).createMachine({
  id: 'workspace',
  context: ({ input }) => input,
  initial: 'vacant',
  on: { '*': { actions: 'project' } },
  states: {
    vacant: {
      on: {
        'session.joined': { actions: ['project', tellDemand] },
        'session.left': { actions: ['project', tellDemand] },
        'profile.changed': { actions: ['project', tellDemand] },
        'browser.starting': {
          target: 'occupied',
          actions: { type: 'tellPool', params: { wanting: false, isNew: false } },
        },
      },
    },
    occupied: {
      on: {
        'browser.started': { actions: ['project', 'spreadStart'] },
        'browser.failed': { target: 'vacant', actions: tellDemand },
        'browser.gone': { target: 'vacant', actions: ['project', 'spreadLoss', tellDemand] },
      },
    },
  },
});
