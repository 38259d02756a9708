import type { Action } from './actions.ts';
import type { World } from './world.ts';

/**
 * Restores every connection, starts a host, and has agents request their workspaces until each is served. The agents time out after the
 * longest that this may take: one lease for the new host to notice a dead one, and a few renewals. Then stops the fleet, and returns the
 * workspaces that no host served.
 */
export async function settleFleet(world: World, perform: (action: Action) => Promise<void>): Promise<string[]> {
  const { fleet, timings } = world;
  if (fleet.members.size + fleet.workspaces.size === 0) return [];
  for (const member of [...fleet.members.keys()]) {
    await perform({ do: 'fleet', change: 'link', member, link: 'whole' });
    await perform({ do: 'fleet', change: 'thaw', member });
  }
  await perform({ do: 'fleet', change: 'start', member: 'relief' });

  const unserved = () => [...fleet.workspaces].filter((workspace) => fleet.servers(workspace).length === 0);
  for (const giveUpAt = world.now + 1.5 * timings.leaseMs; unserved().length > 0 && world.now < giveUpAt;) {
    for (const member of fleet.members.keys())
      for (const workspace of unserved()) await perform({ do: 'fleet', change: 'ask', member, workspace });
    await perform({ do: 'wait', ms: timings.leaseMs / 10 });
  }
  const left = unserved();
  for (const member of [...fleet.members.keys()]) await perform({ do: 'fleet', change: 'stop', member });
  return left;
}
