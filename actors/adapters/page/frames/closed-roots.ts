import { z } from 'zod';
import type { World } from './world.ts';

const MAX_NESTING = 6;

/** Most suspects have no root, and a parse that fails is slow. */
const host = z.object({
  value: z.object({ shadowRoot: z.object({ value: z.object({ backendNodeId: z.number() }) }).nullish() }),
});

/** Runs a read that must see into closed shadow roots. Few pages have any, so it is repeated only if one turns up. */
export async function withClosedRoots<Value>(
  world: World,
  read: () => Promise<{ value: Value; hasSuspects: boolean }>,
): Promise<Value> {
  const { value, hasSuspects } = await read();
  if (!hasSuspects || !(await learnClosedRoots(world))) return value;
  for (let depth = 1; depth < MAX_NESTING; depth += 1)
    if (!(await world.call('findSuspects')) || !(await learnClosedRoots(world))) break;
  return (await read()).value;
}

/** Tells the helpers of every closed shadow root, before a script that is loaded on demand walks the document. */
export async function learnAllClosedRoots(world: World): Promise<void> {
  for (let depth = 0; depth < MAX_NESTING; depth += 1)
    if (!(await world.call('findSuspects')) || !(await learnClosedRoots(world))) break;
}

async function learnClosedRoots(world: World): Promise<boolean> {
  const roots = (await world.describeNodes('suspectedHosts')).flatMap(
    (suspect) => host.safeParse(suspect).data?.value.shadowRoot?.value.backendNodeId ?? [],
  );
  await Promise.all(roots.map((root) => world.withNode(root, (handle) => world.call('noteClosedRoot', handle))));
  return roots.length > 0;
}
