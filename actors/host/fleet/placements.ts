import { ignore } from '../../../protocol/abort.ts';
import { fleetIdOf } from '../../../protocol/config/ids.ts';
import { HostLease, type LeaseHolder, type LeaseRuntime } from './host-lease.ts';
import type { Entry, KvStore } from './kv-store.ts';

/** A workspace while this host holds it. */
export interface HostedWorkspace {
  /** Nobody would lose anything if it went. */
  readonly isVacant: boolean;
  /** Its browser is starting, or being used. */
  readonly isBusy: boolean;
  /** Ends its calls and its links, and keeps its browser. */
  disconnect(): void;
  /** Ends its browser too. */
  end(): void;
}

export interface PlacementHooks extends Pick<LeaseHolder, 'announce' | 'leave'> {
  capacity: number;
  /** `isHeld` says whether this host may serve the workspace now, under this revision. */
  open(name: string, revision: number, isHeld: () => boolean): HostedWorkspace;
  roomChanged(hasRoom: boolean): void;
}

interface Placement {
  revision: number;
  hosted: HostedWorkspace;
  /** When it was last seen not to be vacant. */
  neededAt: number;
}

const keyOf = (name: string) => `workspace.${fleetIdOf(name)}`;

/** Which workspaces this host holds. The register names the term that holds each, and that entry's revision is its lease's. */
export class Placements {
  readonly lease: HostLease;
  readonly #held = new Map<string, Placement>();
  readonly #taking = new Map<string, Promise<number | undefined>>();
  #hadRoom = false;

  constructor(
    private readonly runtime: LeaseRuntime,
    private readonly register: KvStore,
    private readonly hooks: PlacementHooks,
  ) {
    this.lease = new HostLease(runtime, register, {
      announce: (term, revision) => hooks.announce(term, revision),
      leave: () => hooks.leave(),
      // Once the chart has settled, as this reads it.
      tidy: () => queueMicrotask(() => this.#tidy()),
      stopServing: () => this.#held.forEach(({ hosted }) => hosted.disconnect()),
      evictAll: () => this.#evictAll(),
    });
  }

  get size(): number {
    return this.#held.size;
  }

  /** The revision of this workspace's lease, if some host has one that is not over. */
  async find(name: string): Promise<number | undefined> {
    const entry = await this.register.read(keyOf(name));
    if (entry.value !== this.lease.term) return (await this.#isTaken(entry)) ? entry.revision : undefined;
    if (this.#held.has(name) || this.#taking.has(name)) return entry.revision;
    // A write whose answer was lost has given this host what it does not serve.
    await this.register.compareAndSet(keyOf(name), '', entry.revision);
    return undefined;
  }

  /** Gives the revision of the lease, whoever came to hold it; or nothing, if this is to be tried again. */
  async take(name: string): Promise<number | undefined> {
    const known = this.#held.get(name)?.revision ?? this.#taking.get(name);
    if (known || !this.#hasRoom) return known;
    const taking = this.#take(name).finally(() => {
      this.#taking.delete(name);
      this.#noteRoom();
    });
    this.#taking.set(name, taking);
    return taking;
  }

  async close(): Promise<void> {
    this.#evictAll();
    await this.lease.resign();
  }

  get #hasRoom(): boolean {
    return this.lease.isHeld && !this.lease.isDraining && this.#held.size + this.#taking.size < this.hooks.capacity;
  }

  async #isTaken({ value: term }: Entry): Promise<boolean> {
    return term !== '' && term !== this.lease.term && !(await this.lease.hasEnded(term));
  }

  async #take(name: string): Promise<number | undefined> {
    const { term } = this.lease;
    const entry = await this.register.read(keyOf(name));
    if (await this.#isTaken(entry)) return entry.revision;
    const revision = await this.register.compareAndSet(keyOf(name), term, entry.revision);
    if (!revision || term !== this.lease.term || !this.lease.isHeld) return undefined;
    const isHeld = () => this.lease.isHeld && this.#held.get(name)?.revision === revision;
    const hosted = this.hooks.open(name, revision, isHeld);
    this.#held.set(name, { revision, hosted, neededAt: this.runtime.clock.now() });
    return revision;
  }

  /** Lets go of what has been vacant for a lease; or, while draining, of all that is not busy. */
  #tidy(): void {
    const { clock, timings } = this.runtime;
    const { isDraining } = this.lease;
    for (const [name, placement] of this.#held) {
      if (!placement.hosted.isVacant) placement.neededAt = clock.now();
      if (isDraining ? placement.hosted.isBusy : clock.now() - placement.neededAt < timings.leaseMs) continue;
      this.#held.delete(name);
      placement.hosted.end();
      // If this fails, `find` mends it.
      this.register.compareAndSet(keyOf(name), '', placement.revision).catch(ignore);
    }
    this.#noteRoom();
    if (isDraining && this.#held.size + this.#taking.size === 0) this.lease.tell('drain.finished');
  }

  #evictAll(): void {
    const evicted = [...this.#held.values()];
    this.#held.clear();
    for (const { hosted } of evicted) hosted.end();
  }

  #noteRoom(): void {
    if (this.#hadRoom !== this.#hasRoom) this.hooks.roomChanged((this.#hadRoom = this.#hasRoom));
  }
}
