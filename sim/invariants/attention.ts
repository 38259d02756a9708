// Rule 12, judged by what the person did, where their keys went, and what stayed on their screen.
import { keyOf } from '../world/agents.ts';
import type { CallRecord, Fact } from '../world/facts.ts';
import type { FakePage } from '../fakes/page.ts';
import { must, type Invariant } from './invariant.ts';

const actionOf = (fact: Fact) => (fact.type === 'action' && 'workspace' in fact.action ? fact.action : undefined);

export const keysReachChosenTab: Invariant = {
  name: 'Rule 12: every key reaches the tab that the person chose, and no other',
  watch(world) {
    /** By workspace: the page that the person last clicked in, or went to. */
    const chosen = new Map<string, FakePage>();
    return {
      onFact(fact) {
        if (fact.type === 'host.ended') chosen.clear();
        if (fact.type === 'key.typed') {
          const { workspace, page, isDelivered } = fact;
          const own = chosen.get(workspace);
          // They move with a pop-up that they open, and back to its opener when it closes.
          const isRelated = own && (page.descendsFrom(own) || own.descendsFrom(page) || rootOf(own) === rootOf(page));
          must(!isDelivered || !own || isRelated, () => `a key meant for ${own?.id ?? ''} reached ${page.id}`);
          const isAlone = !page.browser.pages.some((other) => other !== page && rootOf(other) === rootOf(page));
          must(
            isDelivered || own !== page || !isAlone || !world.areEventsDelivered,
            () => `a key was kept from ${page.id}, which the person chose`,
          );
          if (isDelivered && !isPicking(page)) chosen.set(workspace, page);
        }
        const action = actionOf(fact);
        if (!action?.workspace) return;
        if (['touch', 'takeControl', 'showRequest', 'beginNote'].includes(action.do))
          remember(chosen, action.workspace, world.shownIn(action.workspace));
        // Either may find nothing to show, and then the earlier choice stands.
        if (action.do === 'showTab' || action.do === 'focus') chosen.delete(action.workspace);
      },
    };
  },
};

const rootOf = (page: FakePage): FakePage => (page.opener ? rootOf(page.opener) : page);
const isPicking = (page: FakePage) => [...page.running].some(({ request }) => request.tool === 'pick');

function remember<Value>(notes: Map<string, Value>, key: string, value: Value | undefined): void {
  if (value) notes.set(key, value);
  else notes.delete(key);
}

/** The person's use of one page, from their last input. */
interface Use {
  page: FakePage;
  viewer: string;
  at: number;
  hasCaret: boolean;
  hasControl: boolean;
  /** Calls with a lower number were sent before the use began, and may have been allowed already. */
  firstCall: number;
  /** What was on the screen once those calls were over. */
  screen?: string;
}

const REMOVES = ['hide', 'close', 'close_tab'];
const ENDS_USE = [
  'handBack',
  'showTab',
  'showRequest',
  'focus',
  'closePanel',
  'openPanel',
  'sleep',
  'wake',
  'answerWarning',
];

export const personKeepsTheirView: Invariant = {
  name: 'Rule 12: nothing that an agent does hides or destroys what the person is using',
  watch(world) {
    const { touchMs, caretMs } = world.timings;
    const uses = new Map<string, Use>();

    function begin(workspace: string, viewer: string, page: FakePage | undefined, takes: boolean): void {
      if (!page) return;
      const last = uses.get(workspace);
      const since = last?.page === page ? last : { firstCall: world.calls.length, hasControl: false };
      uses.set(workspace, {
        ...since,
        page,
        viewer,
        at: world.now,
        hasCaret: page.caret,
        hasControl: since.hasControl || takes,
      });
    }

    function screenOf(workspace: string): string {
      const agent = world.focusedIn(workspace);
      return agent && world.panelOf(workspace, agent).open ? `the panel of ${agent}` : 'no panel';
    }

    return {
      onFact(fact) {
        if (fact.type === 'host.ended') uses.clear();
        if (fact.type === 'key.typed' && fact.isDelivered && !isPicking(fact.page))
          begin(fact.workspace, fact.viewer, fact.page, false);
        for (const [workspace, { page, screen }] of uses) {
          if (fact.type !== 'browser.destroyed' || fact.browser !== page.browser) continue;
          must(
            !screen || !fact.healthy || fact.browser.frozen,
            () => `${fact.browser.id} was destroyed under the person`,
          );
          uses.delete(workspace);
        }
        const action = actionOf(fact);
        const use = uses.get(action?.workspace ?? '');
        if (!action?.workspace) return;
        if (action.do === 'touch' || action.do === 'takeControl' || action.do === 'beginNote')
          begin(action.workspace, action.viewer, world.shownIn(action.workspace), action.do === 'takeControl');
        const hasLeft = ['leave', 'vanish', 'watch'].includes(action.do);
        // The page itself can close or open a pop-up, and that is no agent's doing.
        const isPagesDoing = action.do === 'popUp' || (action.do === 'closeTab' && use?.page.closed);
        if (ENDS_USE.includes(action.do) || hasLeft || isPagesDoing) uses.delete(action.workspace);
      },

      afterStep() {
        for (const [workspace, use] of uses) {
          const { page, at } = use;
          use.hasCaret &&= page.caret;
          const isUsing = use.hasControl || world.now < at + touchMs + (use.hasCaret ? caretMs : 0);
          if (
            !isUsing ||
            !page.browser.isAlive ||
            (!use.screen && (page.closed || world.shownIn(workspace) !== page))
          ) {
            uses.delete(workspace);
            continue;
          }
          const hasEarlierCall = [...world.agents.pending.keys()].some(
            ({ number, tool }) => number < use.firstCall && REMOVES.includes(tool),
          );
          if (world.isAtRest && !hasEarlierCall && world.now > world.rpcDisturbedUntil)
            use.screen ??= screenOf(workspace);
          if (!use.screen) continue;
          must(!page.closed, () => `${page.id} was closed under the person`);
          must(
            world.shownIn(workspace) === page,
            () => `${world.shownIn(workspace)?.id ?? 'no tab'} replaced ${page.id} under the person`,
          );
          must(
            use.screen === 'no panel' || screenOf(workspace) === use.screen,
            () => `${screenOf(workspace)} replaced ${use.screen ?? ''} under the person`,
          );
        }
      },
    };
  },
};

export const handoffsAreTheirOwn: Invariant = {
  name: 'Rule 12: a handoff is answered only for its own agent and tab',
  watch(world) {
    /** The pages that have been each agent's current tab while it asked for a handoff. */
    const asked = new Map<string, Set<FakePage>>();
    /** The pages that the person has been to since they last handed back. */
    const visited = new Set<FakePage>();
    /** The pages that the person had been to when they handed back. */
    const handedBack = new Set<FakePage>();

    function check(call: CallRecord): void {
      const [first] = call.answer?.content ?? [];
      if (call.code || first?.type !== 'text') return;
      const { handoff, tab } = JSON.parse(first.text) as { handoff?: string; tab?: string };
      const own = [...(asked.get(keyOf(call)) ?? [])];
      const page = world.pageOf(call.workspace, tab);
      must(
        !page || own.some((one) => page.descendsFrom(one)),
        () => `${call.agent} was given ${tab ?? ''}, which is not its tab`,
      );
      must(
        handoff !== 'handed back' || own.some((one) => handedBack.has(one)),
        () => `${call.agent} was told of a hand-back, though the person was never on its tab`,
      );
    }

    return {
      onFact(fact) {
        if (fact.type === 'call.answered' && fact.call.tool === 'handoff' && world.now > world.rpcDisturbedUntil)
          check(fact.call);
        if (fact.type === 'key.typed' && fact.isDelivered) visited.add(fact.page);
        const action = actionOf(fact);
        const shown =
          action?.workspace &&
          ['touch', 'takeControl', 'handBack'].includes(action.do) &&
          world.shownIn(action.workspace);
        if (shown) visited.add(shown);
        if (action?.do !== 'handBack') return;
        for (const page of visited) handedBack.add(page);
      },
      afterStep() {
        for (const call of world.agents.pending.keys()) {
          if (call.tool !== 'handoff') continue;
          const page = world.currentOf(call);
          if (page) asked.set(keyOf(call), (asked.get(keyOf(call)) ?? new Set<FakePage>()).add(page));
        }
        if (!world.isAtRest) return;
        for (const page of visited) if (!page.isPrivate) visited.delete(page);
      },
    };
  },
};
