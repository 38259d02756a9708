import { leaseDelays } from '../../../machines/lease.ts';
import { ignore } from '../../../protocol/abort.ts';
import type { EventOf } from '../../../protocol/events.ts';
import { SINGLETON, type Runtime } from '../../runtime/runtime.ts';
import type { Effects, Self } from '../../runtime/system.ts';
import type { KvStore } from './kv-store.ts';

/** A host serves for this fraction of a lease. The rest is a margin for clock drift. */
const HELD_SHARE = 0.9;
/** After an outage, a host waits this fraction of a lease for the others to renew theirs. */
const GRACE_SHARE = 0.3;
const [HELD, ENDED] = ['held', 'ended'];

export type LeaseRuntime = Pick<Runtime, 'system' | 'clock' | 'timings' | 'newId'>;

export interface LeaseHolder {
  /** Notifies the other hosts of a renewal. */
  announce(term: string, revision: number): void;
  /** Called after each attempt to renew. */
  tidy(): void;
  stopServing(): void;
  /** The term has ended, and its workspaces are no longer this host's. */
  evictAll(): void;
  /** Called when the host has finished draining. */
  leave(): void;
}

const keyOf = (term: string) => `host.${term}`;

/**
 * One host's lease, under which it holds all its workspaces. A term is one life of that lease: the host renews it by
 * compare-and-set, and another ends it the same way once it has seen no renewal for a whole lease. Only one of the two
 * can succeed, and no host reads another's clock.
 */
export class HostLease {
  term: string;
  readonly #self: Self<'lease'>;
  readonly #others = new Map<string, { revision: number; since: number }>();
  #revision = 0;
  #heldUntil = -Infinity;
  #renewingSince = Infinity;

  constructor(
    private readonly runtime: LeaseRuntime,
    private readonly kvStore: KvStore,
    private readonly holder: LeaseHolder,
  ) {
    this.term = runtime.newId('m', 12);
    const effects: Effects<'lease'> = {
      delays: leaseDelays(runtime.timings),
      actions: {
        renew: () => void this.#renew().then((outcome) => this.#self.send(outcome)),
        tidy: () => holder.tidy(),
        stopServing: () => holder.stopServing(),
        beginNewTerm: () => {
          [this.term, this.#revision] = [runtime.newId('m', 12), 0];
          holder.evictAll();
        },
        leave: () => holder.leave(),
      },
    };
    this.#self = runtime.system.spawn('lease', SINGLETON, effects, undefined);
  }

  /** A frozen process resumes with its timers overdue, so the clock is checked as well as the chart. */
  get isHeld(): boolean {
    return this.#self.state.matches({ term: 'held' }) && this.runtime.clock.now() < this.#heldUntil;
  }

  get isDraining(): boolean {
    return !this.#self.state.matches({ duty: 'taking' });
  }

  /** This host's term, and the other terms that were renewed within one lease. */
  get livingTerms(): string[] {
    const { clock, timings } = this.runtime;
    const others = [...this.#others].filter(([, { since }]) => clock.now() - since < timings.leaseMs);
    return [...new Set([this.term, ...others.map(([term]) => term)])];
  }

  send(type: 'drain.requested' | 'drain.finished'): void {
    this.#self.send({ type });
  }

  recordRenewal(term: string, revision: number): { revision: number; since: number } {
    const now = this.runtime.clock.now();
    const known = this.#others.get(term);
    if (known && known.revision >= revision) return known;
    if (!known) this.#forgetOldTerms(now);
    this.#others.set(term, { revision, since: now });
    return { revision, since: now };
  }

  /** Returns whether another host's term has ended for good. Ends the term if it has expired. */
  async hasEnded(term: string): Promise<boolean> {
    const { clock, timings } = this.runtime;
    const entry = await this.kvStore.read(keyOf(term));
    if (entry.value === ENDED) return true;
    const { revision, since } = this.recordRenewal(term, entry.revision);
    const runsOutAt = Math.max(since + timings.leaseMs, this.#renewingSince + GRACE_SHARE * timings.leaseMs);
    return clock.now() >= runsOutAt && (await this.kvStore.compareAndSet(keyOf(term), ENDED, revision)) !== undefined;
  }

  /** Ends this term at once, so that no host waits for it to expire. The caller must have stopped serving. */
  async resign(): Promise<void> {
    this.#heldUntil = -Infinity;
    this.#self.end();
    const end = async () => {
      const { revision } = await this.kvStore.read(keyOf(this.term));
      return this.kvStore.compareAndSet(keyOf(this.term), ENDED, revision);
    };
    // Retry once, because a last renewal may still be in flight.
    await end()
      .then((ended) => ended ?? end())
      .catch(ignore);
  }

  async #renew(): Promise<EventOf<'lease'>> {
    const { clock, timings } = this.runtime;
    const until = clock.now() + HELD_SHARE * timings.leaseMs;
    const wasRenewingSince = this.#renewingSince;
    const revision = await this.kvStore.compareAndSet(keyOf(this.term), HELD, this.#revision).catch(() => null);
    this.#renewingSince = revision ? Math.min(wasRenewingSince, clock.now()) : Infinity;
    if (revision) {
      [this.#revision, this.#heldUntil] = [revision, until];
      this.holder.announce(this.term, revision);
      return { type: 'renewal.succeeded', forMs: Math.max(0, until - clock.now()) };
    }
    if (revision === null) return { type: 'renewal.failed' };
    // The conflicting write may be an earlier one of this host's, whose reply was lost.
    const entry = await this.kvStore.read(keyOf(this.term)).catch(ignore);
    if (entry && entry.value !== HELD) return { type: 'renewal.refused' };
    this.#revision = Math.max(this.#revision, entry?.revision ?? 0);
    return { type: 'renewal.failed' };
  }

  /** Forgetting is safe: a forgotten term that still holds a workspace is just watched for one more lease. */
  #forgetOldTerms(now: number): void {
    for (const [term, { since }] of this.#others) {
      if (now - since > 1_000 * this.runtime.timings.leaseMs) this.#others.delete(term);
    }
  }
}
