import type { Protocol } from 'devtools-protocol';
import { optional, type Session } from '../cdp/session.ts';
import { tryWithin } from '../cdp/waiting.ts';
import { asGone, Gone, World, WORLD_NAME, type PageElement } from './world.ts';

/** How long a frame inside the page may hold up a call that is about the whole page. */
const FRAME_TIMEOUT_MS = 2_000;

export class Frame {
  readonly children = new Set<Frame>();
  url = 'about:blank';
  /** Identifies the current document, and is also the id of the request that fetched it. */
  loaderId = '';
  stage: 'commit' | 'domcontentloaded' | 'load' = 'load';
  committedAt = 0;
  /** A navigation that has begun, and has neither committed nor been given up. */
  pending: { url: string; loaderId: string } | undefined;
  /** When the page last asked for a navigation that has not yet begun. */
  requestedAt: number | undefined;
  /** Counts changes of address, those within a document too. */
  navigations = 0;
  /** The address that failed, while Chromium's error page stands in for it. */
  unreachableUrl: string | undefined;
  /** The execution context of the main world, where the page's own scripts run. */
  contextId: string | undefined;
  /** The execution context of the isolated world, if Chromium has made one with the document. It is tried only once. */
  isolatedContextId: number | undefined;
  #world: Promise<World> | undefined;
  #owner: Promise<PageElement> | undefined;
  #unresponsiveSince: number | undefined;

  constructor(
    readonly id: string,
    public session: Session,
    readonly parent?: Frame,
  ) {
    parent?.children.add(this);
  }

  /** The isolated world, created on first use in each document so that an unread frame costs nothing. */
  world(): Promise<World> {
    const world = (this.#world ??= World.create(this).catch((error: unknown) => {
      if (this.#world === world) this.#world = undefined;
      throw asGone(error);
    }));
    return world;
  }

  /** The `iframe` element that shows this frame. */
  owner(): Promise<PageElement> {
    return (this.#owner ??= this.#findOwner().catch((error: unknown) => {
      this.#owner = undefined;
      throw asGone(error);
    }));
  }

  /** Returns undefined if the frame is stuck or gone, and does not wait again while it stays stuck. */
  async ifResponsive<Value>(ask: (world: World) => Promise<Value>, timeoutMs = FRAME_TIMEOUT_MS) {
    const waitMs = timeoutMs - (performance.now() - (this.#unresponsiveSince ?? performance.now()));
    if (waitMs <= 0) return undefined;
    this.#unresponsiveSince ??= performance.now();
    const answering = optional(this.world().then((world) => world.ping().then(() => world)));
    void answering.then(() => (this.#unresponsiveSince = undefined));
    const world = await tryWithin(waitMs, answering);
    return world && tryWithin(5 * FRAME_TIMEOUT_MS, ask(world));
  }

  /** This frame and all within it, parents first. */
  family(): Frame[] {
    return [this, ...[...this.children].flatMap((child) => child.family())];
  }

  endDocument(): void {
    if (this.#world) void optional(this.#world).then((world) => world?.ended.abort());
    this.#world = this.#unresponsiveSince = this.isolatedContextId = undefined;
  }

  async #findOwner(): Promise<PageElement> {
    if (!this.parent) throw new Gone();
    const [world, { backendNodeId }] = await Promise.all([
      this.parent.world(),
      this.parent.session.send('DOM.getFrameOwner', { frameId: this.id }),
    ]);
    const id = await world.adopt(backendNodeId);
    if (id === undefined) throw new Gone();
    return { world, id };
  }
}

/** The frame that an `iframe` element shows. */
export async function frameIn({ world, id }: PageElement): Promise<Frame | undefined> {
  const frames = [...world.frame.children];
  const owners = await Promise.all(frames.map((frame) => optional(frame.owner())));
  return frames[owners.findIndex((owner) => owner?.id === id)];
}

/** A tab's frames and how far each has loaded, across all the processes that hold them. */
export class Frames {
  readonly main: Frame;
  readonly #byId = new Map<string, Frame>();

  constructor(
    targetId: string,
    session: Session,
    private readonly changed: () => void,
  ) {
    this.main = new Frame(targetId, session);
    this.#byId.set(targetId, this.main);
  }

  get(frameId: string | undefined): Frame | undefined {
    return this.#byId.get(frameId ?? '');
  }

  /** Follows the frames of the tab's own session, or of a cross-site frame's. */
  follow(session: Session, { targetId, parentFrameId }: Protocol.Target.TargetInfo): void {
    const root = this.get(targetId) ?? this.#add(targetId, parentFrameId, session);
    if (root) root.session = session;
    session.onClose(() => {
      if (root?.session !== session) return;
      this.#empty(root);
      root.session = root.parent?.session ?? session;
    });
    this.#followTree(session);
    this.#followLoading(session);
    session.sendMayFail('Page.enable');
    session.sendMayFail('Page.setLifecycleEventsEnabled', { enabled: true });
    void optional(session.send('Page.getFrameTree')).then((reply) => reply && this.#learn(reply.frameTree, session));
  }

  /** The navigation ended without a new document, as with a download or a 204. */
  giveUp(frame: Frame): void {
    frame.pending = frame.requestedAt = undefined;
    this.changed();
  }

  crashed(): void {
    this.#empty(this.main);
    this.giveUp(this.main);
  }

  #followTree(session: Session): void {
    session.on('Page.frameAttached', ({ frameId, parentFrameId }) => this.#add(frameId, parentFrameId, session));
    session.on('Page.frameDetached', ({ frameId, reason }) => {
      const frame = this.get(frameId);
      if (frame && reason === 'remove') this.#remove(frame);
      this.changed();
    });
    session.on('Page.frameNavigated', ({ frame: info }) => {
      const frame = this.get(info.id) ?? this.#add(info.id, info.parentId, session);
      if (!frame) return;
      this.#empty(frame);
      frame.session = session;
      frame.stage = 'commit';
      frame.committedAt = performance.now();
      frame.navigations += 1;
      adoptAddress(frame, info);
      if (frame.pending?.loaderId === info.loaderId) frame.pending = undefined;
      frame.requestedAt = undefined;
      this.changed();
    });
    session.on('Runtime.executionContextCreated', ({ context }) => {
      const about = context.auxData as { frameId?: string; isDefault?: boolean } | undefined;
      const frame = this.get(about?.frameId);
      if (frame && about?.isDefault) frame.contextId = context.uniqueId;
      if (frame && context.name === WORLD_NAME) frame.isolatedContextId = context.id;
    });
  }

  #followLoading(session: Session): void {
    const update = (frameId: string, change: (frame: Frame) => void) => {
      const frame = this.get(frameId);
      if (frame) change(frame);
      this.changed();
    };
    session.on('Page.frameRequestedNavigation', ({ frameId, disposition }) => {
      if (disposition === 'currentTab') update(frameId, (frame) => (frame.requestedAt = performance.now()));
    });
    session.on('Page.frameStartedNavigating', ({ frameId, url, loaderId }) =>
      update(frameId, (frame) => {
        frame.pending = { url, loaderId };
        frame.requestedAt = undefined;
      }),
    );
    session.on('Page.navigatedWithinDocument', ({ frameId, url }) =>
      update(frameId, (frame) => {
        frame.url = url;
        frame.navigations += 1;
        frame.requestedAt = undefined;
        if (frame.pending?.url === url) frame.pending = undefined;
      }),
    );
    session.on('Page.lifecycleEvent', ({ frameId, loaderId, name }) =>
      update(frameId, (frame) => {
        if (loaderId !== frame.loaderId) return;
        if (name === 'load') frame.stage = 'load';
        if (name === 'DOMContentLoaded' && frame.stage === 'commit') frame.stage = 'domcontentloaded';
      }),
    );
    session.on('Page.frameStoppedLoading', ({ frameId }) =>
      update(frameId, (frame) => {
        frame.pending = undefined;
        frame.stage = 'load';
      }),
    );
    session.on('Network.loadingFailed', ({ requestId, type, canceled }) => {
      if (type !== 'Document' || !canceled) return;
      for (const frame of this.#byId.values()) if (frame.pending?.loaderId === requestId) this.giveUp(frame);
    });
  }

  /** Adds the frames that existed before `Page.enable`. */
  #learn({ frame: info, childFrames = [] }: Protocol.Page.FrameTree, session: Session): void {
    const frame = this.get(info.id) ?? this.#add(info.id, info.parentId, session);
    // A frame that needs no request, such as a sandboxed `srcdoc`, can commit in its new process before we listen there.
    const hasCommitted = frame?.pending?.loaderId === info.loaderId;
    if (frame && (hasCommitted || !frame.loaderId)) adoptAddress(frame, info);
    if (frame && hasCommitted) this.giveUp(frame);
    for (const child of childFrames) this.#learn(child, session);
  }

  #add(id: string, parentId: string | undefined, session: Session): Frame | undefined {
    const parent = this.get(parentId);
    if (parent && !this.#byId.has(id)) this.#byId.set(id, new Frame(id, session, parent));
    return this.get(id);
  }

  #empty(frame: Frame): void {
    frame.endDocument();
    for (const child of frame.children) this.#remove(child);
  }

  #remove(frame: Frame): void {
    this.#empty(frame);
    frame.pending = frame.requestedAt = undefined;
    frame.stage = 'load';
    frame.parent?.children.delete(frame);
    this.#byId.delete(frame.id);
  }
}

function adoptAddress(frame: Frame, { url, urlFragment = '', unreachableUrl, loaderId }: Protocol.Page.Frame): void {
  frame.url = unreachableUrl ?? (url + urlFragment || 'about:blank');
  frame.unreachableUrl = unreachableUrl;
  frame.loaderId = loaderId;
}
