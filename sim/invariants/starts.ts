// How browsers start, fail and go.
import { OWN_BROWSER } from '../../protocol/own-browser.ts';
import { textOf } from '../../protocol/result.ts';
import type { FakeBrowser } from '../fakes/browser.ts';
import { keyOf } from '../world/agents.ts';
import type { CallRecord } from '../world/facts.ts';
import { named } from './calls.ts';
import { inEachWorkspace } from './calm.ts';
import { must } from './invariant.ts';

export const startsBackOff = inEachWorkspace(
  'A start fails only if the browser does, and retries back off',
  (world, workspace) => {
    const { bootMs, backoffMs, maxBackoffMs } = world.timings;
    let start: { at: number; browser?: FakeBrowser; hasDied: boolean } | undefined;
    let [failures, retryAt] = [0, 0];
    let state = world.stateOf(workspace);
    return {
      onFact(fact) {
        if (fact.type === 'browser.died' && start?.browser === fact.browser) start.hasDied = true;
        if (fact.type !== 'call.answered' || fact.call.workspace !== workspace || !fact.call.answer) return;
        const isRefused = textOf(fact.call.answer).includes('pauses before it tries again');
        must(!isRefused || fact.call.sentAt < retryAt, () => `${named(fact.call)} was refused after the backoff`);
      },
      afterStep() {
        const was = state;
        state = world.stateOf(workspace);
        if (state === 'running') failures = 0;
        if (state === 'starting') {
          must(world.now >= retryAt, () => `${workspace} tries again ${retryAt - world.now} ms too soon`);
          start ??= { at: world.now, hasDied: false };
          start.browser ??= world.browserOf(workspace);
          const { at } = start;
          return must(!world.isAtRest || world.now < at + bootMs, () => `${workspace} has been starting for too long`);
        }
        if (was !== 'starting' || !start) return;
        const hasFailed = start.hasDied || (state !== 'running' && world.now >= start.at + bootMs);
        must(
          hasFailed === (state === 'failed'),
          () => `${workspace} is ${state} after a start that ${hasFailed ? 'failed' : 'did not fail'}`,
        );
        if (hasFailed) retryAt = world.now + Math.min(backoffMs * 2 ** failures++, maxBackoffMs);
        start = undefined;
      },
    };
  },
);

export const startsAsAsked = inEachWorkspace(
  'A browser has the isolation and network that its first user asked for, and the status says so',
  (world, workspace) => {
    const asked = new Set<string>();
    let running: FakeBrowser | undefined;
    /** Whether the workspace was without a browser when it was last at rest, and whether one call alone has started this one. */
    let [wasVacant, isDecided] = [true, false];
    /** A panel may ask for a browser at the very instant that it is hidden. */
    let wasShown = false;
    const isShown = () => world.panelOf(workspace, world.focusedIn(workspace) ?? '').shown;
    const settingsOf = (call: CallRecord) => {
      const { isolation = 'auto', network = '' } = world.agents.settings.get(keyOf(call)) ?? {};
      return { isolation: isolation === 'auto' ? 'sandbox' : isolation, network };
    };
    return {
      onFact(fact) {
        if (fact.type !== 'call.answered' || fact.call.workspace !== workspace || fact.call.tool !== 'status') return;
        const said = fact.call.answer && !fact.call.code && workspace !== OWN_BROWSER ? textOf(fact.call.answer) : '';
        const isStale =
          /"state":"(absent|failed)"/.test(said) && !said.includes(`"${settingsOf(fact.call).isolation}"`);
        must(!isStale, () => `${named(fact.call)} reports the isolation of a browser that has gone`);
      },
      afterStep() {
        const [browser, state] = [world.browserOf(workspace), world.stateOf(workspace)];
        if (state === 'running' || state === 'suspended') {
          const spec = world.workspace(workspace)?.model.browser;
          if (!browser || browser === running || browser.isOwn || spec?.id !== browser.id) return;
          const got = `${browser.launch.isolation} ${spec.network}`;
          must(asked.has(got) && spec.isolation === browser.launch.isolation, () => `nobody asked for ${got}`);
          running = browser;
          return asked.clear();
        }
        isDecided &&= state === 'starting';
        if (isDecided) return;
        const pending = world.pendingIn(workspace);
        for (const { isolation, network } of pending.map(settingsOf)) asked.add(`${isolation} ${network}`);
        isDecided =
          wasVacant && state === 'starting' && pending.length > 0 && pending.every(({ tool }) => tool === 'navigate');
        if (!isDecided && state === 'starting' && (wasShown || isShown())) asked.add('sandbox loopback');
      },
      atRest() {
        wasVacant = ['absent', 'failed'].includes(world.stateOf(workspace));
        wasShown = isShown();
        if (wasVacant) asked.clear();
        else if (world.stateOf(workspace) === 'stopping' && wasShown) asked.add('sandbox loopback');
      },
    };
  },
);

/** Four probes are missed before the fifth finds out, and the first may follow a wake. */
const MAX_HUNG_PROBES = 7;

export const brokenBrowsersGo = inEachWorkspace(
  'A browser that has died, hangs under a user or is closed goes',
  (world, workspace) => {
    const { wakeMs, probeMs } = world.timings;
    let hungSince: number | undefined;
    /** The browser that each `close` was meant for. */
    const closing = new Map<number, FakeBrowser | undefined>();
    return {
      onFact(fact) {
        if (!('call' in fact) || fact.call.workspace !== workspace || fact.call.tool !== 'close') return;
        const { number, answer, code } = fact.call;
        if (!answer) return void closing.set(number, world.browserOf(workspace));
        must(
          code !== undefined || textOf(answer).includes('"closed"') || !closing.get(number)?.isAlive,
          () => `call ${number} reports that it closed a browser which is still there`,
        );
      },
      atRest() {
        for (const { id, state } of world.browsers)
          must(state !== 'dead', () => `${id} has died, and nobody removes it`);
        const browser = world.browserOf(workspace);
        const isUsed =
          world.pendingIn(workspace).length > 0 || world.panelOf(workspace, world.focusedIn(workspace) ?? '').shown;
        hungSince = browser?.hung && browser.state === 'running' && isUsed ? (hungSince ?? world.now) : undefined;
      },
      onTime() {
        must(
          world.now <= (hungSince ?? Infinity) + wakeMs + MAX_HUNG_PROBES * probeMs,
          () => `${workspace} keeps a hung browser`,
        );
      },
    };
  },
);

export const warnsFirst = inEachWorkspace(
  'Rule 8: keepSignedIn changes exactly when a warning is confirmed in time',
  (world, workspace) => {
    const profile = () => world.workspace(workspace)?.profile.state;
    let keeps = profile()?.context.keep;
    let warnedUntil = -1;
    return {
      onFact(fact) {
        const action = fact.type === 'action' && fact.action;
        if (!action || !('workspace' in action) || action.workspace !== workspace) return;
        const isWarned = world.now < warnedUntil;
        const canChange = world.workspace(workspace)?.source.managesSignIns;
        if (action.do === 'askToKeepSignIns' && canChange && action.keep !== keeps && !isWarned)
          warnedUntil = world.now + world.timings.warningMs;
        if (action.do !== 'answerWarning' || !isWarned) return;
        warnedUntil = -1;
        if (action.confirmed) keeps = !keeps;
      },
      atRest() {
        must(profile()?.context.keep === keeps, () => `keepSignedIn of ${workspace} should be ${String(keeps)}`);
        const isWarned = world.now < warnedUntil;
        must(
          profile()?.matches('warning') === isWarned,
          () => `${workspace} should ${isWarned ? '' : 'not '}show the warning`,
        );
      },
    };
  },
);
