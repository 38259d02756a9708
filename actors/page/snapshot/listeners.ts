import type { Protocol } from 'devtools-protocol';
import type { Listening } from '../in-page/affordances.ts';
import type { World } from '../tab/world.ts';

const POINTER_EVENTS = /^(click|dblclick|contextmenu|touchstart|(mouse|pointer)(down|up|enter|over))$/;

/** A framework's root listens for everything, on behalf of whatever is inside it. */
const MAX_EVENT_TYPES = 25;

/** Each newly found element costs a few commands, so a page with more is learnt over several calls. */
const MAX_NEW_ELEMENTS = 3_000;

const known = new WeakMap<World, Map<number, { id: number | undefined; kind: Listening }>>();

/** Tells the world which of its elements the page listens on. Its own scripts have no way to see that. */
export async function learnListeners(world: World): Promise<void> {
  const listeners = await world.listeners();
  const before = known.get(world) ?? new Map<number, { id: number | undefined; kind: Listening }>();
  known.set(world, before);
  const now = kindsOf(listeners);
  const changes: [number, Listening][] = [];
  for (const [node, { id }] of before) {
    if (now.has(node)) continue;
    before.delete(node);
    if (id) changes.push([id, 'nothing']);
  }
  const news = [...now].filter(([node, kind]) => before.get(node)?.kind !== kind).slice(0, MAX_NEW_ELEMENTS);
  await Promise.all(
    news.map(async ([node, kind]) => {
      const id = before.get(node)?.id ?? (await world.adopt(node));
      before.set(node, { id, kind });
      if (id) changes.push([id, kind]);
    }),
  );
  if (changes.length) await world.call('noteListeners', changes);
}

function kindsOf(listeners: Protocol.DOMDebugger.EventListener[]): Map<number, Listening> {
  const typesByNode = new Map<number, Set<string>>();
  for (const { backendNodeId, type } of listeners)
    if (backendNodeId) typesByNode.set(backendNodeId, (typesByNode.get(backendNodeId) ?? new Set<string>()).add(type));
  const kinds = new Map<number, Listening>();
  for (const [node, types] of typesByNode) {
    if (types.size > MAX_EVENT_TYPES) continue;
    if (types.has('drop') || types.has('dragover')) kinds.set(node, 'drop');
    else if ([...types].some((type) => POINTER_EVENTS.test(type))) kinds.set(node, 'pointer');
  }
  return kinds;
}
