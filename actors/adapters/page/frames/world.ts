import type { Protocol } from 'devtools-protocol';
import { z } from 'zod';
import { messageOf } from '../../../../protocol/errors.ts';
import { optional, SESSION_CLOSED, type Session } from '../cdp/session.ts';
import { ELEMENT_GONE } from '../in-page/ids.ts';
import type * as inPage from '../in-page/main.ts';
import source from '../in-page/main.ts?script';
import type { Frame } from './frames.ts';

type Api = typeof inPage;
type Sent<Args> = { [Index in keyof Args]: Args[Index] extends Node ? Handle : Args[Index] };

export const WORLD_NAME = 'porthole';

/** A symbol, as an element's name or id could stand in for any other property. */
const PRELOADED = "globalThis[Symbol.for('helpers')]";

// One JSON string crosses the protocol several times faster than the same value as an object.
const INVOKE = 'async function (name, ...args) { return JSON.stringify([await this[name](...args)]) }';

const LOST =
  /context|Could not find object|navigated or closed|No frame|No node|not belong to the document|was collected/i;

/** Describes each node of a list, without its children. */
export const NODES_IN_LIST = { serialization: 'deep', maxDepth: 1, additionalParameters: { maxNodeDepth: 0 } } as const;

/** The element, or its whole document, is no longer there. */
export class Gone extends Error {}

export function asGone(error: unknown): unknown {
  const message = messageOf(error);
  const isLost = message === SESSION_CLOSED || message.includes(ELEMENT_GONE) || LOST.test(message);
  return isLost ? new Gone(message, { cause: error }) : error;
}

/**
 * Puts the helpers in each new document, as a function that has not run. V8 shares the compiled code of such a script between
 * a process's documents, which it does not for an evaluated one. The person's own browser allows no such script.
 */
export function preloadHelpers(session: Session): void {
  session.sendMayFail('Page.addScriptToEvaluateOnNewDocument', {
    source: `${PRELOADED} = () => { ${source}; return script }`,
    worldName: WORLD_NAME,
  });
}

/** A remote object, to pass as an argument. */
export class Handle {
  constructor(readonly objectId: string) {}
}

/** An element, identified by its id in an isolated world. */
export interface PageElement {
  world: World;
  id: number;
}

/** The isolated world that runs in-page/ in one document. It shares the DOM with the page, but no script objects. */
export class World {
  /** The ref of each element that has been shown to an agent. */
  readonly refs = new Map<number, number>();
  readonly ended = new AbortController();
  #groups = 0;

  private constructor(
    readonly frame: Frame,
    readonly session: Session,
    private readonly contextId: number,
    private readonly api: string,
  ) {}

  static async create(frame: Frame): Promise<World> {
    const { session, isolatedContextId } = frame;
    frame.isolatedContextId = undefined;
    const contextId =
      isolatedContextId ??
      (await session.send('Page.createIsolatedWorld', { frameId: frame.id, worldName: WORLD_NAME })).executionContextId;
    const evaluate = (expression: string) => session.send('Runtime.evaluate', { expression, contextId });
    const preloaded = await evaluate(`${PRELOADED}?.()`);
    const { result, exceptionDetails } = preloaded.result.objectId ? preloaded : await evaluate(`${source};script`);
    if (exceptionDetails || !result.objectId) throw new Error(`The page helpers failed: ${result.description ?? ''}`);
    return new World(frame, session, contextId, result.objectId);
  }

  async call<Name extends keyof Api>(
    name: Name,
    ...args: Sent<Parameters<Api[Name]>>
  ): Promise<Awaited<ReturnType<Api[Name]>>> {
    const reply = await this.#run(INVOKE, [name, ...args]);
    const [result] = JSON.parse(String(reply.value)) as [Awaited<ReturnType<Api[Name]>>];
    return result;
  }

  /** Loads a bundled library (a `?script` import), and passes its default export to the named helper. */
  async load(name: 'useTurndown', library: string): Promise<void> {
    await this.#run(`function (name) { ${library}; this[name](script.default) }`, [name]);
  }

  /** Runs a function body with the helpers as `this`. Returns a way to call the methods of the object that it returns. */
  async extend(body: string): Promise<(name: string, args: unknown[]) => Promise<unknown>> {
    const { objectId } = await this.#run(`function () { ${body} }`, []);
    return async (name, args) => {
      const reply = await this.#run(INVOKE, [name, ...args], undefined, objectId);
      return z.tuple([z.unknown()]).parse(JSON.parse(String(reply.value)))[0];
    };
  }

  async ping(): Promise<void> {
    await this.#run('function () {}', []);
  }

  /** Calls `use` with a remote object for the element, and releases it afterwards. */
  async withHandle<Value>(id: number, use: (objectId: string) => Promise<Value>): Promise<Value> {
    const { objectId } = await this.#run('function (id) { return this.nodeOf(id) }', [id]);
    if (!objectId) throw new Gone();
    try {
      return await use(objectId);
    } finally {
      this.session.sendMayFail('Runtime.releaseObject', { objectId });
    }
  }

  /** As `withHandle`, but the remote object belongs to the page's main world. */
  async withPageHandle<Value>(id: number, use: (objectId: string) => Promise<Value>): Promise<Value> {
    const { node } = await this.withHandle(id, (objectId) => this.session.send('DOM.describeNode', { objectId }));
    const { objectId } = (await this.session.send('DOM.resolveNode', { backendNodeId: node.backendNodeId })).object;
    if (!objectId) throw new Gone();
    try {
      return await use(objectId);
    } finally {
      this.session.sendMayFail('Runtime.releaseObject', { objectId });
    }
  }

  /** Returns the id for a CDP backend node, if it is an element of this document. */
  async adopt(backendNodeId: number): Promise<number | undefined> {
    return (await this.withNode(backendNodeId, (handle) => this.call('identify', handle))) ?? undefined;
  }

  /** Calls `use` with a handle to a CDP backend node. Returns undefined if the node has gone. */
  withNode<Value>(backendNodeId: number, use: (handle: Handle) => Promise<Value>): Promise<Value | undefined> {
    return this.withNodes([backendNodeId], ([handle]) => handle && use(handle));
  }

  /** The handles are released behind the commands that `use` sends at once. A node that has gone has none. */
  async withNodes<Value>(
    backendNodeIds: number[],
    use: (handles: (Handle | undefined)[]) => Value | Promise<Value>,
  ): Promise<Value> {
    const objectGroup = `nodes ${this.contextId} ${(this.#groups += 1)}`;
    const resolve = async (backendNodeId: number) => {
      const params = { backendNodeId, executionContextId: this.contextId, objectGroup };
      const objectId = (await optional(this.session.send('DOM.resolveNode', params)))?.object.objectId;
      return objectId ? new Handle(objectId) : undefined;
    };
    const value = use(await Promise.all(backendNodeIds.map(resolve)));
    this.session.sendMayFail('Runtime.releaseObjectGroup', { objectGroup });
    return value;
  }

  /** Serializes the elements that a helper lists through CDP, which also shows closed shadow roots. */
  async describeNodes(name: 'suspectedHosts'): Promise<unknown[]> {
    const listed = 'function (name) { const nodes = this[name](); return nodes.length ? nodes : null }';
    const { objectId, deepSerializedValue } = await this.#run(listed, [name], NODES_IN_LIST);
    if (objectId) this.session.sendMayFail('Runtime.releaseObject', { objectId });
    return z.array(z.unknown()).safeParse(deepSerializedValue?.value).data ?? [];
  }

  async #run(
    functionDeclaration: string,
    args: unknown[],
    serializationOptions?: Protocol.Runtime.SerializationOptions,
    objectId = this.api,
  ) {
    try {
      if (this.ended.signal.aborted) throw new Gone();
      const { result, exceptionDetails } = await this.session.send('Runtime.callFunctionOn', {
        objectId,
        functionDeclaration,
        arguments: args.map((value) => (value instanceof Handle ? { objectId: value.objectId } : { value })),
        awaitPromise: true,
        serializationOptions,
      });
      if (exceptionDetails) throw new Error(oneLineOf(exceptionDetails.exception?.description));
      return result;
    } catch (error) {
      throw asGone(error);
    }
  }
}

const oneLineOf = (stack = 'A page helper failed') => stack.split('\n', 1).join();
