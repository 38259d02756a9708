import type { Protocol } from 'devtools-protocol';
import { z } from 'zod';
import { optional } from '../cdp/session.ts';
import type { Listening } from '../in-page/affordances.ts';
import delegated from '../page-world/delegated.ts?script';
import { asGone, NODES_IN_LIST, type World } from '../tab/world.ts';

const PRESS_EVENTS = /^(click|dblclick|contextmenu|touchstart|(mouse|pointer)(down|up))$/;
const HOVER_EVENTS = /^(mouse|pointer)(enter|over)$/;

/** A framework's root listens for everything, on behalf of whatever is inside it. */
const MAX_EVENT_TYPES = 25;

/** Each newly found element costs a few commands, so a page with more is learnt over several calls. */
const MAX_NEW_ELEMENTS = 3_000;

const DELEGATED = `function (hasRoot) { ${delegated}; return script.delegatedHandlers(hasRoot) }`;

const handlerKind = z.object({ value: z.enum(['drag', 'drop', 'press', 'hover']) });
const handlerNode = z.object({ value: z.object({ backendNodeId: z.number() }) });

interface Known {
  /** The document as the page's scripts see it. Ours would give our world wrappers with the page's prototypes. */
  document: string | undefined;
  /** How many listeners it had when it was found to have no framework. One that starts later adds some. */
  plainWith?: number;
  elements: Map<number, { id: Promise<number | null | undefined>; kind: Listening }>;
}

const known = new WeakMap<World, Known>();

/** Runs a read that depends on the page's listeners. Once known they seldom change, so it need not wait for them. */
export async function withListeners<Value>(world: World, read: () => Promise<Value>): Promise<Value> {
  const isKnown = known.has(world);
  const [hasChanged, early] = await Promise.all([
    learnListeners(world),
    isKnown && read().then((value) => ({ value })),
  ]);
  return early && !hasChanged ? early.value : read();
}

/** Tells the world which of its elements the page listens on, which it cannot see. Resolves to whether that changed. */
export async function learnListeners(world: World): Promise<boolean> {
  const own: Known = known.get(world) ?? { document: undefined, elements: new Map() };
  known.set(world, own);
  const before = own.elements;
  const now = await kindsNow(world, own).catch((error: unknown) => {
    throw asGone(error);
  });
  const gone = [...before].filter(([node]) => !now.has(node));
  for (const [node] of gone) before.delete(node);
  const goneIds = (await Promise.all(gone.map(([, { id }]) => id))).flatMap((id) => id ?? []);
  // Whatever is asked of the world next is answered after these calls, so nothing waits for them.
  if (goneIds.length) void optional(world.call('forgetListeners', goneIds));
  const news = [...now].filter(([node, kind]) => before.get(node)?.kind !== kind).slice(0, MAX_NEW_ELEMENTS);
  const note = ([node, kind]: [number, Listening]) =>
    world.withNode(node, (handle) =>
      before.set(node, { kind, id: optional(world.call('noteListener', handle, kind)) }),
    );
  await Promise.all(news.map(note));
  return goneIds.length + news.length > 0;
}

async function kindsNow(world: World, own: Known): Promise<Map<number, Listening>> {
  const { session, frame } = world;
  const uniqueContextId = frame.parent && frame.contextId;
  own.document ??= (
    await session.send('Runtime.evaluate', { expression: 'document', uniqueContextId })
  ).result.objectId;
  const objectId = own.document ?? '';
  const { listeners } = await session.send('DOMDebugger.getEventListeners', { objectId, depth: -1, pierce: true });
  const typesByNode = typesOf(listeners);
  const kinds = new Map<number, Listening>();
  for (const [node, types] of typesByNode) {
    const kind = types.size <= MAX_EVENT_TYPES && kindOf([...types]);
    if (kind) kinds.set(node, kind);
  }
  const hasRoot = [...typesByNode.values()].some((types) => types.size > MAX_EVENT_TYPES);
  if ((!hasRoot && !kinds.size) || own.plainWith === listeners.length) return kinds;
  const inFramework = await delegatedKinds(world, objectId, hasRoot);
  if (!inFramework) own.plainWith = listeners.length;
  for (const [node, kind] of inFramework?.reverse() ?? [])
    if (kind !== 'hover' || !kinds.has(node)) kinds.set(node, kind);
  return kinds;
}

function typesOf(listeners: Protocol.DOMDebugger.EventListener[]): Map<number, Set<string>> {
  const typesByNode = new Map<number, Set<string>>();
  for (const { backendNodeId, type } of listeners)
    if (backendNodeId) typesByNode.set(backendNodeId, (typesByNode.get(backendNodeId) ?? new Set<string>()).add(type));
  return typesByNode;
}

function kindOf(types: string[]): Listening | undefined {
  if (types.includes('drop') || types.includes('dragover'))
    return types.includes('pointerdown') || types.includes('mousedown') ? 'sort' : 'drop';
  if (types.some((type) => PRESS_EVENTS.test(type))) return 'press';
  return types.some((type) => HOVER_EVENTS.test(type)) ? 'hover' : undefined;
}

/** The page can break this script or forge its answer, and then only hides or adds refs in its own snapshot. */
async function delegatedKinds({ session }: World, objectId: string, hasRoot: boolean) {
  const reply = await optional(
    session.send('Runtime.callFunctionOn', {
      objectId,
      functionDeclaration: DELEGATED,
      arguments: [{ value: hasRoot }],
      silent: true,
      serializationOptions: NODES_IN_LIST,
    }),
  );
  if (reply?.result.objectId) session.tell('Runtime.releaseObject', { objectId: reply.result.objectId });
  const items = z.array(z.unknown()).safeParse(reply?.result.deepSerializedValue?.value).data;
  return items?.flatMap((item, index): [number, Listening][] => {
    const kind = index % 2 === 0 && handlerKind.safeParse(item).data;
    const node = kind && handlerNode.safeParse(items[index + 1]).data;
    return kind && node ? [[node.value.backendNodeId, kind.value]] : [];
  });
}
