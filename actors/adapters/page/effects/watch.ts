import type { NetworkRequest, Observation, ObservationKind } from '../../../../protocol/observations.ts';
import { optional } from '../cdp/session.ts';
import type { AtRest, PageChanges, Progress, Subject } from '../in-page/watch.ts';
import type { ReplayTarget } from '../in-page/replay-target.ts';
import { frameChain, targetInTab } from '../frames/locators.ts';
import { isLoadingDocument, untilUsable } from '../tab/load-state.ts';
import { learnListeners, withListeners } from '../frames/listeners.ts';
import type { PageOperation } from '../tab/operation.ts';
import type { Frame } from '../frames/frames.ts';
import type { ActionWatch, Tab } from '../tab/tab.ts';
import type { World } from '../frames/world.ts';

/** After this, whatever is still going on is reported as pending. */
const SETTLE_MS = 1_000;

const POLL_MS = 15;

/** Long enough for a frame to finish a task, too short to be felt when one is stuck. */
const OTHER_FRAME_TIMEOUT_MS = 300;

/** A page that never reads a response's body never finishes the request. */
const BODY_TIMEOUT_MS = 300;

const MAX_WATCHED_FRAMES = 12;
const MAX_EVENTS = 20;

const EVENT_KINDS = [
  'popup.requested',
  'popup.opened',
  'popup.blocked',
  'download',
  'fileChooser',
  'dialog.suppressed',
  'prompt.refused',
] as const;

/** Requests whose answers can change what the page shows. */
const AWAITED_TYPES = new Set(['XHR', 'Fetch', 'Script', 'Stylesheet']);

/** Follows a tab from just before an action until the requests, timers and navigations that it started have settled. */
export class Watch implements ActionWatch {
  /** Where the tab's log stood before the action. */
  readonly cursor: number;
  readonly before: { url: string; loaderId: string };
  /** How a test finds the element that the action is about. */
  subject: ReplayTarget = { spot: {}, isFocused: false };
  /** It follows a recorded act of the person's, and not an agent's action. */
  isPersons = false;
  readonly #handled = new Set<Observation>();
  readonly #loaders = new Map<Frame, string>();
  readonly #alreadyLoading = new Set<string>();
  readonly #worlds = new Set<World>();
  readonly #changed = new Set<World>();
  /** New elements may have listeners, which have to be looked up before they are outlined. */
  readonly #grown = new Set<World>();
  #target: Frame | undefined;
  #field: number | undefined;
  /** With a single document, the last poll also returns the changes, which saves a round trip. */
  #atRest: (AtRest & { world: World }) | undefined;

  constructor(private readonly tab: Tab) {
    tab.watch?.end();
    tab.watch = this;
    const { url, loaderId } = tab.frames.main;
    this.before = { url, loaderId };
    this.cursor = tab.log.cursor;
    for (const frame of tab.frames.main.family()) {
      this.#loaders.set(frame, frame.loaderId);
      if (frame.pending) this.#alreadyLoading.add(frame.pending.loaderId);
    }
  }

  /** Starts a watch, with a baseline of each document. `target` is the document that will get the input. */
  static async begin(
    operation: PageOperation,
    target: World,
    { scrolls = false, subject }: { scrolls?: boolean; subject?: Subject } = {},
  ): Promise<Watch> {
    const watch = new Watch(operation.tab);
    watch.#target = target.frame;
    watch.#field = subject?.isFilled ? subject.id : undefined;
    operation.tab.dialogs.actionBegan();
    const begin = async (world: World) => {
      const own = world === target ? subject : undefined;
      const described = await withListeners(world, () => world.call('beginWatch', world === target && !scrolls, own));
      watch.#worlds.add(world);
      return described;
    };
    const others = watch.#frames.filter((frame) => frame !== target.frame && !frame.pending);
    const [described, chain] = await Promise.all([
      operation.work(target, () => begin(target)),
      subject && operation.wait(frameChain(target.frame)),
      ...others.map((frame) => operation.wait(watch.#ask(frame, begin))),
    ]);
    if (described) watch.subject = targetInTab(chain, described);
    return watch;
  }

  /** Identifies the action until a new document commits: what a page does as it loads is not the action's doing. */
  get action(): object | undefined {
    return this.hasNewDocument ? undefined : this.before;
  }

  /** The first pop-ups, downloads and the like since the action began. */
  get events(): Observation[] {
    const events = this.tab.log.since(this.cursor, ...EVENT_KINDS);
    return events.filter((event) => !this.#handled.has(event)).slice(0, MAX_EVENTS);
  }

  /** Leaves an event out of the report, because the tool has dealt with it. */
  markHandled(event: Observation): void {
    this.#handled.add(event);
  }

  get expectsPopup(): boolean {
    const { events } = this;
    const total = (...kinds: ObservationKind[]) => events.filter(({ kind }) => kinds.includes(kind)).length;
    return total('popup.requested') > total('popup.opened', 'popup.blocked', 'download', 'prompt.refused');
  }

  /** The requests that the action caused, without those of a poll that was running anyway. */
  get requests(): Observation<'request.began'>[] {
    const { log, network } = this.tab;
    return log
      .since(this.cursor, 'request.began')
      .filter(({ request }) => this.hasNewDocument || !network.isBackground(request));
  }

  /** The field's state once the page had settled, if the last poll returned it. */
  get fieldAtRest(): AtRest['field'] {
    return this.#atRest?.field;
  }

  get hasChangedPage(): boolean {
    return this.#changed.size > 0;
  }

  get hasNewDocument(): boolean {
    return this.tab.frames.main.loaderId !== this.before.loaderId;
  }

  async settle(operation: PageOperation): Promise<void> {
    const settleBy = performance.now() + SETTLE_MS;
    const { main } = this.tab.frames;
    this.#atRest = undefined;
    let answered = 0;
    for (;;) {
      const wasWaiting = this.#isWaiting();
      const nowAnswered = this.requests.filter(({ request }) => request.status !== undefined).length;
      const polled = isLoadingDocument(main) ? [] : await this.#poll(operation, nowAnswered > answered, !wasWaiting);
      const states = polled.map((each) => each?.state);
      const isBusy = states.includes('changing') || states.includes('waiting');
      answered = nowAnswered;
      if (isLoadingDocument(main) || this.hasNewDocument)
        return untilUsable(operation, Math.max(operation.remainingMs, SETTLE_MS));
      const isWaiting = this.#isWaiting();
      const [only] = polled;
      if (only?.atRest && !isWaiting) this.#atRest = { ...only.atRest, world: only.world };
      if ((!isBusy && !wasWaiting && !isWaiting) || performance.now() > settleBy) return;
      if (isWaiting) await operation.until(() => !this.#isWaiting(), POLL_MS);
      else if (states.includes('waiting')) await operation.pause(POLL_MS);
    }
  }

  /** Returns the changes of each responsive document. */
  async pageChanges(operation: PageOperation): Promise<{ world: World; changes: PageChanges }[]> {
    if (this.tab.frames.main.pending) return [];
    if (this.#atRest && this.#frames.length === 1) return [this.#atRest];
    const report = async (world: World) => {
      const isNew = this.#loaders.get(world.frame) !== world.frame.loaderId;
      if (!this.#worlds.delete(world) && (!isNew || world.frame.unreachableUrl)) return undefined;
      if (isNew || this.#grown.has(world)) await learnListeners(world);
      return { world, changes: await world.call('reportWatch') };
    };
    const frames = this.#frames.filter((frame) => !frame.pending);
    const reports = await operation.wait(Promise.all(frames.map((frame) => this.#ask(frame, report, operation))));
    return reports.filter((each) => each !== undefined);
  }

  end(): void {
    if (this.tab.watch === this) this.tab.watch = undefined;
    for (const world of this.#worlds) void optional(world.call('endWatch'));
    this.#worlds.clear();
  }

  get #frames(): Frame[] {
    const all = this.tab.frames.main.family();
    return all.filter((frame, index) => index < MAX_WATCHED_FRAMES || frame === this.#target);
  }

  /** The main frame and the action's frame must reply. Any other frame is skipped if it is slow. */
  async #ask<Value>(
    frame: Frame,
    ask: (world: World) => Promise<Value>,
    operation?: PageOperation,
  ): Promise<Value | undefined> {
    const isMain = frame === this.tab.frames.main;
    if (!isMain && frame !== this.#target) return frame.ifResponsive(ask, OTHER_FRAME_TIMEOUT_MS);
    if (!operation) return frame.ifResponsive(ask);
    return operation.unlessNavigating(frame, optional(frame.world().then(ask)));
  }

  async #poll(operation: PageOperation, afterResponse: boolean, mayBeLast: boolean) {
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
    return operation.wait(Promise.all(frames.map((frame) => this.#ask(frame, poll, operation))));
  }

  #isWaiting(): boolean {
    const isOpen = ({ type, endedAt, lastDataAt }: NetworkRequest) =>
      AWAITED_TYPES.has(type) && !endedAt && !(lastDataAt && performance.now() - lastDataAt > BODY_TIMEOUT_MS);
    const isNewlyLoading = (frame: Frame) =>
      isLoadingDocument(frame) &&
      !this.#alreadyLoading.has(frame.pending?.loaderId ?? '') &&
      (frame.stage !== 'commit' || frame.pending !== undefined || this.#loaders.get(frame) !== frame.loaderId);
    const isLoadingPopup = (event: Observation) => {
      const frame = event.kind === 'popup.opened' ? this.tab.popupFrame(event.tab) : undefined;
      return frame !== undefined && isLoadingDocument(frame);
    };
    return (
      this.expectsPopup ||
      this.events.some(isLoadingPopup) ||
      this.requests.some(({ request }) => isOpen(request)) ||
      this.#frames.some(isNewlyLoading)
    );
  }
}
