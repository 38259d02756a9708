import type { FakeBrowser } from '../fakes/browser.ts';
import { callNumberOf } from '../world/facts.ts';
import type { World } from '../world/world.ts';
import { whileCalm } from './calm.ts';
import { must, type Invariant } from './invariant.ts';

function lacksBrowser(world: World, name: string): boolean {
  const keeps = world.workspace(name)?.profile.state.context.keep;
  return (
    world.host?.hasAgentIn(name) === true && !keeps && ['absent', 'failed', 'stopping'].includes(world.stateOf(name))
  );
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
        if (!lacking || spares.length > 0 || world.bootFaults.length > 0 || world.programs.browser !== 'installed')
          dueSince = undefined;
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

export const sparesServe = whileCalm(
  'Rule 7: a spare is started when one is due, is like the last browser, and is used',
  (world) => {
    const { refillMs, destroyMs } = world.timings;
    const running = new Map<string, FakeBrowser>();
    let isolation: string | undefined;
    let startedAt = -1;
    let spare: FakeBrowser | undefined;
    let dueSince: number | undefined;
    /** Whether a spare has been wanted throughout, and whether there is a new reason for one, since the last rest. */
    let [wasLacking, isDue] = [true, false];
    const isLacking = () => world.workspaceNames.some((name) => lacksBrowser(world, name));
    return {
      afterStep() {
        wasLacking &&= isLacking();
        for (const name of world.workspaceNames) {
          const browser = world.browserOf(name);
          if (!browser || browser.isOwn || browser === running.get(name) || world.stateOf(name) !== 'running') continue;
          running.set(name, browser);
          [isolation, startedAt] = [browser.launch.isolation, world.now];
          isDue ||= wasLacking;
        }
      },
      atRest(facts) {
        for (const name of world.workspaceNames) {
          const [was, browser] = [running.get(name), world.browserOf(name)];
          if (was && !was.isAlive && running.delete(name))
            isDue ||= lacksBrowser(world, name) && facts.some((fact) => fact.type === 'browser.died');
          if (!browser || browser.isOwn) continue;
          const isPassedOver =
            spare?.isAlive && browser.launchedAt === world.now && browser !== spare && !browser.launch.keptProfile;
          must(
            !isPassedOver ||
              !world
                .spares()
                .some(
                  (kept) =>
                    kept === spare && kept.launch.isolation === browser.launch.isolation && kept.launchedAt < world.now,
                ),
            () => `${name} boots a browser of its own, though a spare is there`,
          );
        }
        const [next] = world.spares();
        const isTimersDoing = !facts.some((fact) => fact.type === 'action' || 'call' in fact);
        for (const fact of isTimersDoing ? facts : [])
          must(
            fact.type !== 'browser.launched' || fact.browser.isAlive,
            () => 'a browser was started only to be destroyed',
          );
        const isReady = world.host?.supervisor?.pool.state.matches({ stocked: 'frozen' });
        must(!isReady || next?.state === 'running', () => 'the status reports a spare that is not ready');
        const hasCause = !wasLacking || facts.some((fact) => fact.type === 'browser.died' && fact.browser === spare);
        if (spare && !spare.isAlive && !world.workspaceOf(spare))
          must(
            hasCause || world.now >= spare.launchedAt + destroyMs,
            () => `the spare ${spare?.id ?? ''} was destroyed for no reason`,
          );
        if (next && next !== spare && startedAt < world.now)
          must(next.launch.isolation === isolation, () => `the spare ${next.id} is unlike the last browser`);
        const isRefused = facts.some(({ type }) => type === 'launch.refused');
        if (isDue && !spare) dueSince ??= world.now;
        if (next || isRefused || !isLacking() || (!wasLacking && !isDue)) dueSince = undefined;
        else if (!wasLacking && isDue) dueSince = world.now;
        must(
          world.now < (dueSince ?? Infinity) + refillMs,
          () => 'a workspace has no browser, and no spare is started',
        );
        [spare, wasLacking, isDue] = [next, isLacking(), false];
      },
    };
  },
);
