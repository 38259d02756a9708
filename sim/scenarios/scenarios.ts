import fc from 'fast-check';
import type { Timings } from '../../protocol/timings.ts';
import { SIMULATED_TOOLS, type Action, type SimulatedTool } from '../world/actions.ts';
import { fleetScenarios } from './fleet.ts';
import { taskScenarios } from './tasks.ts';

const MAX_PHRASES = 60;

type Phrase = fc.Arbitrary<Action[]>;

const weighted = <Value>(...choices: [number, fc.Arbitrary<Value>][]) =>
  fc.oneof(...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));
const oneOf = <const Values extends unknown[]>(...values: Values): fc.Arbitrary<Values[number]> =>
  fc.constantFrom(...values);
const rarely = <Value>(value: fc.Arbitrary<Value>) =>
  weighted<Value | undefined>([5, fc.constant(undefined)], [1, value]);

// Most actions target one workspace, so that its actors contend with each other.
const workspace = oneOf('shop', 'shop', 'shop', 'shop', 'shop', 'blog', 'docs');
const agent = oneOf('first', 'first', 'first', 'second', 'cli');
const viewer = oneOf('left', 'left', 'right');
const tab = oneOf(0, 0, 1, 2);
const hurry = oneOf(false, false, false, true);

const one = <Shape>(shape: { [Key in keyof Shape]: fc.Arbitrary<Shape[Key]> }) =>
  fc.tuple(fc.record(shape), hurry).map(([action, hurry]) => ({ ...action, hurry }));

/** Random scenarios of agents, people, pages and faults. Each shrinks towards fewer and simpler actions. */
export function scenarios(timings: Timings): fc.Arbitrary<Action[]> {
  const single = actions(timings).map((action) => [action]);
  const phrases = weighted<Action[]>([6, single], [1, situations(timings)]);
  const onOneHost = fc.array(phrases, { maxLength: MAX_PHRASES, size: 'max' }).map((all) => all.flat());
  return weighted([7, onOneHost], [1, fleetScenarios(timings)], [2, taskScenarios(timings, actions(timings))]);
}

function actions(timings: Timings): fc.Arbitrary<Action> {
  const { suspendMs, destroyMs, bootMs, viewerMs } = timings;
  const tool = weighted<SimulatedTool>(
    [3, oneOf('navigate')],
    [3, oneOf('click', 'snapshot')],
    [6, oneOf(...SIMULATED_TOOLS)],
  );
  const takesMs = oneOf(10, 10, 10, 0, 900, 4_000, suspendMs + 1, destroyMs + 1);
  const deadline = fc.tuple(oneOf(...Object.values(timings)), oneOf(0, -1, 1)).map(([ms, offset]) => ms + offset);
  // A viewer whose heartbeats were delayed longer than this would rightly time out.
  const lateMs = oneOf(1, 300, 1_500, 4_000).map((ms) => Math.min(ms, Math.floor(viewerMs / 8)));
  const bootFault = oneOf('fails', 'notInstalled', { takesMs: 5_000 }, { takesMs: bootMs + 1 });
  const settings = oneOf({}, { isolation: 'process' }, { network: 'open' });

  return weighted<Action>(
    [30, one({ do: oneOf('call'), workspace, agent, tool, takesMs, tab: rarely(tab) })],
    [3, one({ do: oneOf('connect'), workspace, agent, settings })],
    [5, one({ do: oneOf('cancel', 'cancel', 'disconnect', 'loseLink'), workspace, agent })],

    [12, one({ do: oneOf('wait'), ms: oneOf(20, 500, 1_000) })],
    [6, one({ do: oneOf('wait'), ms: deadline })],
    [10, one({ do: oneOf('jump'), nth: fc.nat(4), offsetMs: oneOf(0, -1, 1) })],

    [5, one({ do: oneOf('openPanel', 'closePanel', 'sleep', 'wake', 'focus'), workspace, agent })],
    [1, one({ do: oneOf('focus'), workspace, agent: oneOf(null) })],
    [2, one({ do: oneOf('watch'), workspace, viewer, visible: oneOf(true, true, false), inApp: fc.boolean() })],
    [2, one({ do: oneOf('leave', 'vanish'), workspace, viewer })],
    [5, one({ do: oneOf('touch', 'touch', 'takeControl'), workspace, viewer, tab, inField: fc.boolean() })],
    [1, one({ do: oneOf('showTab'), workspace, tab })],
    [3, one({ do: oneOf('type'), workspace, viewer, tab: rarely(tab) })],
    [2, one({ do: oneOf('showRequest', 'showRequest', 'keepControl', 'dismissLapse'), workspace })],
    [4, one({ do: oneOf('handBack', 'handBack', 'clickElement', 'escape', 'escapeInPage'), workspace })],
    [1, one({ do: oneOf('askToKeepSignIns'), workspace, keep: fc.boolean() })],
    [1, one({ do: oneOf('answerWarning'), workspace, confirmed: fc.boolean() })],

    [
      7,
      one({
        do: oneOf(
          'openDialog',
          'closeDialog',
          'popUp',
          'closeTab',
          'crashTab',
          'download',
          'finishDownload',
          'slowRequest',
          'finishRequest',
        ),
        workspace,
        tab,
      }),
    ],

    [3, one({ do: oneOf('crashBrowser', 'hangBrowser'), workspace: fc.option(workspace, { nil: undefined }) })],
    [2, one({ do: oneOf('spoilBoot'), fault: bootFault })],
    [
      3,
      one({
        do: oneOf('loseMessages', 'delayMessages', 'repeatMessages'),
        count: oneOf(1, 2, 5),
        skip: fc.nat(6),
        ms: lateMs,
      }),
    ],
    [2, one({ do: oneOf('killHost', 'stopHost', 'fillDisk', 'freeDisk', 'loseJournal') })],
    [1, one({ do: oneOf('auditJournal') })],
  );
}

/** The workspace becomes ineligible for a spare while its request for one is in flight. */
const spareThatComesTooLate = (agent: string, skip: number): Action[] => [
  { do: 'askToKeepSignIns', workspace: 'docs', keep: true },
  { do: 'delayMessages', count: 1, skip: 1 + skip, ms: 100 },
  { do: 'call', workspace: 'docs', agent, tool: 'navigate' },
  { do: 'answerWarning', workspace: 'docs', confirmed: true },
  { do: 'wait', ms: 500 },
];

/** More sessions than a workspace remembers. */
const transientSessions = (workspace: string): Action[] =>
  Array.from({ length: 33 }, (_, n): Action[] => [
    { do: 'connect', workspace, agent: `passer${n}` },
    { do: 'disconnect', workspace, agent: `passer${n}` },
  ]).flat();

/** Scripted action sequences for states that single random actions would seldom reach. Random actions follow them. */
function situations({ suspendMs, refillMs, handoffMs, backoffMs, touchMs, awayMs, pickMs }: Timings): Phrase {
  const where = fc.record({ workspace, agent, viewer });
  const kind = fc.nat({ max: 2 ** 20 });
  return fc.tuple(where, kind).map(([{ workspace, agent, viewer }, choice]) => {
    const call = (tool: SimulatedTool, takesMs = 10): Action => ({ do: 'call', workspace, agent, tool, takesMs });
    const wait = (ms: number): Action => ({ do: 'wait', ms });
    const page = [call('navigate'), wait(500)];
    const watched: Action[] = [...page, { do: 'focus', workspace, agent }, { do: 'watch', workspace, viewer }];
    const handoff = [...watched, call('handoff')];
    const spare: Action[] = [...page, { do: 'connect', workspace: 'docs', agent }];
    const change: Action[] = [
      { do: 'askToKeepSignIns', workspace, keep: choice % 3 > 0 },
      { do: 'answerWarning', workspace, confirmed: true },
    ];
    const other = (tool: SimulatedTool): Action => ({
      do: 'call',
      workspace,
      agent: agent === 'second' ? 'first' : 'second',
      tool,
    });
    const type: Action = { do: 'type', workspace, viewer };
    const twoAgents = [...watched, other('new_tab'), wait(500)];
    const typing: Action[] = [
      ...twoAgents,
      { do: 'touch', workspace, viewer, inField: true },
      wait(choice % 7 < 3 ? 20 : touchMs + 500),
    ];
    const away: Action[] = [...watched, { do: 'takeControl', workspace, viewer }, { do: 'leave', workspace, viewer }];
    const handBack: Action = { do: 'handBack', workspace };
    const disturbing = ['new_tab', 'handoff', 'pick_element', 'close', 'hide', 'close_tab'] as const;
    const disturbance = disturbing[Math.floor(choice / 97) % disturbing.length] ?? 'close';
    const all: Action[][] = [
      [...typing, other(disturbance), wait(500), type],
      [...typing, call(disturbance), wait(500), type],
      [
        ...typing,
        other(choice % 7 < 3 ? 'handoff' : 'pick_element'),
        wait(500),
        { do: 'showRequest', workspace },
        type,
      ],
      [...twoAgents, { do: 'takeControl', workspace, viewer }, other('pick_element'), wait(pickMs + 1)],
      [...twoAgents, { do: 'touch', workspace, viewer }, wait(touchMs + 1), other('handoff'), wait(20), type],
      [...twoAgents, call('handoff'), other('handoff'), wait(20), type, handBack, wait(20), handBack],
      [...twoAgents, other('handoff'), wait(20), { do: 'takeControl', workspace, viewer }, handBack],
      [...twoAgents, other('handoff'), wait(20), other('release'), wait(20), call('click'), wait(20)],
      [...away, wait(awayMs), { do: 'dismissLapse', workspace }],
      [...away, { do: 'keepControl', workspace }, { do: 'watch', workspace, viewer }],
      [
        ...page,
        { do: 'focus', workspace, agent },
        { do: 'watch', workspace, viewer, inApp: true },
        call('release'),
        { do: 'disconnect', workspace, agent },
        other('release'),
        wait(20),
        other('navigate'),
        wait(20),
      ],
      [
        ...watched,
        { do: 'watch', workspace, viewer: 'spare' },
        { do: 'takeControl', workspace, viewer },
        { do: 'leave', workspace, viewer },
        { do: 'touch', workspace, viewer: 'spare' },
      ],
      page,
      watched,
      [...page, wait(suspendMs)],
      [...page, wait(suspendMs), { do: 'hangBrowser', workspace }, call('navigate')],
      [...watched, call('pick_element'), wait(20)],
      [...watched, call('pick_element'), call('pick_element'), { do: 'closeTab', workspace }],
      [...watched, call('pick_element'), { do: 'clickElement', workspace }, call('pick_element')],
      [...watched, { do: 'touch', workspace, viewer }, call('click'), call('dialog')],
      [...watched, { do: 'takeControl', workspace, viewer }, { do: 'popUp', workspace }, call('click')],
      [...watched, call('wait_for', 4_000), { do: 'takeControl', workspace, viewer }, call('close')],
      handoff,
      [...handoff, wait(handoffMs), { do: 'handBack', workspace }],
      [...handoff, wait(handoffMs), { do: 'handBack', workspace }, call('handoff')],
      [...handoff, call(choice % 2 ? 'handoff' : 'release')],
      [...handoff, { do: 'touch', workspace, viewer }, call('handoff')],
      [...page, { do: 'openDialog', workspace }, call('click'), ...(choice % 2 ? [call('dialog')] : [])],
      [...page, { do: 'openDialog', workspace }, { do: 'crashTab', workspace }, call('click')],
      [...page, { do: 'call', workspace, agent: 'second', tool: 'navigate' }, wait(500), call('close')],
      [...spare, wait(refillMs + 1)],
      [...spare, wait(refillMs + 500), { do: 'call', workspace: 'docs', agent, tool: 'navigate' }],
      [{ do: 'spoilBoot', fault: 'fails' }, call('close'), ...page, call('navigate'), wait(backoffMs)],
      [...page, ...change],
      [call('close'), wait(50), call('navigate'), ...change],
      [...page, call('close'), wait(50), ...change],
      [
        ...page,
        { do: 'askToKeepSignIns', workspace, keep: true },
        { do: 'answerWarning', workspace, confirmed: false },
      ],
      [...watched, { do: 'sleep', workspace, agent }, wait(suspendMs), { do: 'wake', workspace, agent }],
      [...spare, wait(refillMs + 500), { do: 'disconnect', workspace: 'docs', agent }],
      [...spare, wait(refillMs + 500), ...spareThatComesTooLate(agent, choice % 2)],
      [...watched, { do: 'disconnect', workspace, agent }, ...(choice % 3 ? [] : transientSessions(workspace))],
    ];
    return all[choice % all.length] ?? [];
  });
}
