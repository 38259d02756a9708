import { and, not, setup, stateIn } from 'xstate';
import type { EventOf } from '../protocol/events.ts';
import { DEFAULT_TIMINGS, type Timings } from '../protocol/timings.ts';
import { effect } from './effects.ts';

export const panelDelays = (timings: Timings) => ({ renewAfter: timings.viewerMs });

/** Rules 4 and 5: one session's panel. It is shown while it is open, its session is awake, and someone is looking. */
export const panelChart = setup({
  types: { events: {} as EventOf<'panel'> },
  delays: panelDelays(DEFAULT_TIMINGS),
  guards: {
    personClosedIt: stateIn('#panel.door.closed.byPerson'),
    closedByAgent: ({ event }) => event.type === 'browser.gone' && event.loss === 'closed',
    showable: and([stateIn('#panel.door.open'), stateIn('#panel.session.awake'), stateIn('#panel.spotlight.on')]),
  },
  actions: { useBrowser: effect, releaseBrowser: effect },
}).createMachine({
  id: 'panel',
  type: 'parallel',
  states: {
    // `door` is the stored name for whether the panel is open or closed.
    door: {
      initial: 'closed',
      on: { 'person.opened': '.open', 'person.closed': '.closed.byPerson' },
      states: {
        closed: {
          initial: 'byDefault',
          on: { 'agent.called': { guard: not('personClosedIt'), target: 'open' } },
          states: { byDefault: {}, byPerson: {} },
        },
        open: { on: { 'agent.hid': 'closed', 'browser.gone': { guard: 'closedByAgent', target: 'closed' } } },
      },
    },
    session: {
      initial: 'awake',
      states: { awake: { on: { 'session.slept': 'asleep' } }, asleep: { on: { 'session.woke': 'awake' } } },
    },
    // `spotlight` is the stored name for whether a visible viewer has this session focused.
    spotlight: {
      initial: 'off',
      states: { off: { on: { 'spotlight.on': 'on' } }, on: { on: { 'spotlight.off': 'off' } } },
    },
    overlay: {
      initial: 'lifted',
      states: {
        lifted: { on: { 'agent.called': 'drawn' } },
        drawn: { on: { 'agent.released': 'lifted', 'browser.gone': 'lifted' } },
      },
    },
    view: {
      initial: 'unseen',
      states: {
        unseen: { always: { guard: 'showable', target: 'shown' } },
        shown: {
          entry: 'useBrowser',
          always: { guard: not('showable'), target: 'unseen', actions: 'releaseBrowser' },
          after: { renewAfter: { target: 'shown', reenter: true } },
          // A lease ends with its browser, and is refused while none will start.
          on: {
            'browser.gone': { guard: not('closedByAgent'), target: 'shown', reenter: true },
            'browser.started': { target: 'shown', reenter: true },
          },
        },
      },
    },
  },
});
