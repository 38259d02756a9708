import type { FakeBrowser } from '../fakes/browser.ts';
import { callNumberOf } from '../world/facts.ts';
import type { World } from '../world/world.ts';
import { must, type Invariant } from './invariant.ts';

function lacksBrowser(world: World, name: string): boolean {
  const model = world.workspace(name)?.model;
  const connected = Object.values(model?.sessions ?? {}).some(({ connections }) => connections > 0);
  return connected && !model?.keepsProfile && ['absent', 'failed', 'stopping'].includes(world.stateOf(name));
}

const isAbsent = (world: World, name: string) => lacksBrowser(world, name) && world.stateOf(name) === 'absent';

const isClosing = (world: World) => [...world.agents.pending.keys()].some(({ tool }) => tool === 'close');

export const oneSpare: Invariant = {
  name: 'Rule 7: one frozen, unused spare, while a connected workspace has no browser',
  watch(world) {
    const { refillMs, destroyMs } = world.timings;
    const served = new WeakMap<FakeBrowser, string>();
    let used = false;
    /** Whether anything other than an idle destroy has happened since the last spare was started. */
    let hasReason = false;
    /** Since when a newly joined workspace has had neither a browser nor a spare. */
    let dueSince: number | undefined;

    function serve(browser: FakeBrowser | undefined, workspace: string): void {
      if (!browser) return;
      must(
        (served.get(browser) ?? workspace) === workspace,
        () => `${browser.id} serves both ${served.get(browser) ?? ''} and ${workspace}`,
      );
      served.set(browser, workspace);
    }

    return {
      onFact(fact) {
        if (fact.type === 'host.ended') [used, dueSince] = [false, undefined];
        if (fact.type === 'work.began') {
          const call = world.calls[callNumberOf(fact.work.request)];
          if (call) serve(fact.work.page.browser, call.workspace);
        }
        if (fact.type === 'agent.joined' && used && isAbsent(world, fact.workspace)) dueSince ??= world.now;
        const isLoss = fact.type === 'browser.destroyed' && served.has(fact.browser) && !fact.healthy;
        const mayBeLoss =
          (fact.type === 'call.sent' && fact.call.tool === 'close') ||
          (fact.type === 'action' && fact.action.do === 'answerWarning');
        if (
          fact.type === 'agent.joined' ||
          isLoss ||
          mayBeLoss ||
          (fact.type === 'browser.ready' && served.has(fact.browser))
        )
          hasReason = true;

        if (fact.type === 'browser.launched' && world.spares().includes(fact.browser)) {
          must(used, () => 'a spare was started before any browser had been used');
          must(
            hasReason || world.now <= world.rpcDisturbedUntil,
            () => 'a spare was started for no reason but an idle destroy',
          );
          hasReason = !world.areEventsDelivered || isClosing(world);
        }
      },
      afterStep() {
        for (const name of world.workspaceNames) {
          const browser = world.browserOf(name);
          if (browser && !served.has(browser)) hasReason = true;
          serve(browser, name);
          used ||= world.stateOf(name) === 'running' && !browser?.isOwn;
        }
        const spares = world.spares();
        const lacking = world.workspaceNames.some((name) => lacksBrowser(world, name));
        if (!lacking || spares.length > 0 || world.bootFaults.length > 0) dueSince = undefined;
        if (!world.isAtRest) return;
        if (!lacking && !isClosing(world)) hasReason = false;

        must(spares.length <= 1, () => `there are ${spares.length} spares`);
        must(
          dueSince === undefined || world.now < Math.max(dueSince, world.eventsLateAt) + refillMs,
          () => 'a workspace has no browser, and no spare is kept',
        );
        for (const spare of spares) {
          must(lacking, () => `${spare.id} is kept, though every connected workspace has a browser`);
          must(!served.has(spare), () => `${spare.id} has served a workspace, and is kept all the same`);
          must(spare.state === 'booting' || spare.frozen, () => `the spare ${spare.id} is not frozen`);
          must(world.now - spare.launchedAt < destroyMs, () => `the spare ${spare.id} never expires`);
        }
      },
    };
  },
};
