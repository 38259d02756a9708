// Rules 6, 10 and 12: what becomes of control, and of agents' requests to the person.
import { textOf } from '../../protocol/result.ts';
import type { FakePage } from '../fakes/page.ts';
import type { Fact } from '../world/facts.ts';
import type { World } from '../world/world.ts';
import { named } from './calls.ts';
import { did, inEachWorkspace } from './calm.ts';
import { must } from './invariant.ts';

/** A handoff or a pick, as the panel lists it. */
interface Listed {
  id: string;
  kind: 'handoff' | 'pick';
  agent: string;
  page: FakePage | undefined;
  isActive: boolean;
}

export function requestsIn(world: World, name: string): Listed[] {
  const { attention, sessions } = world.workspace(name) ?? {};
  const active = attention?.active;
  return [...(active ? [active] : []), ...(attention?.queued ?? [])].map(({ request, kind, session, tab }) => ({
    ...{ id: request, kind, agent: sessions?.get(session)?.name ?? '' },
    ...{ page: world.pageOf(name, tab), isActive: request === active?.request },
  }));
}

export const controlIsExact = inEachWorkspace(
  'Rule 10: the tabs that are closed to agents are those that the person holds or is asked to take',
  (world, workspace, person) => {
    const held = new Set<FakePage>();
    let [asking, hadControl]: [string | undefined, boolean] = [undefined, false];
    return {
      atRest(facts) {
        const handoff = requestsIn(world, workspace).find(({ isActive, kind }) => isActive && kind === 'handoff');
        const hasEnded = person.control ? false : hadControl || handoff?.id !== asking;
        if (hasEnded || did(facts, workspace, 'handBack')) held.clear();
        [asking, hadControl] = [handoff?.id, person.control !== undefined];
        if (handoff?.page) held.add(handoff.page);
        for (const fact of facts) {
          if (fact.type === 'page.opened' && fact.page.opener && held.has(fact.page.opener)) held.add(fact.page);
          if ((fact.type === 'page.used' || fact.type === 'page.taken') && person.control) held.add(fact.page);
          if (fact.type === 'page.used' && fact.workspace === workspace) {
            const clicks = [...fact.page.running].some(({ request }) => request.tool === 'click');
            must(!clicks, () => `an agent goes on clicking in ${fact.page.id} under the person's hands`);
          }
        }
        const browser = world.browserOf(workspace);
        for (const page of browser?.isAlive ? browser.pages : [])
          must(
            page.isPrivate === held.has(page),
            () => `${page.id} should be ${page.isPrivate ? 'open' : 'closed'} to agents`,
          );
        const isTold = world.workspace(workspace)?.control.state.matches({ shared: 'lapsed' });
        must(
          isTold === person.hasLapsed,
          () => `the person should ${isTold ? 'not ' : ''}be told that their control lapsed`,
        );
      },
    };
  },
);

export const requestsTakeTurns = inEachWorkspace(
  'Rule 12: a request is put to the person as soon as they are free or ask for it, and not before',
  (world, workspace, person) => {
    let before: Listed[] = [];
    return {
      atRest(facts) {
        const listed = requestsIn(world, workspace);
        const [active, was] = [listed.find(({ isActive }) => isActive), before];
        const isInPlace = ({ kind, page }: Listed) => kind === 'handoff' && page === person.chosen;
        const isAccepted = did(facts, workspace, 'showRequest');
        before = listed;
        must(!isAccepted || active?.id === was[0]?.id, () => 'the request that the person asked for is not shown');
        // A run's question can take the person to another tab.
        if (world.tasks.all.length > 0) return;
        if (!active) {
          const [due] = listed.filter((request) => person.isBusy() === false || isInPlace(request));
          return must(!due, () => `the ${due?.kind ?? ''} of ${due?.agent ?? ''} waits for nothing`);
        }
        if (was.some(({ id, isActive }) => isActive && id === active.id)) return;
        must(
          isAccepted || isInPlace(active) || person.isBusy() !== true,
          () => `a ${active.kind} interrupts the person`,
        );
        must(
          !active.page || world.shownIn(workspace) === active.page || did(facts, workspace, 'focus'),
          () => `the tab of the ${active.kind} is not on show`,
        );
      },
    };
  },
);

interface Handoff extends Listed {
  /** It cannot lapse before the first of these times, and must have lapsed by the second. */
  lastsUntil: number;
  endsBy: number;
  isVisited: boolean;
}

export const handoffsEnd = inEachWorkspace(
  'Rule 12: a handoff ends promptly for each of its causes, and for no other',
  (world, workspace, person) => {
    const lifeMs = 2 * world.timings.handoffMs;
    let known: Handoff[] = [];
    let hadControl = false;
    let shown: FakePage | undefined;

    const called = (facts: Fact[], agent: string, tool: string) =>
      facts.some(
        (fact) =>
          fact.type === 'call.answered' &&
          !fact.call.code &&
          fact.call.workspace === workspace &&
          fact.call.agent === agent &&
          fact.call.tool === tool,
      );
    const hasLeft = (facts: Fact[], agent: string) =>
      facts.some((fact) => fact.type === 'agent.left' && fact.workspace === workspace && fact.agent === agent);

    /** Returns true if this must have ended the handoff, and undefined if it may have. */
    function isEnded(handoff: Handoff, facts: Fact[]): boolean | undefined {
      const { agent, page, isActive, isVisited } = handoff;
      const isKept = isActive && hadControl;
      const isHandedBack = did(facts, workspace, 'handBack');
      if (isActive && isHandedBack && (isVisited || shown === page)) return true;
      if (called(facts, agent, 'release') || (hasLeft(facts, agent) && agent !== 'cli')) return true;
      if (page && (!page.browser.isAlive || (page.closed && !isKept))) return true;
      if (isKept && !person.control && !isHandedBack) return true;
      if (!isKept && world.now >= handoff.endsBy) return true;
      const hasMoved = world.currentOf({ workspace, agent }) !== page;
      return hasMoved || !page || (!isKept && world.now >= handoff.lastsUntil) ? undefined : false;
    }

    return {
      atRest(facts) {
        const listed = requestsIn(world, workspace).filter(({ kind }) => kind === 'handoff');
        const isHandedBack = did(facts, workspace, 'handBack');
        for (const handoff of known) {
          const [isOver, shouldBe] = [!listed.some(({ id }) => id === handoff.id), isEnded(handoff, facts)];
          must(
            isOver === (shouldBe ?? isOver),
            () => `the handoff of ${handoff.agent} should ${isOver ? 'still stand' : 'have ended'}`,
          );
          for (const fact of isOver && isHandedBack ? facts : []) {
            if (fact.type !== 'call.answered' || fact.call.tool !== 'handoff' || !fact.call.answer) continue;
            must(
              textOf(fact.call.answer).includes('handed back'),
              () => `${named(fact.call)} was not told of the hand-back`,
            );
          }
        }
        known = listed.map((request) => {
          const old = known.find(({ id }) => id === request.id);
          const isFresh = !old || old.isActive !== request.isActive || (isHandedBack && old.isActive);
          const calls = world
            .pendingIn(workspace)
            .filter(({ agent, tool }) => agent === request.agent && tool === 'handoff');
          const isRenewed =
            calls.some(({ sentAt }) => sentAt === world.now) &&
            world.currentOf({ workspace, agent: request.agent }) === request.page;
          const isUsed = facts.some(
            (fact) => (fact.type === 'page.used' || fact.type === 'page.taken') && fact.page === request.page,
          );
          return {
            ...request,
            page: request.page ?? old?.page,
            lastsUntil: isFresh || isRenewed ? world.now + lifeMs : old.lastsUntil,
            endsBy: isFresh || calls.length > 0 ? world.now + lifeMs : old.endsBy,
            isVisited: !isFresh && (old.isVisited || isUsed),
          };
        });
        [hadControl, shown] = [person.control !== undefined, world.shownIn(workspace)];
      },
    };
  },
);

export const picksEnd = inEachWorkspace(
  'Rule 6: each cause ends a pick promptly, and its answer names that cause',
  (world, workspace) => {
    const { pickMs } = world.timings;
    let active: Listed | undefined;
    const queuedAt = new Map<string, number>();
    let tabLostAt = -1;
    return {
      atRest(facts) {
        const picks = requestsIn(world, workspace).filter(({ kind }) => kind === 'pick');
        const answers = facts.flatMap((fact) =>
          fact.type === 'call.answered' && fact.call.workspace === workspace && fact.call.tool === 'pick_element'
            ? fact.call
            : [],
        );
        if (facts.some(({ type }) => type === 'page.closed' || type === 'browser.destroyed')) tabLostAt = world.now;
        const hasEscaped = did(facts, workspace, 'escape', 'escapeInPage');
        const isClicked = did(facts, workspace, 'clickElement');
        if (active && (hasEscaped || isClicked || active.page?.closed)) {
          const { agent } = active;
          const expected = isClicked ? 'selector' : hasEscaped ? 'Escape' : 'The tab went';
          const isAnswered = answers.some(
            (call) => call.agent === agent && call.answer && textOf(call.answer).includes(expected),
          );
          must(isAnswered, () => `the pick of ${agent} should have ended with "${expected}"`);
        }
        for (const call of answers) {
          const said = call.answer ? textOf(call.answer) : '';
          const causes: [words: string, holds: boolean][] = [
            ['Escape', hasEscaped],
            ['The tab went', tabLostAt >= call.sentAt],
            ['Nobody clicked', world.now >= call.sentAt + pickMs],
            ['was busy', world.now >= call.sentAt + pickMs],
            ['could not go on', did(facts, workspace, 'crashTab')],
          ];
          for (const [words, holds] of causes)
            must(holds || !said.includes(words), () => `${named(call)} wrongly says: ${said}`);
        }
        for (const { id, agent, isActive } of picks) {
          if (!queuedAt.has(id)) queuedAt.set(id, world.now);
          must(
            isActive || world.now < (queuedAt.get(id) ?? 0) + pickMs,
            () => `the pick of ${agent} has waited too long`,
          );
          const isAwaited = world
            .pendingIn(workspace)
            .some((call) => call.agent === agent && call.tool === 'pick_element');
          must(isAwaited, () => `the person is asked to pick for a call of ${agent} that has ended`);
        }
        active = picks.find(({ isActive }) => isActive);
      },
    };
  },
);
