import { and, assertEvent, assign, enqueueActions, not, or, setup, stateIn } from 'xstate';
import type { EventOf } from '../protocol/events.ts';
import { DEFAULT_TIMINGS, type Timings } from '../protocol/timings.ts';
import { effect, effectWith, theEvent } from './effects.ts';
import { including, without } from './projections/id-lists.ts';

/** A handoff or a pick. Each belongs to one tab, and the person gets one at a time. */
export interface QueuedRequest {
  request: string;
  kind: 'handoff' | 'pick';
  tab: string;
}

export interface AttentionContext {
  /** The tab that the person last chose or used. Their keys go to no other. */
  chosen: string | null;
  /** Whether they chose the tab that is on show, so that an agent's mere actions elsewhere do not replace it. */
  isPinned: boolean;
  /** The viewer in which they last used a page. */
  viewer: string | null;
  /** The viewers that are in the `porthole open` app, which follows an agent that arrives. */
  apps: string[];
  queue: QueuedRequest[];
  /** The request that the person has now, and whether they have been to its tab. */
  active: (QueuedRequest & { isVisited: boolean }) | null;
}

export const attentionDelays = (timings: Timings) => ({
  touchLapses: timings.touchMs,
  caretLapses: timings.caretMs,
  handoffExpires: 2 * timings.handoffMs,
  pickExpires: timings.pickMs,
});

/** A handoff of the tab that the person is on moves nothing, so it need not wait for them. */
const findInPlace = ({ queue, chosen }: AttentionContext) =>
  queue.find(({ kind, tab }) => kind === 'handoff' && tab === chosen);

const find = (queue: QueuedRequest[], id: string) => queue.find(({ request }) => request === id);
const except = (queue: QueuedRequest[], id: string) => queue.filter(({ request }) => request !== id);

const show = { type: 'show', params: theEvent<{ tab: string }> } as const;

const activating = ({ queue }: AttentionContext, next: QueuedRequest | undefined): Partial<AttentionContext> =>
  next ? { queue: except(queue, next.request), active: { ...next, isVisited: false }, isPinned: false } : {};

/**
 * Rule 12: which tab is on show, and where the person's keys go. While the person has control, has just used a page or
 * has left their caret in it, no agent changes what they see, and requests wait in a queue.
 */
export const attentionChart = setup({
  types: { context: {} as AttentionContext, events: {} as EventOf<'attention'> },
  delays: attentionDelays(DEFAULT_TIMINGS),
  guards: {
    hasControl: stateIn('#attention.control.taken'),
    isBusy: or([not(stateIn('#attention.person.idle')), stateIn('#attention.control.taken')]),
    isTyping: stateIn('#attention.person.using'),
    hasRequest: ({ context }) => context.active !== null,
    isPinned: ({ context }) => context.isPinned,
    isFollowed: ({ event }) => event.type === 'agent.switched' && event.isFollowed,
    isAppOpen: ({ context }) => context.apps.length > 0,
    isTheirViewer: ({ context, event }) => 'viewer' in event && event.viewer === context.viewer,
    concernsTheirTab: ({ context, event }) => 'tab' in event && (event.tab === null || event.tab === context.chosen),
    isTheirPopUp: ({ context, event }) => 'opener' in event && event.opener === context.chosen,
    anyWaits: ({ context }) => context.queue.length > 0,
    waitsInPlace: ({ context }) => findInPlace(context) !== undefined,
    isActive: ({ context, event }) => 'request' in event && event.request === context.active?.request,
    isActiveTab: ({ context, event }) => 'tab' in event && event.tab === context.active?.tab,
    handedBackElsewhere: ({ context, event }) =>
      event.type === 'request.ended' && event.isHandedBack && context.active?.isVisited === false,
  },
  actions: {
    noteChoice: assign(({ context, event }) => {
      assertEvent(event, ['person.chose', 'person.touched', 'tab.opened']);
      const viewer = 'viewer' in event ? event.viewer : context.viewer;
      return { chosen: event.tab, isPinned: context.active?.tab !== event.tab, viewer };
    }),
    unpin: assign({ isPinned: false }),
    trackApps: assign(({ context, event }) => {
      assertEvent(event, ['app.joined', 'viewer.left']);
      return { apps: (event.type === 'app.joined' ? including : without)(context.apps, event.viewer) };
    }),
    /** The person goes back to the opener of their pop-up. Any other tab that takes its place is not their choice. */
    returnToOpener: assign(({ context, event }) => {
      assertEvent(event, 'tab.closed');
      return { chosen: event.opener ?? context.chosen };
    }),

    /** Queues a new request, or the active one again. Repeating a request keeps its place, and restarts its timer. */
    enqueue: enqueueActions(({ context, event, enqueue }) => {
      const made = event.type === 'request.made' ? event : context.active;
      if (!made) return;
      const { request, kind, tab } = made;
      if (!find(context.queue, request)) enqueue.assign({ queue: [...context.queue, { request, kind, tab }] });
      enqueue.cancel(request);
      enqueue.raise({ type: 'request.expired', request }, { id: request, delay: `${kind}Expires` });
    }),
    dequeue: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'request.ended');
      enqueue.assign({ queue: except(context.queue, event.request) });
      enqueue.cancel(event.request);
    }),
    activateOldest: assign(({ context }) => activating(context, context.queue[0])),
    activateInPlace: assign(({ context }) => activating(context, findInPlace(context))),
    activateAccepted: assign(({ context, event }) => {
      assertEvent(event, 'person.accepted');
      return activating(context, find(context.queue, event.request));
    }),
    /** The picker and the control chart time an active request. */
    stopExpiry: enqueueActions(({ context, enqueue }) => enqueue.cancel(context.active?.request ?? '')),
    noteVisit: assign(({ context: { active } }) => ({ active: active && { ...active, isVisited: true } })),
    deactivate: assign({ active: null }),

    show: effectWith<{ tab: string }>(),
    focusSession: effectWith<{ session: string }>(),
    allow: effect,
    watchCaret: effect,
    stopWatchingCaret: effect,
    startRequest: effect,
    renewRequest: effect,
    finishRequest: effectWith<{ request: string; isHandedBack: boolean }>(),
    expire: effectWith<{ request: string }>(),
  },
}).createMachine({
  id: 'attention',
  type: 'parallel',
  context: { chosen: null, isPinned: false, viewer: null, apps: [], queue: [], active: null },
  states: {
    person: {
      initial: 'idle',
      on: {
        'person.touched': { target: '.using', actions: ['noteChoice', show] },
        'person.chose': { target: '.idle', actions: ['noteChoice', show] },
        'person.lookedAway': '.idle',
        'person.handedBack': '.idle',
        'viewer.left': { guard: 'isTheirViewer', target: '.idle' },
        'tab.opened': { guard: and(['isTheirPopUp', or(['isTyping', 'hasControl'])]), actions: ['noteChoice', show] },
        'tab.closed': { guard: 'concernsTheirTab', target: '.idle', actions: 'returnToOpener' },
        'browser.gone': '.idle',
      },
      states: {
        idle: {},
        using: { after: { touchLapses: 'editing' } },
        editing: {
          entry: 'watchCaret',
          exit: 'stopWatchingCaret',
          after: { caretLapses: 'idle' },
          on: { 'caret.left': 'idle' },
        },
      },
    },

    control: {
      initial: 'shared',
      states: { shared: { on: { 'control.taken': 'taken' } }, taken: { on: { 'control.released': 'shared' } } },
    },

    agents: {
      on: {
        'agent.switched': { guard: and(['isFollowed', not('isBusy'), not('hasRequest')]), actions: ['unpin', show] },
        'agent.acted': { guard: and([not('isPinned'), not('isBusy'), not('hasRequest')]), actions: show },
        'agent.arrived': {
          guard: and(['isAppOpen', not('isBusy')]),
          actions: { type: 'focusSession', params: theEvent },
        },
        'agent.wouldRemove': { guard: not(and(['isBusy', 'concernsTheirTab'])), actions: 'allow' },
        'app.joined': { actions: 'trackApps' },
        'viewer.left': { actions: 'trackApps' },
      },
    },

    requests: {
      initial: 'none',
      on: {
        'request.made': { actions: 'enqueue' },
        'request.expired': { actions: { type: 'expire', params: theEvent } },
        'request.ended': { actions: 'dequeue' },
      },
      states: {
        none: {
          always: [
            { guard: and(['anyWaits', not('isBusy')]), target: 'presented', actions: 'activateOldest' },
            { guard: 'waitsInPlace', target: 'presented', actions: 'activateInPlace' },
          ],
          on: { 'person.accepted': { target: 'presented', actions: 'activateAccepted' } },
        },
        presented: {
          entry: ['stopExpiry', 'startRequest'],
          on: {
            'request.made': { guard: 'isActive', actions: 'renewRequest' },
            'person.touched': { guard: 'isActiveTab', actions: 'noteVisit' },
            'person.handedBack': { guard: 'isActiveTab', actions: 'noteVisit' },
            'request.ended': [
              // The person handed back a tab of their own, so the agent's request still stands.
              {
                guard: and(['isActive', 'handedBackElsewhere']),
                target: 'none',
                actions: ['enqueue', 'deactivate'],
              },
              {
                guard: 'isActive',
                target: 'none',
                actions: [{ type: 'finishRequest', params: theEvent }, 'deactivate'],
              },
            ],
          },
        },
      },
    },
  },
});
