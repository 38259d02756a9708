// The person and the agents contend for tabs.
import type { Timings } from '../../protocol/timings.ts';
import type { Action } from '../world/actions.ts';
import { wait, type Script, type Situation } from './script.ts';

const anyTab = (s: Script) => s.any(0, 1, 2);

/** Single moves of either side, which are strung together at random once both are there. */
export const sharingMoves = ({ touchMs, awayMs, caretMs }: Timings): Situation[] => [
  (s) => [s.input('touch', { tab: anyTab(s), inField: s.any(true, false) })],
  (s) => [s.input('touch', { tab: anyTab(s), inField: true }), wait(touchMs + 500)],
  (s) => [s.input('type', { tab: s.any(undefined, 0, 1) })],
  (s) => [s.input('takeControl', { tab: anyTab(s) })],
  (s) => [s.just('handBack')],
  (s) => [s.onTab('showTab', anyTab(s))],
  (s) => [s.just(s.any('showRequest', 'clickElement', 'escape', 'keepControl'))],
  (s) => [s.session(s.any('focus', 'focus', 'closePanel', 'openPanel'))],
  (s) => [s.viewer(s.any('watch', 'watch', 'leave'))],
  (s) => [s.onTab(s.any('popUp', 'popUp', 'closeTab', 'blur'), anyTab(s))],
  (s) => [s.call(s.any('click', 'navigate', 'snapshot'), { tab: s.any(undefined, 0, 1) }), wait(20)],
  (s) => [s.call(s.any('new_tab', 'activate_tab'), { tab: anyTab(s) }), wait(30)],
  (s) => [s.call(s.any('handoff', 'handoff', 'pick_element', 'release'))],
  (s) => [s.call(s.any('hide', 'close_tab', 'close', 'release'), { tab: anyTab(s) })],
  (s) => [wait(s.any(500, touchMs, 2 * touchMs, 2 * touchMs, s.any(caretMs, awayMs)))],
];

export const sharingSituations = (timings: Timings): Situation[] => [
  ...attention(timings),
  ...control(timings),
  ...handoffs(timings),
  ...picks(timings),
  ...notes(timings),
  ...turns(timings),
];

function attention({ touchMs, caretMs }: Timings): Situation[] {
  const typing = (s: Script) => [...s.twoAgents, s.input('touch', { inField: true }), wait(s.any(20, touchMs + 500))];
  const disturb = (s: Script) => {
    const tool = s.any('new_tab', 'handoff', 'pick_element', 'close', 'hide', 'close_tab');
    return [s.any(s, s.other).call(tool), wait(500)];
  };
  const request = (s: Script) => [s.other.call(s.any('handoff', 'pick_element')), wait(20)];
  /** What may end the person's use of a page, and so let a request through. */
  const waysOut: Situation[] = [
    (s) => [s.onTab('blur', 0), wait(2 * touchMs + 1)],
    () => [wait(caretMs + touchMs)],
    (s) => [s.viewer('leave')],
    (s) => [s.viewer('watch', 'spare'), s.viewer('leave', 'spare')],
    (s) => [s.session(s.any('closePanel', 'sleep'))],
    (s) => [s.any(s.onTab('closeTab', 0), s.just('handBack'), s.onTab('showTab', 0))],
  ];
  const inApp = (s: Script): Action => ({ do: 'watch', workspace: s.cast.workspace, viewer: 'app', inApp: true });
  return [
    (s) => [...typing(s), ...disturb(s), s.input('type')],
    (s) => [...typing(s), ...request(s), s.just('showRequest'), s.input('type')],
    ...waysOut.map((wayOut): Situation => (s) => [...typing(s), ...request(s), ...wayOut(s)]),
    (s) => [...s.twoAgents, s.input('takeControl'), ...request(s), s.just('showRequest')],
    (s) => [...typing(s), s.just('crashBrowser'), ...s.page, s.call(s.any('new_tab', 'handoff')), wait(30)],
    (s) => [
      ...typing(s),
      wait(touchMs),
      s.input('touch', { tab: 1, inField: true }),
      wait(touchMs),
      s.onTab('blur', 0),
      wait(2 * touchMs),
      s.call('new_tab'),
      wait(30),
    ],
    (s) => [...typing(s), s.onTab('popUp', s.any(0, 1)), s.input('type'), s.onTab('closeTab', 2), s.input('type')],
    (s) => [
      ...s.twoAgents,
      s.onTab('showTab', 1),
      ...s.maybe(s.call('new_tab'), wait(30)),
      s.call('click', { tab: 0 }),
      wait(20),
      s.call('click', { tab: 1 }),
    ],
    // An agent arrives while the app shows a session whose agent has left.
    (s) => [
      ...s.watched,
      ...s.any([inApp(s)], [inApp(s)], [], [inApp(s), s.viewer('leave', 'app')]),
      s.session('disconnect'),
      ...s.any([], [], [s.input('touch')]),
      ...s.other.page,
    ],
  ];
}

function control({ awayMs, touchMs }: Timings): Situation[] {
  const taken = (s: Script) => [...s.twoAgents, s.input('takeControl')];
  const away = (s: Script) => [...taken(s), s.viewer(s.any('leave', 'leave', 'vanish'))];
  const second = { viewer: 'spare' };
  return [
    (s) => [...away(s), wait(2 * awayMs), s.just('dismissLapse')],
    (s) => [...away(s), wait(awayMs / 2), s.just('keepControl'), wait(awayMs)],
    (s) => [
      ...away(s),
      s.viewer('watch', s.any('left', 'spare')),
      ...s.maybe(s.viewer('leave', 'spare')),
      wait(awayMs),
    ],
    (s) => [
      ...taken(s),
      s.viewer('watch', 'spare'),
      ...s.maybe(s.viewer('leave')),
      s.input(s.any('touch', 'takeControl'), { ...second, tab: 1 }),
      s.viewer('leave', s.any('left', 'spare')),
      s.viewer('leave', 'spare'),
      wait(awayMs),
    ],
    (s) => [
      ...taken(s),
      s.viewer('watch', 'spare'),
      s.input('touch', second),
      s.viewer('leave'),
      wait(awayMs / 4),
      s.viewer('leave', 'spare'),
      wait(awayMs),
    ],
    (s) => [...taken(s), s.just('handBack'), wait(20), s.call(s.any('activate_tab', 'pick_element'))],
    (s) => [...taken(s), s.viewer('watch', 'spare'), s.viewer('leave', 'spare'), wait(touchMs)],
    (s) => [...taken(s), s.onTab('popUp', s.any(0, 1)), s.call('click'), s.just('handBack'), s.call('click')],
    (s) => [...taken(s), s.just(s.any('crashBrowser', 'handBack')), ...s.page, s.call(s.any('close', 'new_tab'))],
    (s) => [
      ...s.watched,
      s.call('wait_for', { takesMs: 4_000 }),
      s.input('takeControl'),
      s.call(s.any('close', 'network')),
    ],
  ];
}

function handoffs({ handoffMs, touchMs }: Timings): Situation[] {
  const asked = (s: Script) => [...s.twoAgents, s.call('handoff')];
  return [
    (s) => [...asked(s), wait(handoffMs), s.just('handBack'), ...s.maybe(s.call('handoff'))],
    (s) => [...asked(s), wait(handoffMs), ...s.maybe(s.call('handoff')), wait(2 * handoffMs)],
    (s) => [...asked(s), s.any(s.call('release'), s.session('disconnect'), s.just('closeTab')), s.other.call('click')],
    (s) => [...asked(s), s.input('touch', { tab: s.any(0, 1) }), ...s.maybe(s.call('handoff')), wait(2 * handoffMs)],
    (s) => [...asked(s), s.input('touch'), s.input('touch', { tab: 1 }), s.just('handBack')],
    (s) => [...asked(s), s.other.call('handoff'), s.input('type'), s.just('handBack'), wait(20), s.just('handBack')],
    (s) => [...asked(s), s.other.call('handoff'), wait(20), s.other.call('release'), s.just('handBack')],
    (s) => [...asked(s), s.input('takeControl', { tab: 1 }), s.just('handBack'), s.just('handBack')],
    (s) => [
      ...s.twoAgents,
      s.input('takeControl'),
      s.any(s, s.other).call('handoff'),
      wait(s.any(20, 2 * handoffMs + 1)),
    ],
    (s) => [...s.twoAgents, s.input('touch'), wait(touchMs + 1), s.other.call('handoff'), s.input('type')],
  ];
}

function picks({ pickMs }: Timings): Situation[] {
  const ending = (s: Script) =>
    s.any(
      s.just('clickElement'),
      s.just('escape'),
      s.just('escapeInPage'),
      s.session('cancel'),
      s.just('closeTab'),
      s.just('crashTab'),
    );
  const picking = (s: Script) => [...s.twoAgents, s.call('pick_element')];
  return [
    (s) => [...picking(s), s.just(s.any('crashTab', 'closeTab')), wait(500)],
    (s) => [...picking(s), ending(s), s.call('pick_element')],
    (s) => [...picking(s), s.other.call('pick_element'), ending(s), wait(20), ending(s)],
    (s) => [...picking(s), s.onTab('closeTab', 1), wait(s.any(20, pickMs))],
    (s) => [...s.twoAgents, s.input('takeControl'), s.other.call('pick_element'), wait(pickMs + 1)],
  ];
}

function notes({ pickMs, touchMs }: Timings): Situation[] {
  const writing = (s: Script) => [
    ...s.twoAgents,
    ...s.maybe(s.call('pick_element')),
    s.viewer('beginNote'),
    ...s.maybe(s.just('clickElement')),
  ];
  const send = (s: Script) => s.any(s, s.other).session('sendNote');
  const next = (s: Script) => [s.call('snapshot'), s.other.call('status'), wait(100), s.just('clearTimeline')];
  return [
    (s) => [
      ...writing(s),
      wait(s.any(20, 3 * touchMs, pickMs)),
      s.any(send(s), send(s), s.just('cancelNote')),
      ...next(s),
    ],
    (s) => [
      ...writing(s),
      s.any(s.onTab('closeTab', 0), s.onTab('closeTab', 1), s.viewer('leave')),
      wait(20),
      send(s),
      ...next(s),
    ],
    (s) => [
      ...writing(s),
      s.other.call('pick_element'),
      wait(20),
      s.any(s.just('showRequest'), send(s)),
      wait(20),
      s.just('clickElement'),
    ],
  ];
}

function turns({ touchMs }: Timings): Situation[] {
  const slow = (s: Script) => s.call(s.any('click', 'click', 'wait_for'), { takesMs: 900 });
  const keepTouching = (s: Script) => Array.from({ length: 6 }, () => [s.input('touch'), wait(touchMs / 2)]).flat();
  const next = (s: Script) => s.call(s.any('click', 'navigate', 'wait_for', 'network'));
  return [
    (s) => [...s.watched, s.input('touch'), s.call('click'), s.call(s.any('dialog', 'network')), ...keepTouching(s)],
    (s) => [
      ...s.watched,
      s.input('touch'),
      s.call('click'),
      s.call(s.any('snapshot', 'wait_for', 'click')),
      s.session('cancel'),
      wait(touchMs),
    ],
    (s) => [
      ...s.twoAgents,
      s.input('touch'),
      s.call('click'),
      s.other.call('click', { tab: 0 }),
      s.other.session('cancel'),
    ],
    (s) => [...s.watched, slow(s), wait(20), s.input('touch'), ...s.maybe(s.input('takeControl')), next(s)],
    (s) => [...s.page, slow(s), slow(s), next(s), ...s.maybe(s.just(s.any('closeTab', 'crashBrowser'))), wait(2_000)],
    (s) => [...s.twoAgents, slow(s), s.other.call('click', { tab: 0 }), s.other.session('cancel'), next(s)],
    (s) => [
      ...s.page,
      s.just('openDialog'),
      next(s),
      s.any(s.call('dialog'), s.just('closeDialog')),
      wait(20),
      next(s),
    ],
    (s) => [...s.page, ...s.maybe(s.just('openDialog')), s.just('crashTab'), next(s), ...s.page, s.call('click')],
  ];
}
