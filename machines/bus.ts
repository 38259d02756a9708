import { assign, setup, stateIn } from 'xstate';
import type { EventOf } from '../protocol/events.ts';
import { DEFAULT_TIMINGS, type Timings } from '../protocol/timings.ts';
import { effect } from './effects.ts';

/** Probes are counted, not timed, so that a host which was itself paused does not blame the bus. */
const MAX_UNANSWERED_PROBES = 4;

export const busDelays = (timings: Timings) => ({ probeEvery: timings.busProbeMs });

/** The watchdog of the host's bus, whose server can be alive and yet carry nothing. It probes only while the bus is needed. */
export const busChart = setup({
  types: { context: {} as { probes: number }, events: {} as EventOf<'bus'> },
  delays: busDelays(DEFAULT_TIMINGS),
  guards: { isSilent: ({ context }) => context.probes >= MAX_UNANSWERED_PROBES },
  actions: {
    countProbe: assign({ probes: ({ context }) => context.probes + 1 }),
    resetProbes: assign({ probes: 0 }),

    probe: effect,
    replace: effect,
    checkpointJournal: effect,
  },
}).createMachine({
  id: 'bus',
  context: { probes: 0 },
  initial: 'idle',
  states: {
    idle: { on: { 'check.requested': 'probing' } },
    probing: {
      entry: ['countProbe', 'probe'],
      on: { 'probe.returned': 'healthy' },
      after: {
        probeEvery: [
          { guard: 'isSilent', target: 'replacing' },
          { target: 'probing', reenter: true },
        ],
      },
    },
    replacing: { entry: 'replace', on: { 'replace.finished': { target: 'healthy', actions: 'checkpointJournal' } } },
    // One more probe always follows a request that comes too soon after the last.
    healthy: {
      entry: 'resetProbes',
      initial: 'resting',
      after: {
        probeEvery: [{ guard: stateIn('#bus.healthy.requested'), target: 'probing' }, { target: 'idle' }],
      },
      states: { resting: { on: { 'check.requested': 'requested' } }, requested: {} },
    },
  },
});
