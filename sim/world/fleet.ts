import type { Instruments } from '../../actors/runtime/system.ts';
import { ignore } from '../../protocol/abort.ts';
import type { FleetAction } from './actions.ts';
import type { World } from './world.ts';
import { SimulatedMember } from './fleet-member.ts';
import { VirtualKvStore } from '../fakes/kv-store.ts';

/** The hosts of a fleet and their cluster. The fleet is separate from the world's own host, and shares only its clock. */
export class Fleet {
  readonly members = new Map<string, SimulatedMember>();
  readonly kvStore: VirtualKvStore;
  /** The workspaces that an agent has requested. */
  readonly workspaces = new Set<string>();

  constructor(
    private readonly world: World,
    private readonly instruments: Instruments,
  ) {
    this.kvStore = new VirtualKvStore(world.clock);
  }

  /** Returns the members on which an agent is connected to this workspace. */
  servers(workspace: string): SimulatedMember[] {
    return [...this.members.values()].filter(({ hostedWorkspaces }) => hostedWorkspaces.get(workspace)?.isConnected);
  }

  /** Returns whether there was anything to act on. */
  perform(action: FleetAction): boolean {
    const member = this.members.get(action.member);
    if (!member && action.change === 'start')
      this.members.set(action.member, new SimulatedMember(action.member, this.world, this.instruments));
    if (!member || action.change === 'start') return !member && action.change === 'start';
    switch (action.change) {
      case 'kill':
        member.kill();
        return true;
      case 'freeze':
        return (member.isFrozen = true);
      case 'thaw':
        member.thaw();
        return true;
      case 'link':
        member.link = action.link;
        return true;
    }
    if (member.isFrozen) return false;
    switch (action.change) {
      case 'stop':
        void member.stop();
        return true;
      case 'drain':
        member.placements.lease.send('drain.requested');
        return true;
      case 'ask':
        this.workspaces.add(action.workspace);
        this.#place(member, action.workspace).catch(ignore);
        return true;
      case 'rest':
      case 'leave':
        for (const hosted of member.hostedWorkspaces.values()) {
          hosted.isBusy = false;
          if (action.change === 'leave') hosted.disconnect();
        }
        return true;
    }
  }

  /** Handles an agent's placement request at `asked`. The revision in the reply routes the agent to a host. */
  async #place(asked: SimulatedMember, workspace: string): Promise<void> {
    const reachable = () => [...this.members.values()].filter(({ isReachable }) => isReachable);
    const taker = () => [asked, ...reachable()].find(({ hasRoom }) => hasRoom);
    const revision = (await asked.placements.find(workspace)) ?? (await taker()?.placements.take(workspace));
    for (const { name, hostedWorkspaces } of reachable()) {
      const hosted = hostedWorkspaces.get(workspace);
      if (!hosted || hosted.revision !== revision || !hosted.isHeld()) continue;
      Object.assign(hosted, { isConnected: true, isBusy: true });
      this.world.note({ type: 'member.serves', member: name, workspace, revision });
    }
  }
}
