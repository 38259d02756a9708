import type { SimulatedMember } from '../world/fleet-member.ts';
import { must, type Invariant } from './invariant.ts';

export const oneHostPerWorkspace: Invariant = {
  name: 'Fleet: two hosts never serve one workspace',
  watch(world) {
    const { fleet } = world;
    const newest = new Map<string, number>();
    function check(): void {
      for (const workspace of fleet.workspaces) {
        // A frozen host does nothing with its open links, but it could thaw now, and must then take no call.
        const serving = [...fleet.members.values()].filter(({ hostedWorkspaces, isFrozen }) => {
          const hosted = hostedWorkspaces.get(workspace);
          return hosted?.isHeld() || (hosted?.isConnected && !isFrozen && world.isAtRest);
        });
        must(serving.length < 2, () => `${serving.map(({ name }) => name).join(' and ')} both serve ${workspace}`);
      }
    }
    return {
      onTime: check,
      afterStep: check,
      onFact(fact) {
        if (fact.type !== 'member.serves') return;
        const { member, workspace, revision } = fact;
        must(revision >= (newest.get(workspace) ?? 0), () => `${member} serves ${workspace} under an old lease`);
        newest.set(workspace, revision);
      },
    };
  },
};

/** Longer than a slow write takes to land, and the renewals after it. */
const RECOVERY_LEASES = 1;

export const membersRecover: Invariant = {
  name: 'Fleet: a host that can reach its cluster holds a lease, gives up what is vacant, and leaves once it has drained',
  watch(world) {
    const { leaseMs, drainMs } = world.timings;
    const notes = new WeakMap<
      SimulatedMember,
      { wellAt: number; drainAt?: number; busyAt: number; neededAt: number }
    >();
    return {
      onFact(fact) {
        const member =
          fact.type === 'action' &&
          fact.action.do === 'fleet' &&
          fact.action.change === 'drain' &&
          world.fleet.members.get(fact.action.member);
        const own = member && notes.get(member);
        if (own) own.drainAt ??= world.now;
      },
      afterStep() {
        for (const member of world.fleet.members.values()) {
          const { now } = world;
          const { name, placements, hostedWorkspaces } = member;
          const own = notes.get(member) ?? { wellAt: now, busyAt: now, neededAt: now };
          notes.set(member, own);
          const hosted = [...hostedWorkspaces.values()];
          if (member.isFrozen || member.isStopping || member.link !== 'whole') own.wellAt = Infinity;
          else own.wellAt = Math.min(own.wellAt, now);
          if (hosted.some(({ isBusy }) => isBusy)) own.busyAt = now;
          if (hosted.length === 0 || hosted.some(({ isVacant }) => !isVacant) || world.facts.at(-1)?.at === now)
            own.neededAt = now;
          const isPast = (...times: number[]) => now > Math.max(own.wellAt, ...times) + RECOVERY_LEASES * leaseMs;
          const { drainAt = Infinity } = own;
          must(!isPast() || placements.lease.isHeld || drainAt <= now, () => `${name} has no lease`);
          must(!isPast(own.neededAt + leaseMs), () => `${name} keeps a workspace that nobody uses`);
          must(!isPast(drainAt, Math.min(own.busyAt, drainAt + drainMs)), () => `${name} has drained, and stays`);
        }
      },
    };
  },
};
