// Browsers, spares, sessions and the host come and go.
import { OWN_BROWSER } from '../../protocol/own-browser.ts';
import type { Timings } from '../../protocol/timings.ts';
import type { BootFault } from '../fakes/machine.ts';
import type { Action } from '../world/actions.ts';
import { wait, type Script, type Situation } from './script.ts';

const times = (count: number, actions: (n: number) => Action[]) =>
  Array.from({ length: count }, (_, n) => actions(n)).flat();

const anySettings = (s: Script) => s.any({}, { isolation: 'process' }, { isolation: 'process', network: 'open' });

/** Single moves in any workspace, which are strung together at random. */
export const lifecycleMoves = ({ refillMs, suspendMs, destroyMs }: Timings): Situation[] => [
  (s) => s.page,
  (s) => [s.call('navigate'), wait(s.any(0, 10, 100))],
  (s) => [s.connect(anySettings(s))],
  (s) => [s.session(s.any('disconnect', 'loseLink'))],
  (s) => [s.call('close'), wait(s.any(10, 50))],
  (s) => [s.just('crashBrowser'), wait(s.any(10, 50))],
  (s) => s.keepSignIns(s.any(true, false)),
  (s) => [{ do: 'spoilBoot', fault: s.any<BootFault>('fails', 'notInstalled', { takesMs: 5_000 }) }],
  (s) => [wait(s.any(refillMs, refillMs + 500))],
  (s) => [wait(s.any(refillMs + 500, suspendMs, destroyMs))],
];

export const lifecycleSituations = (timings: Timings): Situation[] => [
  ...browsers(timings),
  ...starts(timings),
  ...spares(timings),
  ...sessions(timings),
  ...hosts(timings),
];

function browsers({ suspendMs, probeMs, downloadMs, viewerMs, warningMs }: Timings): Situation[] {
  const download = (s: Script) => times(s.any(1, 3, 4), () => [s.just('download'), wait(downloadMs / 2)]);
  return [
    (s) => [...s.page, wait(suspendMs), ...s.maybe(s.just('hangBrowser')), s.call('navigate'), wait(10 * probeMs)],
    (s) => [...s.watched, s.just('hangBrowser'), wait(10 * probeMs), s.call('click')],
    (s) => [...s.page, ...download(s), s.any(s.just('finishDownload'), s.just('crashBrowser'), wait(downloadMs))],
    (s) => [...s.page, s.just('download'), s.any(s.just('crashBrowser'), s.call('close')), wait(50), ...s.page],
    (s) => [...s.watched, s.any(s.just('crashBrowser'), s.call('close'), s.call('hide'), s.call('release')), wait(500)],
    (s) => [...s.page, s.just('download'), ...s.keepSignIns(true), wait(500)],
    (s) => [...s.watched, s.session('focus'), wait(3 * viewerMs)],
    (s) => [...s.watched, s.session('sleep'), wait(suspendMs), s.session('wake')],
    (s) => [...s.watched, s.session('closePanel'), s.call('click'), wait(20), s.session('openPanel')],
    (s) => [...s.page, ...s.other.page, s.call('close')],
    (s) => [
      s.connect(),
      { do: 'askToKeepSignIns', workspace: s.cast.workspace, keep: true },
      { do: 'answerWarning', workspace: s.cast.workspace, confirmed: false },
    ],
    (s) => [...s.any(s.page, [s.call('navigate')], [s.connect()]), ...s.keepSignIns(true), ...s.page],
    (s) => [
      ...s.page,
      { do: 'askToKeepSignIns', workspace: s.cast.workspace, keep: s.any(true, true, false) },
      wait(s.any(20, warningMs)),
      { do: 'answerWarning', workspace: s.cast.workspace, confirmed: s.any(true, false) },
    ],
  ];
}

function starts({ backoffMs, bootMs, suspendMs }: Timings): Situation[] {
  const spoil = (s: Script): Action => ({ do: 'spoilBoot', fault: s.any('fails', 'notInstalled') });
  const fails: Action = { do: 'spoilBoot', fault: 'fails' };
  const shown = (s: Script) => [
    s.connect(),
    s.session('openPanel'),
    s.session('focus'),
    s.viewer('watch'),
    wait(2 * backoffMs),
  ];
  const stranger = (s: Script) => [s.other.session('disconnect'), s.other.connect({ isolation: 'process' })];
  return [
    (s) => [fails, fails, ...s.page, s.call('navigate'), wait(backoffMs), ...s.page, wait(backoffMs), ...s.page],
    (s) => [fails, ...s.page, wait(backoffMs), ...stranger(s), ...s.other.page],
    (s) => [
      { do: 'spoilBoot', fault: { takesMs: 2 * bootMs } },
      s.call('navigate'),
      wait(bootMs + backoffMs),
      ...s.page,
    ],
    (s) => [...s.page, ...stranger(s), s.just('crashBrowser'), wait(s.any(10, 50)), ...s.other.page],
    (s) => [s.call('navigate'), wait(100), s.other.call('close'), wait(500)],
    (s) => [...s.any(s.page, [fails, ...s.page]), s.call('close'), wait(50), ...stranger(s), s.other.call('status')],
    (s) => [{ do: 'install', change: 'remove' }, ...shown(s), { do: 'install', change: 'add' }],
    (s) => [fails, ...shown(s), ...stranger(s), ...s.other.page],
    // The start that a shown panel asked for fails.
    (s) => [spoil(s), ...shown(s), ...s.any(s.page, [...stranger(s), ...s.other.page]), wait(suspendMs)],
  ];
}

function spares({ refillMs }: Timings): Situation[] {
  const [docs, blog] = [(s: Script) => s.as({ workspace: 'docs' }), (s: Script) => s.as({ workspace: 'blog' })];
  const due = (s: Script) => [s.connect(anySettings(s)), ...s.page, docs(s).connect(anySettings(s))];
  const stocked = (s: Script) => [...due(s), wait(refillMs + 500)];
  return [
    (s) => [...due(s), wait(refillMs + s.any(1, 500)), ...docs(s).page],
    (s) => [...stocked(s), s.any<Action>(docs(s).session('disconnect'), { do: 'crashBrowser' }), wait(refillMs)],
    (s) => [...stocked(s), ...docs(s).keepSignIns(true), ...docs(s).keepSignIns(false), ...blog(s).page],
    (s) => [...due(s), blog(s).connect(anySettings(s)), ...blog(s).page, wait(refillMs)],
    // A spare is taken while it boots, and its boot ends when the next spare is there.
    (s) => [
      ...due(s),
      { do: 'spoilBoot', fault: { takesMs: 5_000 } },
      wait(refillMs),
      docs(s).call('navigate'),
      { do: 'spoilBoot', fault: { takesMs: 10_000 } },
      blog(s).connect(),
      wait(refillMs + 500),
      s.any(docs(s).just('crashBrowser'), wait(5_000)),
    ],
    // The workspace's needs change while its request for a spare is in flight.
    ...[1, 2, 3].map((skip): Situation => (s) => [
      ...stocked(s),
      { do: 'askToKeepSignIns', workspace: 'docs', keep: true },
      { do: 'delayMessages', count: 1, skip, ms: 100 },
      docs(s).call('navigate'),
      { do: 'answerWarning', workspace: 'docs', confirmed: true },
      wait(500),
    ]),
  ];
}

function sessions({ suspendMs }: Timings): Situation[] {
  const passer = (s: Script, n: number) => s.as({ agent: `passer${n}` });
  /** More sessions than a workspace remembers. */
  const crowd = (s: Script) => times(33, (n) => [passer(s, n).connect(), passer(s, n).session('disconnect')]);
  const succession = (s: Script) =>
    times(6, (n) => [passer(s, n).call('new_tab'), wait(30), passer(s, n).session(s.any('disconnect', 'loseLink'))]);
  return [
    (s) => [
      ...s.watched,
      s.session(s.any('disconnect', 'loseLink')),
      ...crowd(s),
      ...s.any([], [s.just('closeTab')], [s.just('crashBrowser')]),
      s.call(s.any('snapshot', 'navigate')),
      wait(500),
    ],
    (s) => [
      ...s.watched,
      ...s.any([], [s.session('disconnect')], [s.input('touch'), s.session('disconnect')]),
      ...succession(s),
      s.any(s.onTab('showTab', 4), s.input('takeControl', { tab: 4 }), s.onTab('popUp', 4), wait(suspendMs)),
      ...succession(s),
      ...passer(s, 0).page,
    ],
  ];
}

function hosts({ idleExitMs, busProbeMs, destroyMs }: Timings): Situation[] {
  const silence = (s: Script): Action => ({ do: s.any('fillDisk', 'stallBus') });
  const install = (change: 'check' | 'decline' | 'add' | 'remove' | 'block'): Action => ({ do: 'install', change });
  const agree = (s: Script): Action => ({ do: 'install', change: 'agree', fails: s.any(false, true) });
  const checked = [install('check'), wait(100)];
  return [
    (s) => [...s.page, s.session('disconnect'), wait(s.any(idleExitMs, destroyMs + 2 * idleExitMs))],
    (s) => [...s.page, { do: s.any('killHost', 'stopHost') }, wait(50), s.call('click'), ...s.page],
    (s) => [...s.page, wait(s.any(0, 5_000)), silence(s), s.call(s.any('click', 'status')), wait(8 * busProbeMs)],
    (s) => [s.call('status'), wait(busProbeMs / 2), silence(s), s.call('status'), wait(8 * busProbeMs)],
    (s) => [...s.page, s.call('wait_for', { takesMs: 20_000 }), wait(4_000), silence(s), wait(20_000)],
    (s) => [{ do: 'fillDisk' }, { do: 'killHost' }, ...s.page, { do: 'freeDisk' }],
    (s) => [
      install('remove'),
      ...s.page,
      ...checked,
      agree(s),
      s.any(agree(s), s.call('status')),
      wait(1_000),
      ...s.page,
    ],
    (s) => [
      s.connect(),
      install('remove'),
      ...checked,
      install('decline'),
      ...s.maybe({ do: 'killHost' }, s.connect()),
      ...checked,
      install('add'),
    ],
    (s) => [s.connect(), install(s.any('block', 'remove')), ...checked, install('add'), ...checked],
    (s) => [
      s.connect(),
      install('remove'),
      install('check'),
      { do: 'install', change: 'agree', takesMs: 10 },
      wait(100),
    ],
  ];
}

/** Single moves in the person's own browser. */
export const ownBrowserMoves = ({ handoffMs }: Timings): Situation[] => {
  const permit = (s: Script): Action => ({
    do: 'permit',
    workspace: OWN_BROWSER,
    answer: s.any('once', 'deny', 'always'),
  });
  const task = (s: Script) => ({ do: 'task', workspace: OWN_BROWSER, agent: s.cast.agent }) as const;
  const start = (s: Script): Action[] => [
    {
      ...task(s),
      change: 'start',
      mode: s.any('ask', 'act'),
      moves: [s.any('read', 'click', 'ask')],
      takesMs: s.any(10, 900),
    },
    wait(500),
  ];
  const by = (s: Script) => s.any('person', 'agent');
  return [
    start,
    (s) => [...start(s), { ...task(s), change: 'answer', answer: s.any('once', 'deny'), by: by(s) }, wait(1_000)],
    (s) => [{ ...task(s), change: 'stop', by: by(s) }],
    (s) => [s.call(s.any('click', 'navigate', 'new_tab', 'evaluate')), wait(500), permit(s), wait(50)],
    (s) => [s.call(s.any('snapshot', 'list_tabs', 'close_tab', 'close', 'click')), wait(500)],
    (s) => [s.session(s.any('disconnect', 'disconnect', 'cancel'))],
    (s) => [s.just(s.any('closeTab', 'popUp', 'crashBrowser'))],
    (s) => [wait(s.any(1_000, 1_000, handoffMs))],
  ];
};
