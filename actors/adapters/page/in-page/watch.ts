// Watches one action in one document: whether its effects have settled, and what it changed.
import { quote, squash } from '../../../../protocol/quote.ts';
import type { ElementCheck } from '../../../../protocol/replay.ts';
import { isRestless, listenToChanges, noteOwnChange, subjectOf } from './activity.ts';
import { bestEffort } from './best-effort.ts';
import { Comparison, isSmall } from './comparison.ts';
import { describeField, type Field } from './fields.ts';
import type { Point } from './geometry.ts';
import { elementIfPresent } from './ids.ts';
import { diffLines, linesOnlyIn, type Change } from './line-diff.ts';
import { linesOf, type Line, type SourcedLine } from './outline.ts';
import { checkOfPage, checksOfChanges } from './replay-checks.ts';
import { replayTargetOf, type ReplayTarget } from './replay-target.ts';
import { nextFrame, nextTask, scheduledSoFar, type Scheduled } from './scheduling.ts';
import { textOf } from './text.ts';
import { Traces } from './traces.ts';
import { lineageOf } from './tree.ts';
import { isSeen } from './visibility.ts';
import { collectValidationMessages } from './validation.ts';

/** A page timer's delay cannot be observed, so this is how long to wait for one to have an effect. */
const TIMER_TIMEOUT_MS = 600;

/** A node that still changes after this many polls is an animation or a ticker, and is not waited for. */
const MAX_ROUNDS = 8;

const MAX_ANIMATION_MS = 1_000;
const MAX_CHANGES = 60;

const INPUT_EVENTS = `pointerover pointermove pointerdown pointerup mouseover mousemove mousedown mouseup click dblclick
  auxclick contextmenu keydown keyup beforeinput input change submit focusin focusout paste drop dragend wheel scroll`;

/** Transitions of these change nothing that a snapshot or a click depends on. */
const COSMETIC = /color|shadow|outline|background|border|filter|fill|stroke|decoration/;

export interface PageChanges {
  changes: Change[];
  /** How many more changes there were than `changes` holds. */
  more: number;
  /** Lines that appeared and disappeared again. */
  brief: Line[];
  /** The browser's form validation messages, which are drawn outside the page. */
  complaints: string[];
  /** Descriptions of effects that a snapshot does not show. Empty if any line changed. */
  traces: string[];
  /** A few assertions that the changes have happened, for an exported test. */
  checks: ElementCheck[];
  /** The title, if it changed. */
  title?: string;
  scrolledTo?: [x: number, y: number];
  /** Reasons why the lines may not show every effect. */
  unseen: {
    /** Something changed that no line shows, such as a class. */
    styling?: boolean;
    /** Parts that were already changing by themselves have been left out. */
    ticking?: boolean;
    /** The action set a timer that has shown no effect yet. */
    timer?: boolean;
    /** The page is too large to compare as a whole. */
    size?: boolean;
    /** The text of an editor changed. */
    editor?: boolean;
  };
}

export interface Progress {
  /** `waiting` means that a timer or an animation is pending. */
  state: 'changing' | 'waiting' | 'settled';
  changed: boolean;
  /** Elements were added. */
  grown: boolean;
  atRest?: AtRest;
}

/** The final report, sent with a settled poll to save the host a round trip. */
export interface AtRest {
  changes: PageChanges;
  field?: Field;
}

/** The element that an action is about, which the watch describes for an exported test before the action changes it. */
export interface Subject {
  id: number;
  /** Where the pointer goes, if the call named a point. */
  at?: Point;
  isFilled?: boolean;
}

class Watch {
  readonly #stop = new AbortController();
  readonly #comparison = new Comparison();
  readonly #traces = new Traces();
  readonly #title = document.title;
  readonly #oldAnimations = new Set(document.getAnimations());
  readonly #touched = new Map<Node, number>();
  readonly #noisyParents = new Set<Node>();
  readonly #noisyTrees = new Set<Node>();
  readonly #complaints = collectValidationMessages(this.#stop.signal);
  #midway: SourcedLine[] | undefined;
  #scroll: [number, number] = [scrollX, scrollY];
  #scheduled: Scheduled = scheduledSoFar();
  #hasInput = false;
  #inInput = false;
  #hasGrown = false;
  #mutated = new Set<Node>();
  #pendingTimers = 0;
  #timersDeadline = 0;
  #isFramePending = false;
  #idleTimerRounds = 0;

  constructor(
    isTarget: boolean,
    private readonly filled?: Element,
  ) {
    this.#hasInput = !isTarget;
    const options = { capture: true, passive: true, signal: this.#stop.signal };
    for (const type of INPUT_EVENTS.split(/\s+/)) addEventListener(type, (event) => this.#inputBegan(event), options);
    listenToChanges((records) => records.forEach((record) => this.#changed(record)));
  }

  /** Yields to the page's event loop, then reports whether the page is still reacting to the action. */
  async progress(afterResponse: boolean): Promise<Progress> {
    this.#hasInput = true;
    await nextTask();
    if (this.#isFramePending) {
      this.#isFramePending = false;
      await nextFrame();
      await nextTask();
    }
    const mutated = [...this.#mutated].filter((node) => (this.#touched.get(node) ?? 0) < MAX_ROUNDS);
    for (const node of this.#mutated) this.#touched.set(node, (this.#touched.get(node) ?? 0) + 1);
    this.#mutated.clear();
    if (mutated.length) this.#pendingTimers = Math.max(0, this.#pendingTimers - 1);
    this.#countScheduled(mutated.length > 0 || afterResponse);
    const isWaiting = (this.#pendingTimers > 0 && performance.now() < this.#timersDeadline) || this.#isAnimating();
    if (isWaiting && this.#touched.size) this.#midway ??= this.#comparison.now();
    const state = isWaiting ? 'waiting' : mutated.length ? 'changing' : 'settled';
    return { state, changed: this.#touched.size > 0, grown: this.#hasGrown };
  }

  report(): PageChanges {
    const { before, isWhole } = this.#comparison;
    const after = this.#comparison.now();
    const all = diffLines(before, after);
    const changes = all.filter((change) => !this.#isNoise(change));
    const brief = linesOnlyIn(linesOnlyIn(this.#midway ?? [], before), after)
      .slice(0, MAX_CHANGES)
      .filter((each) => !isStillShown(each, after));
    const [x, y] = this.#scroll;
    return {
      ...capped(changes),
      brief: brief.flatMap((each) => (each.line.id || this.#isNoise(each) ? [] : each.line)).slice(0, 5),
      complaints: this.#complaints,
      checks: bestEffort(() => checksOfChanges(changes, before, this.filled)) ?? [],
      traces: changes.length ? [] : this.#traces.sentences(),
      title: document.title === this.#title || this.#isTitleTicking() ? undefined : document.title,
      scrolledTo: x === scrollX && y === scrollY ? undefined : [Math.round(scrollX), Math.round(scrollY)],
      unseen: {
        styling: [...this.#touched.keys()].some((node) => !isRestless(node)),
        ticking: changes.length < all.length,
        timer: this.#pendingTimers > 0,
        size: !isWhole,
        editor: this.#traces.hasEdited,
      },
    };
  }

  stop(): void {
    listenToChanges(undefined);
    this.#stop.abort();
  }

  #inputBegan(event: Event): void {
    const { type } = event;
    this.#traces.noteInput(event);
    this.#comparison.noteTarget(event.composedPath()[0]);
    // Scrolling the element into view, before the input, is not an effect of the action.
    if (this.#inInput || (type === 'scroll' && !this.#hasInput)) return;
    if (!this.#hasInput) this.#scroll = [scrollX, scrollY];
    this.#hasInput = this.#inInput = true;
    this.#scheduled = scheduledSoFar();
    const ended = () => {
      this.#inInput = false;
      // Each key of a debounced field replaces the timer of the one before.
      if (type === 'keydown') this.#pendingTimers = Math.min(this.#pendingTimers, 1) - 1;
      this.#pendingTimers = Math.max(this.#pendingTimers, 0);
      this.#countScheduled(true, true);
    };
    void scheduler.postTask(ended, { priority: 'user-blocking' });
  }

  /**
   * Attributes timers to the action if they were set while it was handled, and the page sets none in the background.
   */
  #countScheduled(byAction: boolean, isCertain = false): void {
    const [last, now] = [this.#scheduled, scheduledSoFar()];
    this.#scheduled = now;
    const timers = now.timers - last.timers;
    if (!byAction && timers > 0) this.#idleTimerRounds += 1;
    if (byAction && now.frames > last.frames) this.#isFramePending = true;
    if (!byAction || timers <= 0 || (!isCertain && this.#idleTimerRounds > 0)) return;
    this.#pendingTimers += timers;
    this.#timersDeadline = performance.now() + TIMER_TIMEOUT_MS;
  }

  #changed(record: MutationRecord): void {
    const subject = subjectOf(record);
    if (!this.#inInput && (!this.#hasInput || isRestless(subject))) {
      noteOwnChange(subject);
      if (!isRestless(subject)) return;
      this.#noisyParents.add(subject);
      if (subject === document.body) return;
      for (const node of [...record.addedNodes, ...record.removedNodes]) this.#noisyTrees.add(node);
      return;
    }
    if (!this.#touched.has(subject)) this.#touched.set(subject, 0);
    if (!this.#inInput) this.#mutated.add(subject);
    this.#hasGrown ||= [...record.addedNodes].some((node) => node instanceof Element);
    this.#comparison.noteChange(record);
  }

  #isNoise({ sources }: SourcedLine): boolean {
    if (sources.some((source) => this.#touched.has(source))) return false;
    const inNoisyTree = (source: Element) => lineageOf(source).some((element) => this.#noisyTrees.has(element));
    return sources.some((source) => this.#noisyParents.has(source) || (this.#noisyTrees.size && inNoisyTree(source)));
  }

  #isTitleTicking(): boolean {
    const title = document.querySelector('title');
    return title !== null && this.#noisyParents.has(title) && !this.#touched.has(title);
  }

  #isAnimating(): boolean {
    return document.getAnimations().some((animation) => {
      if (this.#oldAnimations.has(animation) || animation.playState !== 'running') return false;
      if (animation instanceof CSSTransition && COSMETIC.test(animation.transitionProperty)) return false;
      return Number(animation.effect?.getComputedTiming().endTime) <= MAX_ANIMATION_MS;
    });
  }
}

/** A line may only have become clickable, or part of another line, once its element's listeners were known. */
function isStillShown({ line, sources: [source] }: SourcedLine, after: SourcedLine[]): boolean {
  if (!source?.isConnected) return false;
  const name = line.head.slice(line.head.indexOf(' '));
  if (after.some((each) => each.sources.includes(source) && each.line.id && each.line.head.endsWith(name))) return true;
  return !line.tail.includes('value=') && name === ` ${quote(squash(textOf(source)))}` && isSeen(source);
}

const capped = (changes: Change[]) => ({
  changes: changes.slice(0, MAX_CHANGES).map(({ sign, line }) => ({ sign, line })),
  more: Math.max(0, changes.length - MAX_CHANGES),
});

let current: Watch | undefined;

/**
 * In the frame that will receive the input (`isTarget`), changes before that input are not attributed to the action.
 */
export function beginWatch(isTarget: boolean, subject?: Subject): ReplayTarget | undefined {
  current?.stop();
  const target = subject && replayTargetOf(subject.id, subject.at);
  current = new Watch(isTarget, subject?.isFilled ? elementIfPresent(subject.id) : undefined);
  return target;
}

export function endWatch(): void {
  current?.stop();
  current = undefined;
}

/**
 * With `ifAtRest`, a settled page includes its report, unless it has new elements whose listeners are not yet known.
 */
export async function pollWatch(afterResponse: boolean, ifAtRest?: { field?: number }): Promise<Progress> {
  const watch = current;
  if (!watch) return { state: 'settled', changed: true, grown: true };
  const progress = await watch.progress(afterResponse);
  if (!ifAtRest || progress.state !== 'settled' || progress.grown) return progress;
  const field = ifAtRest.field && elementIfPresent(ifAtRest.field);
  return { ...progress, atRest: { changes: watch.report(), field: field ? describeField(field) : undefined } };
}

/** In a document that loaded after the action began, every line is new. */
export function reportWatch(): PageChanges {
  const watch = current;
  current = undefined;
  watch?.stop();
  if (watch) return watch.report();
  const lines = isSmall() ? linesOf(document.documentElement) : [];
  const checks = [bestEffort(() => checkOfPage(lines, { needsHeading: true })) ?? []].flat();
  return { ...capped(diffLines([], lines)), checks, brief: [], complaints: [], traces: [], unseen: { styling: true } };
}
