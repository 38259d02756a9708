import type { Protocol } from 'devtools-protocol';
import { z } from 'zod';
import { optional } from '../cdp/session.ts';
import type { Listening } from '../in-page/affordances.ts';
import delegated from '../page-world/delegated.ts?script';
import type { Frame } from './frames.ts';
import { asGone, NODES_IN_LIST, type World } from './world.ts';

const PRESS_EVENTS = /^(click|dblclick|contextmenu|touchstart|(mouse|pointer)(down|up))$/;
const HOVER_EVENTS = /^(mouse|pointer)(enter|over)$/;

/** A framework's root listens for everything, on behalf of whatever is inside it. */
const MAX_EVENT_TYPES = 25;

/** Each newly found element costs a command, so a page with more is learnt over several calls. */
const MAX_NEW_ELEMENTS = 3_000;

const DELEGATED = `function (hasRoot) { ${delegated}; return script.delegatedHandlers(hasRoot) }`;

const handlerKind = z.object({ value: z.enum(['drag', 'drop', 'press', 'hover']) });
const handlerNode = z.object({ value: z.object({ backendNodeId: z.number() }) });

interface Known {
  /** A main-world handle to the document. One from the isolated world would leak the page's prototypes into it. */
  document?: string;
  /** The listener count when the document was found to have no framework. A framework that starts later raises it. */
  plainWith?: number;
  /** Set while the document has a framework, whose handlers are then asked for together with the listeners. */
  framework?: { hasRoot: boolean };
  elements: Map<number, { id: Promise<number | null | undefined>; kind: Listening }>;
  /** How many listeners have been reported to the isolated world. */
  reportedCount: number;
  /** Settles when the listeners have been looked up for the first time. */
  first?: Promise<unknown>;
  isLearnt: boolean;
}

export interface Listed {
  listeners: Protocol.DOMDebugger.EventListener[];
  /** The framework's handlers, as they are if it still has, or lacks, a root. */
  delegated?: { hasRoot: boolean; kinds: ReturnType<typeof delegatedKinds> };
}

const known = new WeakMap<World, Known>();

function knownOf(world: World): Known {
  const own = known.get(world) ?? { elements: new Map(), reportedCount: 0, isLearnt: false };
  known.set(world, own);
  return own;
}

export const hasAskedForListeners = (world: World): boolean => knownOf(world).first !== undefined;

/** Runs a read that depends on the page's listeners. Once known they seldom change, so it need not wait for them. */
export async function withListeners<Value>(
  world: World,
  read: () => Promise<Value>,
  listed = listListeners(world),
): Promise<Value> {
  const own = knownOf(world);
  const { reportedCount, isLearnt } = own;
  const [, early] = await Promise.all([learnListeners(world, listed), isLearnt && read().then((value) => ({ value }))]);
  return early && own.reportedCount === reportedCount ? early.value : read();
}

/** Every listener in the world's document, as the protocol lists them. */
export async function listListeners(world: World): Promise<Listed> {
  const { session, frame } = world;
  const own = knownOf(world);
  const uniqueContextId = frame.parent && frame.contextId;
  try {
    own.document ??= (
      await session.send('Runtime.evaluate', { expression: 'document', uniqueContextId })
    ).result.objectId;
    const { document: objectId = '', framework } = own;
    const listing = session.send('DOMDebugger.getEventListeners', { objectId, depth: -1, pierce: true });
    const delegated = framework && { ...framework, kinds: delegatedKinds(world, objectId, framework.hasRoot) };
    return { listeners: (await listing).listeners, delegated };
  } catch (error) {
    throw asGone(error);
  }
}

/** Reports to the isolated world which elements have listeners, since no script can see that. */
export async function learnListeners(world: World, listed = listListeners(world)): Promise<void> {
  const own = knownOf(world);
  const { first } = own;
  // The first lookup is the slow one, so concurrent callers share it.
  const learning = Promise.all([listed, first]).then(([found]) => tellWorld(world, own, found));
  own.first ??= optional(learning);
  await learning;
  own.isLearnt = true;
}

export async function learnListenersOnce(world: World): Promise<void> {
  if (!hasAskedForListeners(world)) await learnListeners(world);
}

async function tellWorld(world: World, own: Known, listed: Listed): Promise<void> {
  const before = own.elements;
  const now = await kindsOf(world, own, listed);
  const gone = [...before].filter(([node]) => !now.has(node));
  if (gone.length) {
    for (const [node] of gone) before.delete(node);
    const ids = (await Promise.all(gone.map(([, { id }]) => id))).flatMap((id) => id ?? []);
    own.reportedCount += ids.length;
    // Later commands to the world run after these, so there is no need to await them.
    if (ids.length) void optional(world.call('forgetListeners', ids));
  }
  const news = [...now].filter(([node, kind]) => before.get(node)?.kind !== kind).slice(0, MAX_NEW_ELEMENTS);
  if (!news.length) return;
  const foreign = await nodesInFrames(world.frame);
  for (const [node, kind] of news) if (foreign.has(node)) before.set(node, { kind, id: Promise.resolve(null) });
  const ownNews = news.filter(([node]) => !foreign.has(node));
  if (!ownNews.length) return;
  await world.withNodes(
    ownNews.map(([node]) => node),
    (handles) => {
      const found = ownNews.flatMap(([node, kind], index) =>
        handles[index] ? { node, kind, handle: handles[index] } : [],
      );
      const kinds = found.map(({ kind }) => kind);
      const ids = optional(world.call('noteListeners', kinds, ...found.map(({ handle }) => handle)));
      own.reportedCount += found.length;
      found.forEach(({ node, kind }, index) => before.set(node, { kind, id: ids.then((all) => all?.[index]) }));
    },
  );
}

/**
 * The nodes with listeners in a frame's children, which the protocol lists with the frame's own. A node has one object in
 * the isolated world, made by the first document to ask for it. Made by the parent, it is no `Element` to its own helpers.
 */
async function nodesInFrames({ session, children }: Frame): Promise<Set<number>> {
  const inFrame = async ({ id: frameId }: Frame) => {
    const { backendNodeId: owner } = await session.send('DOM.getFrameOwner', { frameId });
    const { objectId = '' } = (await session.send('DOM.resolveNode', { backendNodeId: owner })).object;
    const listing = session.send('DOMDebugger.getEventListeners', { objectId, depth: -1, pierce: true });
    session.sendMayFail('Runtime.releaseObject', { objectId });
    return [...typesOf((await listing).listeners).keys()].filter((node) => node !== owner);
  };
  const inProcess = [...children].filter((child) => child.session === session);
  const lists = await Promise.all(inProcess.map((child) => optional(inFrame(child))));
  return new Set(lists.flatMap((nodes) => nodes ?? []));
}

async function kindsOf(world: World, own: Known, { listeners, delegated }: Listed): Promise<Map<number, Listening>> {
  const typesByNode = typesOf(listeners);
  const kinds = new Map<number, Listening>();
  for (const [node, types] of typesByNode) {
    const kind = types.size <= MAX_EVENT_TYPES && kindOf([...types]);
    if (kind) kinds.set(node, kind);
  }
  const hasRoot = [...typesByNode.values()].some((types) => types.size > MAX_EVENT_TYPES);
  own.framework = undefined;
  if ((!hasRoot && !kinds.size) || own.plainWith === listeners.length) return kinds;
  const inFramework = await (delegated?.hasRoot === hasRoot
    ? delegated.kinds
    : delegatedKinds(world, own.document ?? '', hasRoot));
  if (inFramework) own.framework = { hasRoot };
  else own.plainWith = listeners.length;
  for (const [node, kind] of inFramework?.reverse() ?? [])
    if (kind !== 'hover' || !kinds.has(node)) kinds.set(node, kind);
  return kinds;
}

function typesOf(listeners: Listed['listeners']): Map<number, Set<string>> {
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
  if (reply?.result.objectId) session.sendMayFail('Runtime.releaseObject', { objectId: reply.result.objectId });
  const items = z.array(z.unknown()).safeParse(reply?.result.deepSerializedValue?.value).data;
  return items?.flatMap((item, index): [number, Listening][] => {
    const kind = index % 2 === 0 && handlerKind.safeParse(item).data;
    const node = kind && handlerNode.safeParse(items[index + 1]).data;
    return kind && node ? [[node.value.backendNodeId, kind.value]] : [];
  });
}
