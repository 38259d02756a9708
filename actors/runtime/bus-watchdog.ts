import { busDelays } from '../../machines/bus.ts';
import { subjects, type Bus } from '../../protocol/bus.ts';
import { SINGLETON, type Runtime } from './runtime.ts';
import type { Effects, Self } from './system.ts';

const CHECK = { type: 'check.requested' } as const;

export interface BusWatchdog {
  /** Probes the bus soon, and has it replaced if it stays silent. Cheap enough for every call. */
  check(): void;
  close(): void;
}

/**
 * Spawns the bus actor, whose events never cross the bus. Only the host's own probes prove anything: a nats-server that
 * has deadlocked on a failed write reads nothing more from the host, but still delivers what the shims send.
 */
export function spawnBusWatchdog(runtime: Runtime, bus: Bus, replaceBus: () => Promise<void>): BusWatchdog {
  const subject = subjects.mailbox(runtime.newId('p', 8), 'probe');
  const effects: Effects<'bus'> = {
    delays: busDelays(runtime.timings),
    actions: {
      probe: () => bus.publish(subject, new Uint8Array()),
      replace: () =>
        void replaceBus()
          .catch((error: unknown) => runtime.report('The bus is silent, and could not be replaced', error))
          .then(() => self.send({ type: 'replace.finished' })),
      checkpointJournal: () => runtime.journal.checkpointAll(),
    },
  };
  const self: Self<'bus'> = runtime.system.spawn('bus', SINGLETON, effects, undefined);
  // Requests that change nothing are left out, as each event is journaled.
  const check = () => (self.state.can(CHECK) ? self.send(CHECK) : undefined);
  const undoing = [
    bus.subscribe(subject, () => self.send({ type: 'probe.returned' })),
    runtime.events.watchRetransmits(check),
    runtime.journal.watchFailures(check),
  ];
  return { check, close: () => undoing.forEach((undo) => undo()) };
}
