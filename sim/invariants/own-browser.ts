import { OWN_BROWSER } from '../../protocol/own-browser.ts';
import { callNumberOf } from '../world/facts.ts';
import { named } from './calls.ts';
import { whileCalm } from './calm.ts';
import { must, type Invariant } from './invariant.ts';

const NEED_PERMISSION = ['navigate', 'click', 'evaluate', 'dialog'];

export const ownBrowserNeedsApproval: Invariant = {
  name: "Rule 14: an agent's own call acts in the person's browser only with their permission",
  watch(world) {
    /** For each agent, the number of the first call that its latest "once" cannot have been for. */
    const permittedBefore = new Map<string, number>();
    return {
      onFact(fact) {
        if (fact.type === 'call.permitted' && fact.answer !== 'deny') {
          permittedBefore.set(fact.agent, world.calls.length);
        }
        if (fact.type !== 'work.began' || !fact.work.page.browser.isOwn) return;
        const call = world.calls[callNumberOf(fact.work.request)];
        if (!call || !NEED_PERMISSION.includes(fact.work.request.tool) || world.tasks.trusting.has(OWN_BROWSER)) return;
        must(call.number < (permittedBefore.get(call.agent) ?? 0), () => `${named(call)} acted without permission`);
      },
    };
  },
};

export const letsGoOfOwnBrowser = whileCalm(
  "Rule 14: Porthole lets go of the person's browser when its last run ends, unless an agent is using it",
  (world) => {
    let runs = 0;
    const hasTab = () => Object.values(world.workspace(OWN_BROWSER)?.model.sessions ?? {}).some(({ tab }) => tab);
    let hadTab = false;
    return {
      atRest(facts) {
        if (!world.workspace(OWN_BROWSER)) return;
        const live = world.tasks.liveIn(OWN_BROWSER).length;
        const browser = world.browserOf(OWN_BROWSER);
        const isUsed =
          live > 0 || hasTab() || world.pendingIn(OWN_BROWSER).length > 0 || Boolean(browser?.progress.size);
        must(live >= runs || isUsed || !browser?.isAlive, () => 'Porthole holds on to the browser after its last run');
        const detached = facts.find(
          (fact) => fact.type === 'browser.destroyed' && fact.browser.isOwn && fact.healthy && !fact.browser.frozen,
        );
        must(
          !detached || (live < runs && !hadTab) || facts.some(({ type }) => type === 'page.closed'),
          () => 'Porthole let go of a browser that an agent was using',
        );
        [runs, hadTab] = [live, hasTab()];
      },
    };
  },
);
