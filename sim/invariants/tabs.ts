import type { FakePage } from '../fakes/page.ts';
import { callNumberOf } from '../world/facts.ts';
import { inEachWorkspace } from './calm.ts';
import { must, type Invariant } from './invariant.ts';

const MAX_LEFT_OPEN = 3;
const CLOSING_TOOLS = ['close', 'close_tab'];

export const keepsWantedTabs: Invariant = {
  name: "Rule 5: the host never closes a tab that the person, a run or a present agent has, nor one in the person's own browser",
  watch(world) {
    const used = new WeakSet<FakePage>();
    const runs = new WeakMap<FakePage, string>();
    return {
      onFact(fact) {
        if (fact.type === 'page.used') used.add(fact.page);
        const task = fact.type === 'work.began' && world.tasks.markedIn(fact.work.request);
        if (task) runs.set(fact.work.page, task.mark);
        if (fact.type !== 'page.closing') return;
        const { page } = fact;
        must(!page.isBorrowed, () => `the person's own tab ${page.id} was closed`);
        const workspace = world.workspaceOf(page.browser);
        const isAsked = world.pendingIn(workspace ?? '').some(({ tool }) => CLOSING_TOOLS.includes(tool));
        if (!workspace || isAsked || world.now <= world.rpcDisturbedUntil) return;
        const sessions = [...(world.workspace(workspace)?.sessions.values() ?? [])];
        const reasons = {
          "in the person's own browser": page.browser.isOwn,
          'used by the person': used.has(page),
          'on show': world.shownIn(workspace) === page,
          "under the person's control": page.isPrivate && world.isCalm,
          "a run's": world.tasks.liveIn(workspace).some(({ task }) => task.startsWith(runs.get(page) ?? ' ')),
          "an agent's": sessions.some(({ name }) => world.currentOf({ workspace, agent: name }) === page),
          'being worked on': page.running.size > 0 && world.isCalm,
        };
        for (const [reason, holds] of Object.entries(reasons))
          must(!holds, () => `${page.id} was closed, and is ${reason}`);
      },
    };
  },
};

export const closesAbandonedTabs = inEachWorkspace(
  'Rule 5: the tabs of agents that have left do not pile up',
  (world, workspace) => {
    /** The agent that opened each page, for the pages that nobody else has had to do with since. */
    const openers = new Map<FakePage, string>();
    const left = new Set<FakePage>();
    const spare = (page: FakePage) => [openers, left].forEach((pages) => pages.delete(page));
    return {
      onFact(fact) {
        if (fact.type === 'page.used' || fact.type === 'page.taken' || fact.type === 'page.closed') spare(fact.page);
        if (fact.type === 'page.opened' && fact.page.opener) spare(fact.page.opener);
        if (fact.type === 'agent.left' && fact.workspace === workspace && fact.agent !== 'cli')
          for (const [page, agent] of openers) if (agent === fact.agent) left.add(page);
        if (fact.type === 'agent.joined') for (const [page, agent] of openers) if (agent === fact.agent) spare(page);
        if (fact.type === 'call.sent') for (const page of openers.keys()) if (page.id === fact.call.tab) spare(page);
        const call = fact.type === 'work.began' && world.calls[callNumberOf(fact.work.request)];
        if (call && call.workspace === workspace && !fact.work.page.browser.isOwn) {
          if (call.agent !== openers.get(fact.work.page)) spare(fact.work.page);
          if (call.tool === 'new_tab') openers.set(fact.work.page, call.agent);
        }
        if (fact.type !== 'call.answered' || fact.call.workspace !== workspace || fact.call.code) return;
        const browser = fact.call.works[0]?.page.browser;
        if (!browser?.isAlive || browser.hung || world.tasks.all.length > 0) return;
        const isTaken = (page: FakePage) =>
          world.workspace(workspace)?.model.tabs.some(({ id, owner }) => id === page.id && owner);
        const open = [...left].filter(
          (page) => page.browser === browser && page !== world.shownIn(workspace) && !page.isPrivate && !isTaken(page),
        );
        must(open.length <= MAX_LEFT_OPEN, () => `${open.length} tabs of agents that have left are still open`);
      },
    };
  },
);
