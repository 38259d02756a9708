import fc from 'fast-check';
import { OWN_BROWSER } from '../../protocol/own-browser.ts';
import type { Timings } from '../../protocol/timings.ts';
import { PAGE_EVENTS, SIMULATED_TOOLS, type Action, type SimulatedTool } from '../world/actions.ts';
import { fleetScenarios } from './fleet.ts';
import { lifecycleMoves, lifecycleSituations, ownBrowserMoves } from './lifecycle.ts';
import { anyOf, joined, oneOf, series, weighted } from './script.ts';
import { sharingMoves, sharingSituations } from './sharing.ts';
import { taskScenarios } from './tasks.ts';

const MAX_PHRASES = 60;
const MAX_MOVES = 16;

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
  const situations = [...sharingSituations(timings), ...lifecycleSituations(timings)];
  const situation = anyOf(situations, fc.record({ workspace, agent, viewer }));
  const cast = (workspace: fc.Arbitrary<string>) =>
    fc.record({ workspace, agent: oneOf('first', 'second'), viewer: oneOf('left') });
  const inShop = cast(oneOf('shop'));
  const sharing = series(anyOf(sharingMoves(timings), inShop), MAX_MOVES);

  return weighted(
    // Long, with faults and races throughout.
    [4, series(weighted([6, single], [1, situation]), MAX_PHRASES)],
    // Short and mostly calm, so that the invariants can say exactly what must follow.
    [12, joined(anyOf(situations, inShop), series(weighted([2, single], [1, situation]), 3))],
    [3, joined(anyOf([(s) => s.twoAgents], inShop), sharing)],
    [2, series(anyOf(lifecycleMoves(timings), cast(oneOf('shop', 'blog', 'docs'))), MAX_MOVES)],
    [1, series(weighted([6, anyOf(ownBrowserMoves(timings), cast(oneOf(OWN_BROWSER)))], [1, single]), MAX_MOVES)],
    [1, fleetScenarios(timings)],
    [3, taskScenarios(timings, actions(timings))],
  );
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
        do: oneOf(...PAGE_EVENTS),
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
    [2, one({ do: oneOf('killHost', 'stopHost', 'fillDisk', 'freeDisk', 'loseJournal', 'stallBus') })],
    [1, one({ do: oneOf('install'), change: oneOf('check', 'decline', 'agree', 'add') })],
    [1, one({ do: oneOf('auditJournal') })],
  );
}
