import { Placements, type HostedWorkspace } from '../../actors/host/fleet/placements.ts';
import { Journal } from '../../actors/runtime/journal/journal.ts';
import { EventBus } from '../../actors/runtime/event-bus.ts';
import { ActorSystem, type Instruments } from '../../actors/runtime/system.ts';
import { ignore } from '../../protocol/abort.ts';
import type { Clock } from '../../protocol/clock.ts';
import { VirtualBus } from '../fakes/bus.ts';
import { MemoryStore } from '../fakes/store.ts';
import type { World } from './world.ts';
import type { ConnectionState } from '../fakes/kv-store.ts';

const CAPACITY = 3;

/** A workspace on a simulated member, which has an agent's connection but no browser. */
interface FakeHostedWorkspace extends HostedWorkspace {
  revision: number;
  isHeld(): boolean;
  isConnected: boolean;
  isBusy: boolean;
}

/** One fleet host from start to exit: the production lease and placements, in a process that can be frozen or killed. */
export class SimulatedMember {
  readonly placements: Placements;
  readonly hostedWorkspaces = new Map<string, FakeHostedWorkspace>();
  link: ConnectionState = 'whole';
  hasRoom = false;
  isFrozen = false;
  isStopping = false;
  readonly #process;
  readonly #overdue: (() => void)[] = [];

  constructor(
    readonly name: string,
    private readonly world: World,
    instruments: Instruments,
  ) {
    const { fleet, timings } = world;
    this.#process = world.clock.forProcess();
    const clock: Clock = { now: () => world.now, after: (delayMs, fire) => this.#after(delayMs, fire) };
    const system = new ActorSystem({
      ...instruments,
      clock,
      events: new EventBus(name, new VirtualBus(clock), clock),
      journal: new Journal(new MemoryStore(), clock, ignore),
      failed: (what, error) => world.note({ type: 'host.reported', what, error }),
    });
    const runtime = { system, clock, timings, newId: (prefix: string) => world.newId(prefix) };
    const kvStore = fleet.kvStore.through(() => this.link, clock);
    this.placements = new Placements(runtime, kvStore, {
      capacity: CAPACITY,
      announce: (term, revision) => {
        for (const member of fleet.members.values())
          if (member.isReachable) member.placements.lease.recordRenewal(term, revision);
      },
      open: (workspace, revision, isHeld) => this.#open(workspace, revision, isHeld),
      roomChanged: (hasRoom) => (this.hasRoom = hasRoom),
      leave: () => void this.stop(),
    });
  }

  get isReachable(): boolean {
    return !this.isFrozen && this.link !== 'cut';
  }

  thaw(): void {
    this.isFrozen = false;
    for (const attempt of this.#overdue.splice(0)) this.#process.after(0, attempt);
  }

  async stop(): Promise<void> {
    [this.hasRoom, this.isStopping] = [false, true];
    await Promise.resolve();
    await this.placements.close();
    this.kill();
  }

  kill(): void {
    this.#process.kill();
    const { members } = this.world.fleet;
    if (members.get(this.name) === this) members.delete(this.name);
  }

  #after(delayMs: number, fire: () => void): () => void {
    let wanted = true;
    const attempt = (): void => {
      if (this.isFrozen) this.#overdue.push(attempt);
      else if (wanted) fire();
    };
    const cancel = this.#process.after(delayMs, attempt);
    return () => {
      wanted = false;
      cancel();
    };
  }

  #open(workspace: string, revision: number, isHeld: () => boolean): HostedWorkspace {
    const hosted: FakeHostedWorkspace = {
      revision,
      isHeld,
      isConnected: false,
      isBusy: false,
      get isVacant() {
        return !this.isConnected;
      },
      disconnect: () => Object.assign(hosted, { isConnected: false, isBusy: false }),
      end: () => this.hostedWorkspaces.delete(workspace),
    };
    this.hostedWorkspaces.set(workspace, hosted);
    return hosted;
  }
}
