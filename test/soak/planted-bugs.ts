import { expect, test } from 'vitest';
import { and, assign, stateIn } from 'xstate';
import { simulate } from '../../sim/index.ts';

const nothing = () => undefined;
const NEVER_MS = 1e9;

/** `changes` is what `provide` takes, or a function that makes it from the actor's real implementations. */
const bug = (kind, changes) => ({
  [kind]: (chart) => chart.provide(typeof changes === 'function' ? changes(chart.implementations) : changes),
});

const reopens = bug('panel', { guards: { personClosedIt: () => false } });

const isOpenAndLit = and([stateIn('#panel.door.open'), stateIn('#panel.spotlight.on')]);
const sleeping = [
  ...['connect', 'openPanel', 'focus', 'sleep'].map((verb) => ({ do: verb, workspace: 'shop', agent: 'first' })),
  { do: 'watch', workspace: 'shop', viewer: 'left' },
];
const first = { workspace: 'shop', agent: 'first' };
const pick = [
  { do: 'call', ...first, tool: 'pick_element' },
  { do: 'wait', ms: 500 },
];
const twoPicks = [
  { do: 'connect', ...first },
  sleeping.at(-1),
  ...pick,
  { do: 'clickElement', workspace: 'shop' },
  ...pick,
];
const refusal = [
  { do: 'connect', ...first },
  { do: 'askToKeepSignIns', workspace: 'shop', keep: true },
  { do: 'answerWarning', workspace: 'shop', confirmed: false },
];
const fleet = (change, member, more) => [
  { do: 'fleet', change, member, ...more },
  { do: 'wait', ms: 2_000 },
];
const cutOff = [
  ...fleet('start', 'north'),
  ...fleet('start', 'south'),
  ...fleet('ask', 'north', { workspace: 'shop' }),
  ...fleet('link', 'north', { link: 'cut' }),
];
const task = (mode, moves, ...then) => [
  { do: 'call', workspace: 'shop', agent: 'first', tool: 'navigate' },
  { do: 'wait', ms: 500 },
  { do: 'task', change: 'start', workspace: 'shop', agent: 'first', mode, moves, takesMs: 900 },
  { do: 'wait', ms: 100 },
  ...then,
  { do: 'wait', ms: 60_000 },
];
const stop = { do: 'task', change: 'stop', workspace: 'shop', agent: 'first', by: 'person' };
const takeControl = ['watch', 'takeControl'].map((verb) => ({ do: verb, workspace: 'shop', viewer: 'left' }));
const thinksAtItsEnd = ({ actions }) => ({
  actions: { finish: (...args) => [actions.finish, actions.think].map((act) => act(...args)) },
});
const demandIsAlwaysNew = ({ actions }) => ({
  actions: { tellPool: (args, demand) => actions.tellPool(args, { ...demand, isNew: true }) },
});
const freezesWhenProbed = ({ actions }) => ({ actions: { probe: actions.freeze } });

/** The idle timers run only the first time that a browser is idle. */
function forgetsTimersAfterWake({ actions, delays }) {
  let woken = false;
  const thaw = (...args) => {
    woken = true;
    actions.thaw(...args);
  };
  return { actions: { thaw }, delays: { suspendAfter: () => (woken ? NEVER_MS : delays.suspendAfter) } };
}

/** The pool keeps offering the last spare that it handed out. */
function givesSpareTwice({ actions }) {
  let given;
  return {
    actions: {
      give: (args, params) => actions.give((given = args), params),
      refuse: (args, params) => (given ? actions.give(given, params) : actions.refuse(args, params)),
    },
  };
}

/** One click answers the pick that it was for, and the next one too. */
function answersTwice({ actions }) {
  let clicked = false;
  return {
    actions: {
      answer(args, params) {
        clicked = params.ending === 'clicked';
        actions.answer(args, params);
      },
      startPicking(args) {
        actions.startPicking(args);
        if (clicked) actions.answer(args, { ending: 'clicked' });
      },
    },
  };
}

test.each([
  ['a panel reopens after the person closed it', /Rule 4/, reopens],
  ["a sleeping session's panel is shown", /Rule 5/, bug('panel', { guards: { showable: isOpenAndLit } }), sleeping],
  ['a browser is suspended under a call', /Rule [23]/, bug('vm', freezesWhenProbed)],
  ['the timers are not armed again after a wake', /Rule 3/, bug('vm', forgetsTimersAfterWake)],
  ['a browser is suspended a moment early', /Rule 3/, bug('vm', { delays: { suspendAfter: 9_999 } })],
  ['a browser is destroyed a moment late', /Rule 3/, bug('vm', { delays: { destroyAfter: 300_001 } })],
  ['a call runs before the page has caught up', /Rule 2/, bug('vm', { delays: { wakeDeadline: 0 } })],
  ['a kept profile takes a spare', /Rule 8/, bug('vm', { guards: { keepsProfile: () => false } })],
  ['a spare is handed out twice', /Rule [37]/, bug('pool', givesSpareTwice)],
  ['a spare is left running', /Rule 7/, bug('pool', { actions: { freeze: nothing } })],
  ['an idle destroy starts a spare', /Rule 7/, bug('workspace', demandIsAlwaysNew)],
  ['the picker answers twice', /Rule 6/, bug('picker', answersTwice), twoPicks],
  ['the picker never gives up', /Rule 6/, bug('picker', { delays: { giveUpAfter: NEVER_MS } })],
  ['a setting changes without consent', /Rule 8/, bug('profile', { guards: { confirmed: () => true } }), refusal],
  ['an agent acts while the person types', /Rule 10/, bug('tab', { guards: { nextActs: () => false } })],
  [
    "bodies are recorded while the tab is the person's",
    /Rule 10/,
    bug('tab', { actions: { hideFromAgents: nothing } }),
  ],
  [
    "an agent's new tab replaces the one that the person types in",
    /Rule 12: nothing/,
    bug('attention', { guards: { isBusy: () => false } }),
  ],
  [
    'a caret in a field does not keep its tab on show',
    /Rule 12: nothing/,
    bug('attention', { delays: { caretLapses: 0 } }),
  ],
  [
    'an agent may close what the person is using',
    /Rule 12: nothing/,
    bug('attention', { guards: { concernsTheirTab: ({ event }) => event.type === 'tab.closed' } }),
  ],
  ["keys follow an agent's switch", /Rule 12/, bug('attention', { actions: { unpin: assign({ chosen: null }) } })],
  [
    "a hand-back on one tab answers another's handoff",
    /Rule 12: a handoff/,
    bug('attention', { guards: { handedBackElsewhere: () => false } }),
  ],
  [
    'a run goes on while the person has control',
    /Rule 11/,
    bug('run', { guards: { isPaused: () => false } }),
    task('ask', ['read', 'read'], ...takeControl),
  ],
  ['two actions share a tab', /order|turn/i, bug('tab', { guards: { nextHoldsTab: () => false } })],
  [
    'a host serves on after its lease has lapsed',
    /two hosts/,
    bug('lease', { actions: { stopServing: nothing } }),
    cutOff,
  ],
  ['a host never renews its lease', /Fleet/, bug('lease', { actions: { renew: nothing } })],
  [
    'a stopped run leaves its step running',
    /Rule 11/,
    bug('run', { actions: { finish: nothing } }),
    task('ask', ['read'], stop),
  ],
  ['a stopped run asks its model again', /Rule 11/, bug('run', thinksAtItsEnd), task('ask', ['read'], stop)],
  ['a question never expires', /Rule 11/, bug('run', { delays: { questionLapses: NEVER_MS } }), task('ask', ['ask'])],
  [
    'a run lets its browser sleep',
    /Rule (3|11)/,
    bug('run', { actions: { holdBrowser: nothing } }),
    task('ask', ['ask']),
  ],
  ['a run has no last step', /Rule 11/, bug('run', { guards: { outOfSteps: () => false } }), task('ask', ['flood'])],
  [
    'a reply is repaired without end',
    /Rule 11/,
    bug('run', { guards: { mayRepair: () => true } }),
    task('extract', Array(5).fill('misfit')),
  ],
  ['an idle host stays', /nothing is left/, bug('host', { actions: { offerToExit: nothing } })],
  [
    'a chart does what its journal cannot repeat',
    /journal/,
    bug('vm', { actions: { forgetBrowser: assign({ browser: null, odd: 1 }) } }),
    [{ do: 'auditJournal' }],
  ],
])('the simulator notices when %s', async (_, rule, patches, opening = []) => {
  const { failure } = await simulate({ seed: 1, runs: 150, shrink: false, patches, opening });
  expect(failure?.invariant).toMatch(rule);
});
