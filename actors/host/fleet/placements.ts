import { ignore } from '../../../protocol/abort.ts';
import { fleetIdOf } from '../../../protocol/config/ids.ts';
import { HostLease, type LeaseHolder, type LeaseRuntime } from './host-lease.ts';
import type { Entry, KvStore } from './kv-store.ts';

/** A workspace while this host holds it. */
export interface HostedWorkspace {
  /** Whether the workspace could be evicted without anybody losing anything. */
  readonly isVacant: boolean;
  /** Whether the workspace's browser is starting or in use. */
  readonly isBusy: boolean;
  /** Ends the workspace's calls and connections, and keeps its browser. */
  disconnect(): void;
  /** Disconnects, and destroys the browser too. */
  end(): void;
}

interface PlacementHooks extends Pick<LeaseHolder, 'announce' | 'leave'> {
  capacity: number;
  /** `isHeld` says whether this host may serve the workspace now, under this revision. */
  open(name: string, revision: number, isHeld: () => boolean): HostedWorkspace;
  roomChanged(hasRoom: boolean): void;
}

interface Placement {
  revision: number;
  hosted: HostedWorkspace;
  /** When the workspace was last seen not to be vacant. */
  neededAt: number;
}

const keyOf = (name: string) => `workspace.${fleetIdOf(name)}`;

/** The workspaces that this host holds. The KV store maps each to its holder's term, and that entry's revision identifies the lease. */
export class Placements {
  readonly lease: HostLease;
  readonly #held = new Map<string, Placement>();
  readonly #taking = new Map<string, Promise<number | undefined>>();
  #hadRoom = false;

  constructor(
    private readonly runtime: LeaseRuntime,
    private readonly kvStore: KvStore,
    private readonly hooks: PlacementHooks,
  ) {
    this.lease = new HostLease(runtime, kvStore, {
      announce: (term, revision) => hooks.announce(term, revision),
      leave: () => hooks.leave(),
      // Deferred until the chart's transition has finished, because `#tidy` reads its state.
      tidy: () => queueMicrotask(() => this.#tidy()),
      stopServing: () => this.#held.forEach(({ hosted }) => hosted.disconnect()),
      evictAll: () => this.#evictAll(),
    });
  }

  get size(): number {
    return this.#held.size;
  }

  /** Returns the revision of this workspace's lease, or undefined if no host holds a live one. */
  async find(name: string): Promise<number | undefined> {
    const entry = await this.kvStore.read(keyOf(name));
    if (entry.value !== this.lease.term) return (await this.#isTaken(entry)) ? entry.revision : undefined;
    if (this.#held.has(name) || this.#taking.has(name)) return entry.revision;
    // A write whose reply was lost assigned this host a workspace that it does not serve, so release it.
    await this.kvStore.compareAndSet(keyOf(name), '', entry.revision);
    return undefined;
  }

  /** Returns the lease's revision, whichever host won it, or undefined if the caller should retry. */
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
    const entry = await this.kvStore.read(keyOf(name));
    if (await this.#isTaken(entry)) return entry.revision;
    const revision = await this.kvStore.compareAndSet(keyOf(name), term, entry.revision);
    if (!revision || term !== this.lease.term || !this.lease.isHeld) return undefined;
    const isHeld = () => this.lease.isHeld && this.#held.get(name)?.revision === revision;
    const hosted = this.hooks.open(name, revision, isHeld);
    this.#held.set(name, { revision, hosted, neededAt: this.runtime.clock.now() });
    return revision;
  }

  /** Releases the workspaces that have been vacant for one lease or, while draining, all that are not busy. */
  #tidy(): void {
    const { clock, timings } = this.runtime;
    const { isDraining } = this.lease;
    for (const [name, placement] of this.#held) {
      if (!placement.hosted.isVacant) placement.neededAt = clock.now();
      if (isDraining ? placement.hosted.isBusy : clock.now() - placement.neededAt < timings.leaseMs) continue;
      this.#held.delete(name);
      placement.hosted.end();
      // If this write fails, `find` repairs the entry.
      this.kvStore.compareAndSet(keyOf(name), '', placement.revision).catch(ignore);
    }
    this.#noteRoom();
    if (isDraining && this.#held.size + this.#taking.size === 0) this.lease.send('drain.finished');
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
