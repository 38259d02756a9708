import type { JournalStore } from '../../actors/runtime/journal/journal.ts';
import type { Bus } from '../../protocol/bus.ts';
import type { Clock } from '../../protocol/clock.ts';
import type { VirtualBus } from './bus.ts';
import { emptyDisk, MemoryStore, type Disk } from './store.ts';

export const REPLACE_MS = 300;
const WRITE_TIMEOUT_MS = 3_000;

export type BrokerFact = { type: 'bus.stalled' | 'bus.replacing' | 'bus.replaced' | 'bus.probed' | 'bus.answered' };

/**
 * One host's nats-server, which is both its bus and its journal. Like the real one, it deadlocks on a write to a full
 * disk: it reads nothing more from the host, whether or not the disk is freed, until it is replaced.
 */
export class FakeBroker {
  readonly memory: MemoryStore;
  readonly bus: Bus;
  readonly store: JournalStore;
  isStalled = false;
  readonly #connection;
  /** Rejects when the writes that a stalled server has swallowed time out. */
  #timeout: Promise<never> | undefined;

  constructor(
    private readonly network: VirtualBus,
    disk: Disk,
    private readonly clock: Clock,
    private readonly note: (fact: BrokerFact) => void,
  ) {
    const memory = (this.memory = new MemoryStore(disk.isFull ? emptyDisk() : disk));
    const connection = (this.#connection = network.forProcess());
    const isProbe = (subject: string) => subject.endsWith('.probe');
    this.bus = {
      publish: (subject, message) => {
        if (isProbe(subject)) note({ type: 'bus.probed' });
        if (this.isStalled) network.drop(subject);
        else connection.publish(subject, message);
      },
      subscribe: (pattern, receive) =>
        connection.subscribe(pattern, (message, subject) => {
          if (isProbe(subject)) note({ type: 'bus.answered' });
          receive(message, subject);
        }),
    };
    this.store = {
      append: (...given) => {
        if (memory.disk.isFull) this.stall();
        return this.#unlessStalled(() => memory.append(...given));
      },
      drop: (actor) => this.#unlessStalled(() => memory.drop(actor)),
      latest: () => memory.latest(),
      history: (actor) => memory.history(actor),
      appendActivity: (...given) => this.#unlessStalled(() => memory.appendActivity(...given)),
      purgeActivity: (workspace) => this.#unlessStalled(() => memory.purgeActivity(workspace)),
    };
  }

  stall({ forShimsToo = false } = {}): void {
    if (!this.isStalled) this.note({ type: 'bus.stalled' });
    this.isStalled = true;
    this.network.isSilent ||= forShimsToo;
  }

  /** The new server keeps its journal in memory. */
  readonly replace = async (): Promise<void> => {
    this.note({ type: 'bus.replacing' });
    this.stall({ forShimsToo: true });
    await new Promise<void>((resolve) => this.clock.after(REPLACE_MS, resolve));
    this.memory.disk = emptyDisk();
    this.memory.activity.clear();
    this.isStalled = this.network.isSilent = false;
    this.note({ type: 'bus.replaced' });
  };

  kill(): void {
    this.#connection.kill();
    this.memory.kill();
    this.network.isSilent = false;
  }

  #unlessStalled(write: () => Promise<void>): Promise<void> {
    if (!this.isStalled) return write();
    return (this.#timeout ??= new Promise((_, reject) => {
      this.clock.after(WRITE_TIMEOUT_MS, () => {
        this.#timeout = undefined;
        reject(new Error('JetStream does not answer'));
      });
    }));
  }
}
