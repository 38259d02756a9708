import { optional } from '../cdp/session.ts';
import type { AtRest, PageChanges, Progress } from '../in-page/watch.ts';
import type { Exchange } from '../logs/network-log.ts';
import { isArriving, untilUsable } from '../tab/load-state.ts';
import { learnListeners, withListeners } from '../snapshot/listeners.ts';
import type { PageOperation } from '../tab/operation.ts';
import type { Frame } from '../frames/frames.ts';
import type { Happening, Tab } from '../tab/tab.ts';
import type { World } from '../frames/world.ts';

/** After this, whatever is still going on is reported as pending. */
const SETTLE_MS = 1_000;

const POLL_MS = 15;

/** Long enough for a frame to finish a task, too short to be felt when one is stuck. */
const BYSTANDER_PATIENCE_MS = 300;

/** A page that never reads a response's body never finishes the request. */
const BODY_PATIENCE_MS = 300;

const MAX_WATCHED_FRAMES = 12;
const MAX_HAPPENINGS = 20;

/** Requests whose answers can change what the page shows. */
const AWAITED_TYPES = new Set(['XHR', 'Fetch', 'Script', 'Stylesheet']);

/** Follows a tab from just before an action until what that action started has come to rest. */
export class Watch {
  readonly happenings: Happening[] = [];
  readonly before: { url: string; loaderId: string; request: number; message: number };
  readonly #loaders = new Map<Frame, string>();
  readonly #alreadyLoading = new Set<string>();
  readonly #worlds = new Set<World>();
  readonly #changed = new Set<World>();
  /** New elements may have listeners, which have to be looked up before they are outlined. */
  readonly #grown = new Set<World>();
  #target: Frame | undefined;
  #field: number | undefined;
  /** The report of a lone document that came with its last poll. */
  #atRest: (AtRest & { world: World }) | undefined;

  constructor(private readonly tab: Tab) {
    tab.watch?.end();
    tab.watch = this;
    const { url, loaderId } = tab.frames.main;
    this.before = { url, loaderId, request: tab.network.mark, message: tab.console.mark };
    for (const frame of tab.frames.main.family()) {
      this.#loaders.set(frame, frame.loaderId);
      if (frame.pending) this.#alreadyLoading.add(frame.pending.loaderId);
    }
    tab.happeningListeners.add(this.#note);
  }

  /** Also notes how each document looks now. `target` is the one that is to get the input, and may have its `field`. */
  static async begin(
    call: PageOperation,
    target: World,
    { scrolls = false, field }: { scrolls?: boolean; field?: number } = {},
  ): Promise<Watch> {
    const watch = new Watch(call.tab);
    watch.#target = target.frame;
    watch.#field = field;
    call.tab.dialogs.actionBegan();
    const begin = async (world: World) => {
      await withListeners(world, () => world.call('beginWatch', world === target && !scrolls));
      watch.#worlds.add(world);
    };
    const others = watch.#frames.filter((frame) => frame !== target.frame && !frame.pending);
    await Promise.all([
      call.work(target, () => begin(target)),
      ...others.map((frame) => call.wait(watch.#ask(frame, begin))),
    ]);
    return watch;
  }

  /** Stands for the action, until it has led to a new document: what that one does as it loads is its own doing. */
  get action(): object | undefined {
    return this.hasNewDocument ? undefined : this.before;
  }

  get expectsPopup(): boolean {
    const total = (...kinds: Happening['kind'][]) => this.happenings.filter(({ kind }) => kinds.includes(kind)).length;
    return total('popup-expected') > total('popup', 'popup-refused', 'download');
  }

  /** The requests that the action caused, without those of a poll that was running anyway. */
  get requests(): Exchange[] {
    return this.tab.network.since(this.before.request).filter(({ isRoutine }) => this.hasNewDocument || !isRoutine?.());
  }

  /** The field as it was when the page had settled, if the page said. */
  get fieldAtRest(): AtRest['field'] {
    return this.#atRest?.field;
  }

  get hasChangedPage(): boolean {
    return this.#changed.size > 0;
  }

  get hasNewDocument(): boolean {
    return this.tab.frames.main.loaderId !== this.before.loaderId;
  }

  async settle(call: PageOperation): Promise<void> {
    const settleBy = performance.now() + SETTLE_MS;
    const { main } = this.tab.frames;
    this.#atRest = undefined;
    let answered = 0;
    for (;;) {
      const wasWaiting = this.#isWaiting();
      const nowAnswered = this.requests.filter(({ status }) => status !== undefined).length;
      const polled = isArriving(main) ? [] : await this.#poll(call, nowAnswered > answered, !wasWaiting);
      const states = polled.map((each) => each?.state);
      const isBusy = states.includes('changing') || states.includes('waiting');
      answered = nowAnswered;
      if (isArriving(main) || this.hasNewDocument) return untilUsable(call, Math.max(call.remainingMs, SETTLE_MS));
      const isWaiting = this.#isWaiting();
      const [only] = polled;
      if (only?.atRest && !isWaiting) this.#atRest = { ...only.atRest, world: only.world };
      if ((!isBusy && !wasWaiting && !isWaiting) || performance.now() > settleBy) return;
      if (isWaiting) await call.until(() => !this.#isWaiting(), POLL_MS);
      else if (states.includes('waiting')) await call.pause(POLL_MS);
    }
  }

  /** What changed in each document that answers. */
  async pageChanges(call: PageOperation): Promise<{ world: World; changes: PageChanges }[]> {
    if (this.tab.frames.main.pending) return [];
    if (this.#atRest && this.#frames.length === 1) return [this.#atRest];
    const report = async (world: World) => {
      const isNew = this.#loaders.get(world.frame) !== world.frame.loaderId;
      if (!this.#worlds.delete(world) && (!isNew || world.frame.unreachableUrl)) return undefined;
      if (isNew || this.#grown.has(world)) await learnListeners(world);
      return { world, changes: await world.call('reportWatch') };
    };
    const frames = this.#frames.filter((frame) => !frame.pending);
    const reports = await call.wait(Promise.all(frames.map((frame) => this.#ask(frame, report, call))));
    return reports.filter((each) => each !== undefined);
  }

  end(): void {
    if (this.tab.watch === this) this.tab.watch = undefined;
    this.tab.happeningListeners.delete(this.#note);
    for (const world of this.#worlds) void optional(world.call('endWatch'));
    this.#worlds.clear();
  }

  readonly #note = (happening: Happening): void => {
    if (this.happenings.length < MAX_HAPPENINGS) this.happenings.push(happening);
  };

  get #frames(): Frame[] {
    const all = this.tab.frames.main.family();
    return all.filter((frame, index) => index < MAX_WATCHED_FRAMES || frame === this.#target);
  }

  /** The page that was acted on has to answer. Any other frame is left out if it is slow. */
  async #ask<Value>(
    frame: Frame,
    ask: (world: World) => Promise<Value>,
    call?: PageOperation,
  ): Promise<Value | undefined> {
    const isMain = frame === this.tab.frames.main;
    if (!isMain && frame !== this.#target) return frame.ifAnswering(ask, BYSTANDER_PATIENCE_MS);
    if (!call) return frame.ifAnswering(ask);
    return call.unlessLeaving(frame, optional(frame.world().then(ask)));
  }

  async #poll(call: PageOperation, afterResponse: boolean, mayBeLast: boolean) {
    const ifAtRest = mayBeLast && this.#frames.length === 1 ? { field: this.#field } : undefined;
    const poll = async (world: World): Promise<Progress & { world: World }> => {
      const progress = await world.call('pollWatch', afterResponse, ifAtRest);
      if (progress.changed) this.#changed.add(world);
      if (progress.grown) this.#grown.add(world);
      return { ...progress, world };
    };
    const frames = [...this.#worlds].flatMap(({ frame, ended }) =>
      ended.signal.aborted || frame.pending ? [] : frame,
    );
    return call.wait(Promise.all(frames.map((frame) => this.#ask(frame, poll, call))));
  }

  #isWaiting(): boolean {
    const isOpen = ({ type, endedAt, heardAt }: Exchange) =>
      AWAITED_TYPES.has(type) && !endedAt && !(heardAt && performance.now() - heardAt > BODY_PATIENCE_MS);
    const isNewlyArriving = (frame: Frame) =>
      isArriving(frame) &&
      !this.#alreadyLoading.has(frame.pending?.loaderId ?? '') &&
      (frame.stage !== 'commit' || frame.pending !== undefined || this.#loaders.get(frame) !== frame.loaderId);
    const isBlankPopup = (happening: Happening) =>
      happening.kind === 'popup' && !happening.tab.session.closed && isArriving(happening.tab.frames.main);
    return (
      this.expectsPopup ||
      this.happenings.some(isBlankPopup) ||
      this.requests.some(isOpen) ||
      this.#frames.some(isNewlyArriving)
    );
  }
}
