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
