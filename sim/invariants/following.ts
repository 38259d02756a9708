// Rules 4, 5 and 12: what the panel shows follows the person first, and the agents when the person is free.
import { idOf } from '../../protocol/config/ids.ts';
import type { FakePage } from '../fakes/page.ts';
import { callNumberOf, type Fact } from '../world/facts.ts';
import type { World } from '../world/world.ts';
import { did, inEachWorkspace } from './calm.ts';
import { must } from './invariant.ts';
import type { Certainty } from './person.ts';
import { requestsIn } from './requests.ts';

const ACTING_TOOLS = ['navigate', 'click', 'evaluate', 'dialog'];

const agentsIn = (world: World, workspace: string) =>
  [...(world.workspace(workspace)?.sessions.values() ?? [])].map(({ name }) => name);

function isPresent(world: World, workspace: string, agent: string): boolean {
  const { connections, durable } = world.workspace(workspace)?.model.sessions[idOf('s', agent)] ?? {};
  return Boolean(connections) || (durable === true && world.panelOf(workspace, agent).acting);
}

const agreed = (...opinions: Certainty[]): Certainty => (new Set(opinions).size === 1 ? opinions[0] : undefined);

export const showsTheRightTab = inEachWorkspace(
  "Rule 12: the tab on show is the person's choice, or the focused agent's while they are free",
  (world, workspace, person) => {
    let shown: FakePage | undefined;
    let currents = new Map<string, FakePage | undefined>();
    /** Whether the person chose the tab on show, so that an agent's mere actions elsewhere do not replace it. */
    let isPinned: Certainty = false;
    let wasFree: Certainty = true;
    let [choices, request]: [number, string | undefined] = [0, undefined];
    let asking: string[] = [];
    const isFree = (at?: number) => {
      const isBusy = requestsIn(world, workspace)[0]?.isActive ? true : person.isBusy(at);
      return isBusy === undefined ? undefined : !isBusy;
    };

    /** The pages that agents have moved to or acted in, and whether the panel should follow them there if the person is free. */
    function movesIn(facts: Fact[], now: Map<string, FakePage | undefined>): [FakePage, Certainty][] {
      const focused = world.focusedIn(workspace);
      const isFollowed = (agent: string) =>
        !focused || focused === agent || !now.get(focused) || !isPresent(world, workspace, focused);
      // A session that comes back is put on its tab quietly.
      const isQuiet = facts.some(({ type }) => type === 'agent.joined');
      const switches = [...now].flatMap(([agent, page]): [FakePage, Certainty][] =>
        page && page !== currents.get(agent) ? [[page, isQuiet ? undefined : isFollowed(agent)]] : [],
      );
      const stays = new Set<FakePage>();
      const calls = facts.flatMap((fact): [FakePage, Certainty][] => {
        if (fact.type === 'call.answered' && fact.call.workspace === workspace && fact.call.tool === 'activate_tab') {
          const page = world.pageOf(workspace, fact.call.tab);
          return page && page === currents.get(fact.call.agent)
            ? [[page, fact.call.code ? undefined : isFollowed(fact.call.agent)]]
            : [];
        }
        const call = fact.type === 'work.began' && world.calls[callNumberOf(fact.work.request)];
        if (!call || call.workspace !== workspace || !ACTING_TOOLS.includes(fact.work.request.tool)) return [];
        const { page } = fact.work;
        const isNew = !switches.some(([other, follows]) => other === page && follows);
        if (page === shown) stays.add(page);
        return isNew ? [[page, call.agent === focused && (isPinned === undefined ? undefined : !isPinned)]] : [];
      });
      const moves = [...switches, ...calls].filter(([, follows]) => follows !== false);
      // Acting in the tab on show moves nothing, unless another move has just left it.
      return switches.length === 0 && moves.every(([page]) => stays.has(page)) ? [] : moves;
    }

    function check(facts: Fact[], now: Map<string, FakePage | undefined>): void {
      const actual = world.shownIn(workspace);
      const active = requestsIn(world, workspace).find(({ isActive }) => isActive);
      const isPresented =
        active && (active.id !== request || (active.kind === 'handoff' && did(facts, workspace, 'handBack')));
      const expect = (page: FakePage | undefined) =>
        must(actual === page, () => `${actual?.id ?? 'no tab'} is on show in place of ${page?.id ?? 'none'}`);
      if (person.choices !== choices) {
        isPinned = isPresented ? undefined : active?.page !== person.chosen;
        return isPresented ? undefined : expect(person.chosen);
      }
      const moves = movesIn(facts, now);
      const free = agreed(wasFree, isFree());
      const isUpset = facts.some(({ type }) => ['page.closed', 'browser.ready', 'browser.destroyed'].includes(type));
      const hasArrived = person.apps.size > 0 && facts.some(({ type }) => type === 'call.sent');
      // A request that is withdrawn as soon as it is made may have been presented in between.
      const isFleeting = facts.some(
        (fact) =>
          fact.type === 'call.answered' &&
          fact.call.workspace === workspace &&
          /^(handoff|pick)/.test(fact.call.tool) &&
          !asking.includes(fact.call.agent),
      );
      if (isPresented) isPinned = false;
      else if (isFleeting && free !== false) isPinned &&= undefined;
      else if (isUpset || !shown || hasArrived) isPinned &&= moves.length > 0 ? undefined : isPinned;
      else if (moves.length === 0 || free === false) expect(shown);
      else if (moves.length === 1 && free && moves[0]?.[1]) {
        expect(moves[0][0]);
        isPinned = false;
      } else isPinned &&= undefined;
    }

    return {
      onTime: () => void (wasFree = isFree(world.now - 1)),
      onFact(fact) {
        if (fact.type !== 'key.typed' || fact.workspace !== workspace || !person.chosen || world.tasks.all.length > 0)
          return;
        const { page, isDelivered } = fact;
        must(
          isDelivered === (page === person.chosen),
          () => `a key should ${isDelivered ? 'not ' : ''}reach ${page.id}`,
        );
      },
      atRest(facts) {
        const active = requestsIn(world, workspace).find(({ isActive }) => isActive)?.id;
        // A timer can bring a request to the person with no fact to show for it.
        const hasNews = facts.length > 0 || active !== request;
        if (hasNews && world.tasks.all.length === 0 && !world.browserOf(workspace)?.isOwn) {
          const now = new Map(
            agentsIn(world, workspace).map((agent) => [agent, world.currentOf({ workspace, agent })]),
          );
          check(facts, now);
          currents = now;
        }
        [shown, wasFree, choices] = [world.shownIn(workspace), isFree(), person.choices];
        [request, asking] = [active, requestsIn(world, workspace).map(({ agent }) => agent)];
      },
    };
  },
);

export const followsArrivals = inEachWorkspace(
  'Rule 5: only the app moves the focus, to an agent that arrives when the last has left and the person is free',
  (world, workspace, person) => {
    let focused: string | undefined;
    /** The agents that would be followed if they began to work now. Any agent that is new would be too. */
    let awaited: ((agent: string) => boolean) | undefined;
    return {
      atRest(facts) {
        const actual = world.focusedIn(workspace);
        const mayMove = did(facts, workspace, 'focus') || !actual || (person.apps.size > 0 && person.isBusy() !== true);
        must(actual === focused || mayMove, () => `the focus has moved to ${actual ?? ''} by itself`);
        for (const fact of facts) {
          if (fact.type !== 'call.sent' || fact.call.workspace !== workspace || fact.call.tool !== 'navigate') continue;
          const { agent, tab } = fact.call;
          must(tab !== undefined || !awaited?.(agent) || actual === agent, () => `the app does not follow ${agent}`);
        }
        focused = actual;
        const isWaiting =
          actual && person.apps.size > 0 && person.isBusy() === false && world.pendingIn(workspace).length === 0;
        awaited = undefined;
        if (!isWaiting || isPresent(world, workspace, actual) || !world.panelOf(workspace, actual).open) return;
        const { sessions } = world.workspace(workspace) ?? {};
        const unwilling = [...(sessions?.values() ?? [])].filter(
          ({ name, panel }) =>
            world.panelOf(workspace, name).acting ||
            panel.state.matches({ session: 'asleep' }) ||
            panel.state.matches({ door: { closed: 'byPerson' } }),
        );
        awaited = (agent) => !unwilling.some(({ name }) => name === agent);
      },
    };
  },
);

export const panelsObeyAgents = inEachWorkspace(
  "Rule 4: a panel shows its agent's work until a release, a hide or the browser's end, and has a browser while it is shown",
  (world, workspace) => {
    let wasRefused = false;
    let hadBrowser = false;
    /** The agent whose panel is shown, and whether the person has just focused it again. */
    let [showing, isRefocused]: [string | undefined, boolean] = [undefined, false];
    return {
      onFact(fact) {
        const action = fact.type === 'action' && fact.action;
        if (action && action.do === 'focus' && action.workspace === workspace) isRefocused = action.agent === showing;
      },
      afterStep: () =>
        must(!isRefocused || world.panelOf(workspace, showing ?? '').shown, () => 'the focused panel flickers'),
      atRest(facts) {
        const state = world.stateOf(workspace);
        const { shown } = world.panelOf(workspace, world.focusedIn(workspace) ?? '');
        [showing, isRefocused] = [shown ? world.focusedIn(workspace) : undefined, false];
        wasRefused = state !== 'running' && (wasRefused || facts.some(({ type }) => type === 'launch.refused'));
        must(
          !shown || state !== 'absent' || wasRefused || !world.workspace(workspace)?.source.isShownInPanel,
          () => 'a panel is shown with no browser',
        );
        const isLost = hadBrowser && state !== 'running' && state !== 'suspended';
        hadBrowser = state === 'running' || state === 'suspended';

        const pending = world.pendingIn(workspace);
        const answered = facts.flatMap((fact) =>
          fact.type === 'call.answered' && fact.call.workspace === workspace ? fact.call : [],
        );
        const [only] = pending.length + answered.length === 1 ? [...pending, ...answered] : [];
        for (const agent of isLost && (pending.length + answered.length === 0 || only?.tool === 'close')
          ? agentsIn(world, workspace)
          : []) {
          const { open, acting } = world.panelOf(workspace, agent);
          must(!acting, () => `${agent} is shown to be working in a browser that has gone`);
          must(!open || only?.sentAt !== world.now, () => `the panel of ${agent} stays open after a close`);
        }
        if (!only || only.code || world.browserOf(workspace)?.isOwn) return;
        const { open, acting } = world.panelOf(workspace, only.agent);
        must(only.tool !== 'hide' || !only.answer || !open, () => `the panel of ${only.agent} stays open after a hide`);
        must(
          only.tool !== 'release' || !only.answer || !acting,
          () => `${only.agent} is shown to be working after a release`,
        );
        const hasBegun = only.works.length > 0 && facts.some((fact) => fact.type === 'call.sent' && fact.call === only);
        must(!hasBegun || acting, () => `${only.agent} works, and its panel does not show that`);
      },
    };
  },
);
