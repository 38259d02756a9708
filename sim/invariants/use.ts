// Rules 1, 2, 3 and 8, judged by what the browsers really did, and by what agents and people really asked.
import type { FakeBrowser } from '../fakes/browser.ts';
import type { World } from '../world/world.ts';
import { must, type Invariant } from './invariant.ts';

const NO_USE = ['status', 'hide', 'release', 'respond', 'abort'];

const isWorking = (browser: FakeBrowser) => browser.pages.some(({ running }) => running.size > 0);

function isShown(world: World, workspace: string): boolean {
  return [...(world.workspace(workspace)?.sessions.values() ?? [])].some(
    ({ name }) => world.panelOf(workspace, name).shown,
  );
}

function isCalled(world: World, workspace: string, counts = (tool: string) => !NO_USE.includes(tool)): boolean {
  for (const call of world.agents.pending.keys()) if (call.workspace === workspace && counts(call.tool)) return true;
  return world.now <= world.rpcDisturbedUntil;
}

/** Until when this browser's downloads and pending requests count as a use. */
const transfersUntil = ({ timings }: World, { progress, requests }: FakeBrowser) =>
  Math.max(
    ...[...progress.values()].map((at) => at + timings.downloadMs),
    ...requests.map(({ beganAt }) => beganAt + timings.requestMs),
  );

export const lazy: Invariant = {
  name: 'Rule 1: a browser starts only for a call or a shown panel',
  watch(world) {
    // The workspaces that want a browser. An entry stays until the world is at rest, as its event may still be in flight.
    const wanted = new Set<string>();
    const states = new Map<string, string>();
    return {
      onFact(fact) {
        if (fact.type === 'call.sent' && !NO_USE.includes(fact.call.tool)) wanted.add(fact.call.workspace);
      },
      afterStep() {
        for (const name of world.workspaceNames) {
          const state = world.stateOf(name);
          const wants = isCalled(world, name) || isShown(world, name);
          must(
            state !== 'starting' || states.get(name) === state || wants || wanted.has(name),
            () => `${name} starts a browser that nobody wants`,
          );
          states.set(name, state);
          if (wants) wanted.add(name);
          else if (world.isAtRest) wanted.delete(name);
        }
      },
    };
  },
};

export const neverSuspendedInUse: Invariant = {
  name: 'Rule 2: a browser in use is never suspended',
  watch: (world) => ({
    onFact(fact) {
      if (fact.type !== 'work.began') return;
      const { browser } = fact.work.page;
      must(!fact.frozen, () => `${fact.work.request.tool} began on ${browser.id} while it was frozen`);
      const gaveUp = !isWaking(world, browser);
      must(
        !fact.behind || gaveUp,
        () => `${fact.work.request.tool} began before ${browser.id} had caught up after its wake`,
      );
    },
    afterStep() {
      for (const name of world.workspaceNames) {
        const browser = world.browserOf(name);
        if (!browser?.frozen || !browser.isAlive) continue;
        must(!isWorking(browser), () => `${browser.id} is frozen under a call`);
        must(
          world.now >= transfersUntil(world, browser),
          () => `${browser.id} is frozen during a download or a request`,
        );
        must(!world.isAtRest || !isShown(world, name), () => `${browser.id} is frozen while its panel is shown`);
      }
    },
  }),
};

/** A late message blurs when a use began and ended, so "not too soon" and "not too late" each have their own timestamp. */
interface LastUse {
  certain: number;
  possible: number;
  isCertain: boolean;
  isPossible: boolean;
}

export const idleTimers: Invariant = {
  name: 'Rule 3: an unused browser is suspended, and then destroyed, on time',
  watch(world) {
    const { suspendMs, destroyMs } = world.timings;
    const uses = new Map<FakeBrowser, LastUse & { workspace: string }>();
    const mayBeEnded = new Set<string>();

    function extend(browser: FakeBrowser, use: LastUse): void {
      if (use.isCertain) use.certain = world.now;
      if (use.isPossible) use.possible = world.now;
      const transferred = Math.min(world.now, transfersUntil(world, browser));
      use.certain = Math.max(use.certain, transferred);
      use.possible = Math.max(use.possible, transferred);
    }

    return {
      onTime() {
        for (const [browser, use] of uses) {
          extend(browser, use);
          const idleMs = world.now - use.possible;
          must(
            !browser.isAlive || idleMs <= destroyMs,
            () => `${browser.id} still exists ${idleMs} ms after its last use`,
          );
        }
      },
      onFact(fact) {
        if (fact.type === 'host.ended') uses.clear();
        if (fact.type === 'call.sent' && fact.call.tool === 'close') mayBeEnded.add(fact.call.workspace);
        if (fact.type === 'action' && fact.action.do === 'answerWarning') mayBeEnded.add(fact.action.workspace);
        const use = 'browser' in fact && uses.get(fact.browser);
        if (!use) return;
        const idleMs = world.now - use.certain;
        if (fact.type === 'browser.frozen')
          must(idleMs >= suspendMs, () => `${fact.browser.id} was frozen ${idleMs} ms after its last use`);
        if (fact.type !== 'browser.destroyed') return;
        const isIdleDestroy = fact.healthy && !fact.browser.isOwn && !mayBeEnded.has(use.workspace);
        must(
          !isIdleDestroy || idleMs >= destroyMs,
          () => `${fact.browser.id} was destroyed ${idleMs} ms after its last use`,
        );
        uses.delete(fact.browser);
      },
      afterStep() {
        const { now, isAtRest } = world;
        for (const workspace of world.workspaceNames) {
          if (isAtRest && !isCalled(world, workspace, (tool) => tool === 'close')) mayBeEnded.delete(workspace);
          const browser = world.browserOf(workspace);
          if (browser?.state !== 'running' || world.stateOf(workspace) === 'starting') continue;
          const use = uses.get(browser) ?? {
            workspace,
            certain: now,
            possible: now,
            isCertain: false,
            isPossible: true,
          };
          uses.set(browser, use);
          const shown = isShown(world, workspace);
          use.isCertain = isWorking(browser) || (shown && isAtRest) || world.tasks.liveIn(workspace).length > 0;
          use.isPossible =
            use.isCertain ||
            shown ||
            isCalled(world, workspace) ||
            !world.areEventsDelivered ||
            isWaking(world, browser);
          extend(browser, use);

          const idleMs = now - use.possible;
          must(!isAtRest || idleMs < destroyMs, () => `${browser.id} still exists ${idleMs} ms after its last use`);
          must(
            !isAtRest || idleMs < suspendMs || browser.frozen,
            () => `${browser.id} still runs ${idleMs} ms after its last use`,
          );
        }
      },
    };
  },
};

const isWaking = ({ now, timings }: World, { thawedAt }: FakeBrowser) => now < thawedAt + timings.wakeMs;

export const disposable: Invariant = {
  name: 'Rule 8: nothing outlives a browser, unless the person chose that after a warning',
  watch(world) {
    const kept = new Map<string, boolean>();
    const consent = new Map<string, 'warned' | 'confirmed'>();
    let leftBehind: string[] = [];
    let owned: string[] = [];
    let journalIsWhole = true;
    return {
      onFact(fact) {
        if (fact.type === 'host.ended') {
          kept.clear();
          // A stopping host removes its browsers' files itself, unless it is killed while doing so.
          leftBehind = world.host?.isStopping ? [] : owned;
        }
        if (fact.type === 'host.started' && journalIsWhole) {
          for (const id of leftBehind.splice(0))
            must(world.host?.machine.swept.includes(id), () => `the files of ${id} were never removed`);
        }
        if (fact.type === 'bus.stalled') journalIsWhole = false;
        if (fact.type !== 'action') return;
        const { action } = fact;
        if (['fillDisk', 'loseJournal'].includes(action.do)) journalIsWhole = false;
        if (action.do === 'askToKeepSignIns' && !consent.has(action.workspace)) consent.set(action.workspace, 'warned');
        if (action.do === 'answerWarning' && action.confirmed && consent.has(action.workspace))
          consent.set(action.workspace, 'confirmed');
      },
      afterStep() {
        owned = world.workspaceNames.flatMap((name) =>
          world.browserOf(name)?.isAlive ? (world.browserOf(name)?.id ?? []) : [],
        );
        if (!world.isAtRest) return;
        for (const name of world.workspaceNames) {
          const [workspace, browser] = [world.workspace(name), world.browserOf(name)];
          const keeps = workspace?.profile.state.context.keep ?? false;
          must(
            keeps === (kept.get(name) ?? keeps) || consent.get(name) === 'confirmed',
            () => `${name} changed keepSignedIn without consent`,
          );
          kept.set(name, keeps);
          if (consent.get(name) === 'confirmed') consent.set(name, 'warned');
          const fits = browser?.launch.keptProfile === (keeps ? workspace?.id : undefined);
          must(
            !browser?.isAlive || browser.isOwn || fits,
            () => `the browser of ${name} does not match its keepSignedIn`,
          );
          const hasActivity = world.host?.broker.memory.activity.has(workspace?.id ?? '');
          must(
            browser || !hasActivity || world.host?.broker.isStalled,
            () => `the activity of ${name} outlived its browser`,
          );
        }
      },
    };
  },
};
