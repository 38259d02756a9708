// The host itself: its bus, its exit, and installing.
import { textOf } from '../../protocol/result.ts';
import { REPLACE_MS } from '../fakes/broker.ts';
import { CHECK_MS } from '../fakes/installer.ts';
import { named } from './calls.ts';
import { must, type Invariant } from './invariant.ts';

const SILENT_PROBES = 4;

export const busRecovers: Invariant = {
  name: 'A silent bus is replaced before a call gives up, a working one never is, and an idle host does not probe it',
  watch(world) {
    const { busProbeMs } = world.timings;
    /** The last call's end, or the last fault, after which the host has no reason to probe. */
    let neededAt = 0;
    let [probedAt, faultAt] = [-Infinity, -Infinity];
    let unansweredSince: number | undefined;
    let awaitedSince: number | undefined;
    return {
      onFact(fact) {
        const { now } = world;
        if (fact.type === 'host.started') [probedAt, unansweredSince] = [-Infinity, undefined];
        if (fact.type === 'bus.answered' || fact.type === 'bus.replaced') unansweredSince = undefined;
        if (fact.type === 'message.mishap' || fact.type === 'bus.replaced' || 'call' in fact) neededAt = now;
        if (fact.type === 'action' && fact.action.do.endsWith('Messages')) faultAt = now;
        if (fact.type === 'bus.probed') {
          must(now >= probedAt + busProbeMs, () => `the bus was probed twice in ${now - probedAt} ms`);
          const isNeeded =
            world.host?.broker.isStalled === true ||
            now <= Math.max(world.rpcDisturbedUntil, neededAt + 10 * busProbeMs);
          must(isNeeded, () => 'an idle host probes its bus');
          [probedAt, unansweredSince] = [now, unansweredSince ?? now];
        }
        if (fact.type === 'bus.replacing') {
          const silentMs = now - (unansweredSince ?? now);
          must(silentMs >= SILENT_PROBES * busProbeMs, () => `the bus was replaced after ${silentMs} ms of silence`);
        }
        if (fact.type === 'call.answered' && fact.call.answer && faultAt === -Infinity)
          must(!textOf(fact.call.answer).includes('fell silent'), () => `${named(fact.call)} gave up on the host`);
      },
      afterStep() {
        const isAwaited = [...world.agents.pending.keys()].some(({ abandoned }) => !abandoned);
        if (isAwaited || !world.areEventsDelivered) neededAt = world.now;
        awaitedSince =
          isAwaited && world.host?.broker.isStalled && !world.host.isStopping ? (awaitedSince ?? world.now) : undefined;
        const limitMs = (SILENT_PROBES + 2) * busProbeMs + REPLACE_MS;
        must(
          world.now <= (awaitedSince ?? Infinity) + limitMs || faultAt > -Infinity,
          () => 'the bus stays silent under a call',
        );
      },
    };
  },
};

export const exitsWhenUnneeded: Invariant = {
  name: 'A host exits by itself only after it has had no client and no browser for a while, and for longer if it holds a timeline',
  watch(world) {
    /** The last time at which the host had a client or a browser, and had had the time to know it. */
    let neededAt = -Infinity;
    /** Sampled before each timer, as the host has gone by the time that its exit is checked. */
    let holdsTimeline = false;
    const note = () => {
      if (
        world.areEventsDelivered &&
        world.host &&
        (world.host.hasClients || world.browsers.some(({ isAlive }) => isAlive))
      )
        neededAt = world.now;
    };
    return {
      onTime() {
        note();
        const workspaces = world.host?.supervisor?.workspaces;
        if (workspaces) holdsTimeline = [...workspaces.values()].some(({ steps }) => !steps.isEmpty);
      },
      afterStep: note,
      onFact(fact) {
        if (fact.type === 'host.started') neededAt = -Infinity;
        if (fact.type !== 'host.idle') return;
        const { idleExitMs, timelineMs } = world.timings;
        must(
          world.now >= neededAt + (holdsTimeline ? Math.max(idleExitMs, timelineMs) : idleExitMs),
          () => `the host exited ${world.now - neededAt} ms after it was needed`,
        );
      },
    };
  },
};

export const installsWhenAsked: Invariant = {
  name: 'Rule 13: one installer runs, only when the person agrees, and the panel says truly how things stand',
  watch(world) {
    const { programs } = world;
    let [isRunning, isAgreed, isDeclined] = [false, false, false];
    /** The stage that the panel must show, and the checks that are under way with what each will find. */
    let stage = 'installed';
    let checks: { dueAt: number; stage: string }[] = [];
    return {
      onFact(fact) {
        if (fact.type === 'host.started') [stage, isRunning, checks] = ['installed', false, []];
        if (fact.type === 'install.began') {
          must(isAgreed && !isRunning, () => (isRunning ? 'two installers run at once' : 'nobody agreed to install'));
          [isRunning, isAgreed] = [true, false];
        }
        if (fact.type === 'install.ended') [isRunning, stage] = [false, fact.isInstalled ? 'installed' : 'failed'];
        if (fact.type !== 'action' || fact.action.do !== 'install') return;
        const { change } = fact.action;
        if (change === 'agree' && !isRunning) [stage, isAgreed, checks] = ['running', true, []];
        if (change === 'decline' && stage === 'offered') [stage, isDeclined, checks] = ['declined', true, []];
        if (change !== 'check' || isRunning) return;
        const found = { installed: 'installed', blocked: 'failed', missing: isDeclined ? 'declined' : 'offered' };
        checks.push({ dueAt: world.now + CHECK_MS, stage: found[programs.browser] });
      },
      afterStep() {
        const shown = world.host?.isStopping === false && world.host.supervisor?.installation.state.stage;
        if (!shown) return;
        // A check that is due at this instant may or may not have ended yet.
        while (
          checks[0] &&
          (checks[0].dueAt < world.now ||
            (checks[0].dueAt === world.now && (shown === checks[0].stage || world.isAtRest)))
        )
          stage = checks.shift()?.stage ?? stage;
        must(!world.isAtRest || shown === stage, () => `the installation is shown as ${shown}, and is ${stage}`);
        must(!isAgreed, () => 'the person agreed, and no installer runs');
      },
    };
  },
};
