import { assertEvent, assign, enqueueActions, not, setup } from 'xstate';
import type { EventOf } from '../protocol/events.ts';
import { DEFAULT_TIMINGS, type Timings } from '../protocol/timings.ts';
import { effect, effectWith, theEvent } from './effects.ts';

export interface PresenceContext {
  /** The focused session, or `null` for the new-session screen. */
  focused: string | null;
  /** Whether each connected viewer is visible. */
  viewers: Record<string, boolean>;
}

export const presenceDelays = (timings: Timings) => ({ viewerSilence: timings.viewerMs });

/**
 * Rules 2 and 5: who is looking at a workspace, and at which session. The chart is `lit` while a visible viewer has a session focused, and
 * that session's panel then gets `spotlight.on`. `stage` is this chart's stored name.
 */
export const presenceChart = setup({
  types: { context: {} as PresenceContext, events: {} as EventOf<'stage'> },
  delays: presenceDelays(DEFAULT_TIMINGS),
  guards: {
    watched: ({ context }) => context.focused !== null && Object.values(context.viewers).includes(true),
    isFocused: ({ context, event }) => 'session' in event && event.session === context.focused,
  },
  actions: {
    focus: assign(({ event }) => ({ focused: event.type === 'session.focused' ? event.session : null })),
    noteViewer: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'viewer.seen');
      const { viewer, visible } = event;
      enqueue.assign({ viewers: { ...context.viewers, [viewer]: visible } });
      enqueue.cancel(viewer);
      enqueue.raise({ type: 'viewer.left', viewer }, { id: viewer, delay: 'viewerSilence' });
    }),
    dropViewer: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'viewer.left');
      enqueue.assign({
        viewers: Object.fromEntries(Object.entries(context.viewers).filter(([id]) => id !== event.viewer)),
      });
      enqueue.cancel(event.viewer);
    }),

    light: effect,
    dim: effect,
    announceLeft: effectWith<{ viewer: string }>(),
  },
}).createMachine({
  id: 'stage',
  context: { focused: null, viewers: {} },
  initial: 'dark',
  on: {
    'session.focused': { guard: not('isFocused'), target: '.dark', actions: 'focus' },
    'session.forgotten': { guard: 'isFocused', target: '.dark', actions: 'focus' },
    'viewer.seen': { actions: 'noteViewer' },
    'viewer.left': { actions: ['dropViewer', { type: 'announceLeft', params: theEvent }] },
  },
  states: {
    dark: { always: { guard: 'watched', target: 'lit' } },
    lit: { entry: 'light', exit: 'dim', always: { guard: not('watched'), target: 'dark' } },
  },
});
