import { assign, setup } from 'xstate';
import type { EventOf } from '../protocol/events.ts';
import { effect, effectWith } from './effects.ts';
import { project, type WorkspaceModel } from './projections/workspace-model.ts';

export interface Demand {
  wanting: boolean;
  /** Whether to start a spare: true when an agent joins or a browser in use is lost, but not after an idle destroy or a failed start. */
  isNew: boolean;
}

/** A connected workspace with no browser wants a spare, unless it keeps a profile and so must boot its own browser. */
const reportDemand = {
  type: 'tellPool',
  params: ({ context, event }: { context: WorkspaceModel; event: EventOf<'workspace'> }): Demand => ({
    wanting: !context.keepsProfile && Object.values(context.sessions).some(({ connections }) => connections > 0),
    isNew: event.type === 'browser.gone' ? event.loss !== 'idle' : event.type === 'session.joined',
  }),
} as const;

/** Rules 5 and 9: the browser belongs to the workspace, which knows each session's tab and what each has lost. */
export const workspaceChart = setup({
  types: { context: {} as WorkspaceModel, events: {} as EventOf<'workspace'>, input: {} as WorkspaceModel },
  guards: { noSessionHasTab: ({ context }) => Object.values(context.sessions).every(({ tab }) => tab === null) },
  actions: {
    project: assign(({ context, event }) => project(context, event)),
    tellPool: effectWith<Demand>(),
    spreadTabEvent: effect,
    spreadStart: effect,
    spreadLoss: effect,
    detachIfIdle: effect,
  },
}).createMachine({
  id: 'workspace',
  context: ({ input }) => input,
  initial: 'vacant',
  on: { '*': { actions: 'project' } },
  states: {
    vacant: {
      on: {
        'session.joined': { actions: ['project', reportDemand] },
        'session.left': { actions: ['project', reportDemand] },
        'profile.changed': { actions: ['project', reportDemand] },
        'browser.starting': {
          target: 'occupied',
          actions: { type: 'tellPool', params: { wanting: false, isNew: false } },
        },
      },
    },
    occupied: {
      on: {
        'tab.opened': { actions: ['spreadTabEvent', 'project'] },
        'tab.closed': { actions: ['spreadTabEvent', 'project'] },
        'browser.started': { actions: ['project', 'spreadStart'] },
        // Letting go of the person's browser removes Chrome's debugging banner.
        'run.ended': { guard: 'noSessionHasTab', actions: 'detachIfIdle' },
        'browser.failed': { target: 'vacant', actions: reportDemand },
        'browser.gone': { target: 'vacant', actions: ['spreadTabEvent', 'project', 'spreadLoss', reportDemand] },
      },
    },
  },
});
