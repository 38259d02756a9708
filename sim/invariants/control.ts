import { acts } from '../../protocol/tools/definition.ts';
import { tools } from '../../protocol/tools/catalog.ts';
import { keyOf } from '../world/agents.ts';
import { callNumberOf } from '../world/facts.ts';
import type { FakePage } from '../fakes/page.ts';
import { must, type Invariant } from './invariant.ts';

interface Claim {
  workspace: string;
  viewer: string;
  page: FakePage;
  at: number;
  /** Whether the actors have had time to receive the event. */
  received: boolean;
}

export const personWins: Invariant = {
  name: 'Rule 10: agents keep off a tab that the person is using, until the person lets go or leaves',
  watch(world) {
    const { touchMs, viewerMs, handoffMs, awayMs } = world.timings;
    let touches: Claim[] = [];
    let controls: Claim[] = [];
    let lastWarningAt = -1;
    let lastSeenAt = -Infinity;
    /** By workspace: until when someone may rightly have control, or have been asked to take it. */
    const mayBeHeldUntil = new Map<string, number>();

    return {
      onFact(fact) {
        if (fact.type === 'host.ended') [touches, controls] = [[], []];
        if (fact.type === 'action' && 'workspace' in fact.action) {
          const { action } = fact;
          const page = world.tabOf({ workspace: action.workspace ?? '', tab: 'tab' in action ? action.tab : 0 });
          const ends = (claim: Claim) =>
            claim.workspace === action.workspace &&
            (action.do === 'handBack' ||
              action.do === 'takeControl' ||
              ((action.do === 'leave' || action.do === 'vanish') && action.viewer === claim.viewer));
          controls = controls.filter((claim) => !ends(claim));
          if (page && (action.do === 'touch' || action.do === 'takeControl')) {
            (action.do === 'touch' ? touches : controls).push({ ...action, page, at: world.now, received: false });
          }
        }
        if (fact.type === 'browser.destroyed' && fact.healthy && !world.host?.isStopping) {
          const held = controls.some(({ page, received }) => received && page.browser === fact.browser && !page.closed);
          const byClose = [...world.agents.pending.keys()].some(
            ({ tool, sentAt }) => tool === 'close' && controls.every(({ at }) => at < sentAt),
          );
          must(
            !held || !byClose || fact.browser.frozen || world.eventsLateAt === world.now || lastWarningAt === world.now,
            () => `${fact.browser.id} was closed under the person`,
          );
        }
        // Control outlasts its viewer for a while, and the app's heartbeat keeps it.
        if (fact.type === 'action' && ['leave', 'vanish', 'keepControl'].includes(fact.action.do))
          lastSeenAt = world.now;
        if (fact.type === 'action' && fact.action.do === 'answerWarning') lastWarningAt = world.now;
        if (fact.type !== 'work.began' || fact.work.request.tool === 'pick') return;
        const { page, request } = fact.work;
        must(
          !controls.some((claim) => claim.received && claim.page === page),
          () => `${request.tool} began while the person had control`,
        );
        const touched = touches.some(
          (claim) => claim.received && claim.page === page && world.now < claim.at + touchMs,
        );
        must(
          !touched || !acts(tools[request.tool].capability),
          () => `${request.tool} began within ${touchMs} ms of the person's input`,
        );
      },

      afterStep() {
        for (const call of world.agents.pending.keys())
          if (call.tool === 'handoff') mayBeHeldUntil.set(call.workspace, world.now + 4 * handoffMs);
        // Handing back lets agents in at once, whenever the last key was.
        touches = touches.filter(({ at, page }) => world.now < at + touchMs && !page.isPrivate);
        controls = controls.filter(({ page }) => page.browser.isAlive && !page.closed);
        if (!world.isAtRest) return;
        for (const claim of [...touches, ...controls]) claim.received = true;

        for (const { page } of controls) {
          must(page.isPrivate, () => `${page.id} records request bodies while the person has control`);
          must(
            [...page.running].every(({ request }) => request.tool === 'pick'),
            () => `an agent still works on ${page.id} while the person has control`,
          );
        }
        for (const workspace of world.workspaceNames) {
          const held = world.browserOf(workspace)?.pages.find((page) => page.isPrivate && page.browser.isAlive);
          if (
            !held ||
            world.now <=
              Math.max(world.rpcDisturbedUntil + 2 * handoffMs, world.eventsLateAt + 2 * handoffMs + viewerMs)
          )
            continue;
          const present = [...world.people.viewers.values()].some(
            (viewer) => viewer.workspace === workspace && world.now < (viewer.vanishedAt ?? Infinity) + viewerMs,
          );
          must(
            present || world.now <= lastSeenAt + viewerMs + awayMs || world.now < (mayBeHeldUntil.get(workspace) ?? 0),
            () => `${held.id} is kept from agents, though nobody is there`,
          );
        }
      },
    };
  },
};

export const closesOnlyItsOwn: Invariant = {
  name: "Rule 10: an agent's close leaves another session's tab open",
  watch(world) {
    /** The tab that each agent is known to be on. */
    const current = new Map<string, { workspace: string; agent: string; page: FakePage; call: number }>();
    const mayEnd = new Set<string>();
    return {
      onFact(fact) {
        if (fact.type === 'host.ended') current.clear();
        if (fact.type === 'action' && (fact.action.do === 'disconnect' || fact.action.do === 'loseLink'))
          current.delete(keyOf(fact.action));
        if (fact.type === 'action' && fact.action.do === 'answerWarning') mayEnd.add(fact.action.workspace);
        const call = fact.type === 'work.began' && world.calls[callNumberOf(fact.work.request)];
        if (call && !call.tab && !call.abandoned)
          current.set(keyOf(call), { ...call, page: fact.work.page, call: call.number });

        if (
          fact.type !== 'browser.destroyed' ||
          !fact.healthy ||
          fact.browser.frozen ||
          world.now <= world.rpcDisturbedUntil
        )
          return;
        for (const { workspace, agent, page, call: since } of current.values()) {
          if (page.browser !== fact.browser || page.closed || mayEnd.has(workspace)) continue;
          const closers = [...world.agents.pending.keys()].filter(
            (other) => other.workspace === workspace && other.tool === 'close',
          );
          must(
            closers.length === 0 || closers.some((closer) => closer.agent === agent || closer.number < since),
            () => `another agent closed the browser that ${agent} was using`,
          );
        }
      },
      afterStep() {
        for (const call of world.agents.pending.keys())
          if (['activate_tab', 'new_tab', 'close'].includes(call.tool)) current.delete(keyOf(call));
        if (world.isAtRest) mayEnd.clear();
      },
    };
  },
};
