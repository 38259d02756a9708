import { assertEvent, assign, enqueueActions, not, setup } from 'xstate';
import type { EventOf, Loss } from '../protocol/events.ts';
import type { AskedIsolation, BrowserSpec } from '../protocol/settings.ts';
import { DEFAULT_TIMINGS, type Timings } from '../protocol/timings.ts';
import { effect, effectWith, theEvent } from './effects.ts';
import { including, without } from './projections/id-lists.ts';

const MAX_MISSED_PROBES = 4;

export interface VmInput {
  /** The random prefix of the id of each browser that this vm boots. */
  prefix: string;
  keepsProfile: boolean;
}

export interface VmContext extends VmInput {
  spec: BrowserSpec;
  boots: number;
  /** The id of the browser that this vm owns, from before its launch until it is gone. */
  browser: string | null;
  leases: string[];
  failures: number;
  missedProbes: number;
}

/** A VM may be emulated, and then takes longer to start and to answer. */
export const timeoutFactor = (isolation: AskedIsolation, timings: Timings): number =>
  isolation === 'vm' ? timings.vmPatience : 1;

export const vmDelays = (timings: Timings) => ({
  suspendAfter: timings.suspendMs,
  destroyAfter: timings.destroyMs,
  bootDeadline: ({ context }: { context: VmContext }) =>
    timings.bootMs * timeoutFactor(context.spec.isolation, timings),
  wakeDeadline: timings.wakeMs,
  probeEvery: ({ context }: { context: VmContext }) => timings.probeMs * timeoutFactor(context.spec.isolation, timings),
  backoff: ({ context }: { context: VmContext }) =>
    Math.min(timings.backoffMs * 2 ** (context.failures - 1), timings.maxBackoffMs),
});

const lost = (loss: Loss) =>
  ({ target: '#vm.stopping', actions: [{ type: 'announceLoss', params: { loss } }, 'dropLeases'] }) as const;
const asRequested = ({ event }: { event: { type: string; loss?: Loss } }) => ({ loss: event.loss ?? 'closed' });
const destroyed = {
  target: '#vm.stopping',
  actions: [{ type: 'announceLoss', params: asRequested }, 'dropLeases'],
} as const;
const restart = { target: '#vm.stopping', actions: ['noteProfile', ...lost('settingChanged').actions] } as const;

/** Rules 1, 2, 3 and 8: a workspace's browser starts when it is needed, runs while it is used, and then goes. */
export const vmChart = setup({
  types: { context: {} as VmContext, events: {} as EventOf<'vm'>, input: {} as VmInput },
  delays: vmDelays(DEFAULT_TIMINGS),
  guards: {
    leased: ({ context }) => context.leases.length > 0,
    keepsProfile: ({ context }) => context.keepsProfile,
    spareFits: ({ context, event }) => event.type === 'spare.given' && event.isolation === context.spec.isolation,
    notInstalled: ({ event }) => event.type === 'boot.failed' && event.cause === 'notInstalled',
    stoppedAnswering: ({ context }) => context.missedProbes >= MAX_MISSED_PROBES,
  },
  actions: {
    holdLease: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'use.began');
      const { lease, forMs } = event;
      enqueue.assign({ leases: including(context.leases, lease) });
      enqueue.cancel(lease);
      enqueue.raise({ type: 'use.expired', lease }, { id: lease, delay: forMs });
    }),
    dropLease: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, ['use.ended', 'use.expired']);
      enqueue.assign({ leases: without(context.leases, event.lease) });
      enqueue.cancel(event.lease);
    }),
    dropLeases: enqueueActions(({ context, enqueue }) => {
      for (const lease of context.leases) enqueue.cancel(lease);
      enqueue.assign({ leases: [] });
    }),
    /** The first use decides what kind of browser starts. */
    takeSpec: assign(({ context, event }) => {
      assertEvent(event, 'use.began');
      return context.leases.length ? {} : { spec: { isolation: event.isolation, network: event.network } };
    }),
    nameBrowser: assign(({ context: { prefix, boots } }) => ({ browser: `${prefix}${boots}`, boots: boots + 1 })),
    takeSpare: assign(({ event }) => (event.type === 'spare.given' ? { browser: event.browser } : {})),
    forgetBrowser: assign({ browser: null }),
    noteProfile: assign(({ event }) => (event.type === 'profile.changed' ? { keepsProfile: event.keep } : {})),
    countFailure: assign({ failures: ({ context }) => context.failures + 1 }),
    countProbe: assign({ missedProbes: ({ context }) => context.missedProbes + 1 }),
    noteHealthy: assign({ failures: 0, missedProbes: 0 }),

    askForSpare: effect,
    discardSpare: effectWith<{ browser: string }>(),
    launch: effect,
    awaitStart: effect,
    announceStart: effect,
    announceBrowser: effect,
    announceFailure: effect,
    announceLoss: effectWith<{ loss: Loss }>(),
    grantLeases: effect,
    refuseLease: effectWith<{ lease: string }>(),
    probe: effect,
    freeze: effect,
    thaw: effect,
    destroy: effect,
  },
}).createMachine({
  id: 'vm',
  context: ({ input }) => ({
    ...input,
    spec: { isolation: 'sandbox', network: 'loopback' },
    boots: 0,
    browser: null,
    leases: [],
    failures: 0,
    missedProbes: 0,
  }),
  initial: 'absent',
  on: {
    'use.began': { actions: 'holdLease' },
    'use.ended': { actions: 'dropLease' },
    'use.expired': { actions: 'dropLease' },
    'spare.given': { actions: { type: 'discardSpare', params: theEvent } },
    'profile.changed': { actions: 'noteProfile' },
  },
  states: {
    absent: {
      always: { guard: 'leased', target: 'starting' },
      on: { 'use.began': { actions: ['takeSpec', 'holdLease'] } },
    },

    starting: {
      entry: 'announceStart',
      initial: 'choosing',
      after: { bootDeadline: 'failed' },
      on: {
        'boot.succeeded': 'running',
        'boot.failed': [
          { guard: 'notInstalled', target: 'stopping', actions: ['announceFailure', 'dropLeases'] },
          { target: 'failed' },
        ],
        'destroy.requested': destroyed,
        'profile.changed': restart,
      },
      states: {
        choosing: {
          always: [
            { guard: 'keepsProfile', target: 'booting', actions: ['nameBrowser', 'launch'] },
            { target: 'askingPool' },
          ],
        },
        askingPool: {
          entry: 'askForSpare',
          on: {
            'spare.given': { guard: 'spareFits', target: 'booting', actions: 'takeSpare' },
            'spare.refused': { target: 'booting', actions: ['nameBrowser', 'launch'] },
          },
        },
        booting: { entry: 'awaitStart' },
      },
    },

    running: {
      entry: ['noteHealthy', 'announceBrowser'],
      initial: 'inUse',
      on: {
        'probe.answered': { actions: 'noteHealthy' },
        'browser.exited': lost('crashed'),
        'destroy.requested': destroyed,
        'profile.changed': restart,
      },
      states: {
        inUse: {
          tags: 'awake',
          entry: 'grantLeases',
          always: { guard: not('leased'), target: 'idle' },
          on: { 'use.began': { actions: ['holdLease', 'grantLeases'] } },
          after: {
            probeEvery: [
              { guard: 'stoppedAnswering', ...lost('hung') },
              { target: 'inUse', reenter: true, actions: ['countProbe', 'probe'] },
            ],
          },
        },
        idle: {
          initial: 'awake',
          after: { destroyAfter: lost('idle') },
          on: { 'detach.requested': lost('closed') },
          states: {
            awake: {
              tags: 'awake',
              after: { suspendAfter: 'suspended' },
              on: { 'use.began': { target: '#vm.running.inUse', actions: 'holdLease' } },
            },
            suspended: {
              entry: 'freeze',
              on: { 'use.began': { target: '#vm.running.waking', actions: 'holdLease' } },
            },
          },
        },
        waking: {
          entry: 'thaw',
          after: { wakeDeadline: 'inUse' },
          on: { 'wake.finished': 'inUse' },
        },
      },
    },

    stopping: {
      entry: 'destroy',
      on: {
        'use.began': { actions: ['takeSpec', 'holdLease'] },
        'destroy.finished': { target: 'absent', actions: 'forgetBrowser' },
      },
    },

    failed: {
      entry: ['countFailure', 'announceFailure', 'dropLeases', 'destroy', 'forgetBrowser'],
      initial: 'backingOff',
      states: {
        backingOff: {
          after: { backoff: 'mayRetry' },
          on: { 'use.began': { actions: { type: 'refuseLease', params: theEvent } } },
        },
        mayRetry: {
          on: { 'use.began': { target: '#vm.starting', actions: ['takeSpec', 'holdLease'] } },
        },
      },
    },
  },
});
