import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentFiles } from '../../../../protocol/agent-files.ts';
import type { Deadline } from '../../../../protocol/deadline.ts';
import { PortholeError } from '../../../../protocol/errors.ts';
import type { Observation } from '../../../../protocol/observations.ts';
import { pageSize } from '../../../../protocol/paging.ts';
import { oneLine } from '../../../../protocol/quote.ts';
import { DEFAULT_RESULT_BYTES, type Block } from '../../../../protocol/result.ts';
import type { Action } from '../../../../protocol/steps.ts';
import type { Frame } from '../frames/frames.ts';
import type { World } from '../frames/world.ts';
import type { Point } from '../in-page/geometry.ts';
import { formatAction } from '../text/action-text.ts';
import { ReplayRecorder } from './replay-recorder.ts';
import type { Tab } from './tab.ts';

/** However little of the timeout is left, a busy page gets this long to reply to one command. */
const MIN_REPLY_TIMEOUT_MS = 1_500;

/** How long an in-page helper may run in a page that is known to be responsive. */
const MAX_WORK_MS = 25_000;

const FIRST_RETRY_MS = 10;
const LAST_RETRY_MS = 100;

/** Each method rejects if its input is not permitted on the element that would get it now. */
export interface InputCheck {
  press(point: Point): Promise<void>;
  keys(events: { type: string; key?: string }[]): Promise<void>;
}

/** One tool call on one tab. Whatever it awaits through these methods is bounded, and ends with its deadline. */
export class PageOperation {
  /** Set once input or a navigation has been sent. From then on, a dialog is an effect, and a retry would repeat input. */
  action: Action | undefined;
  /** When the call first sent a mouse or key event. */
  firstInputAt: number | undefined;
  /** Set only for a call whose targets need permission. */
  inputCheck: InputCheck | undefined;
  /** What the reply shows of the tab's log, which is then no news to its reader. */
  readonly shown: Observation[] = [];
  readonly replay: ReplayRecorder;
  /** The tool's own timeout. It stops retries and waits, but aborts nothing, so that the tool can say what it last saw. */
  readonly #timeout: Deadline;
  readonly #responsive = new WeakSet<World>();
  #retryMs = FIRST_RETRY_MS;

  /** The caller must abort `deadline` when the call is over, which releases the operation's timers. */
  constructor(
    readonly tab: Tab,
    readonly deadline: Deadline,
    readonly files: AgentFiles,
    readonly timeoutMs: number,
    private readonly maxResultBytes = DEFAULT_RESULT_BYTES,
  ) {
    this.replay = new ReplayRecorder(tab);
    this.#timeout = deadline.child({ afterMs: timeoutMs });
  }

  get remainingMs(): number {
    return this.#timeout.remainingMs;
  }

  /** The size of one page of this call's result. `beside` is the rest of that result. */
  pageSize(beside?: Block[]): number {
    return pageSize(this.maxResultBytes, beside);
  }

  wait<Value>(work: Promise<Value>): Promise<Value> {
    return this.deadline.race(work);
  }

  /** Awaits a reply that a stuck page would never send. A page that is slow but making progress gets longer. */
  awaitReply<Value>(reply: Promise<Value>, limitMs = Math.max(this.remainingMs, MIN_REPLY_TIMEOUT_MS)): Promise<Value> {
    const beganAt = performance.now();
    const leftMs = () => beganAt + Math.max(limitMs, this.tab.isMakingProgress ? MAX_WORK_MS : 0) - performance.now();
    return new Promise((resolve, reject) => {
      const checkSoon = () => setTimeout(check, Math.min(leftMs(), MIN_REPLY_TIMEOUT_MS)).unref();
      const check = () => (leftMs() > 0 && !this.tab.blockedBy ? (timer = checkSoon()) : reject(this.#timeoutError()));
      let timer: NodeJS.Timeout = checkSoon();
      void this.wait(reply)
        .then(resolve, reject)
        .then(() => clearTimeout(timer));
    });
  }

  /** Notes that the world has just replied, so that `work` can skip its ping. */
  markResponsive(world: World): void {
    this.#responsive.add(world);
  }

  /**
   * Runs work whose duration grows with the page. A stuck page still times out as soon as it would for a small
   * command: `asked`, which the caller has just sent, or else a ping.
   */
  async work<Value>(world: World, work: () => Promise<Value>, asked?: Promise<unknown>): Promise<Value> {
    const [, value] = await Promise.all([
      this.#responsive.has(world) || this.awaitReply(asked ?? world.ping()),
      this.awaitReply(work(), MAX_WORK_MS),
    ]);
    return value;
  }

  /** As `awaitReply`, but returns undefined once the frame starts a navigation, which blocks its replies. */
  async unlessNavigating<Value>(frame: Frame, reply: Promise<Value>): Promise<Value | undefined> {
    let isAnswered = false;
    const answered = reply.finally(() => {
      isAnswered = true;
      this.tab.changes.notify();
    });
    const isLeaving = () => [frame, this.tab.frames.main].some(({ pending }) => pending);
    const leaving = this.until(() => isAnswered || isLeaving(), MAX_WORK_MS).then(() =>
      isAnswered ? reply : undefined,
    );
    return this.awaitReply(Promise.race([answered, leaving]));
  }

  world(frame: Frame = this.tab.frames.main): Promise<World> {
    return this.awaitReply(frame.world());
  }

  until(holds: () => boolean, limitMs = this.remainingMs): Promise<boolean> {
    return this.tab.changes.until(holds, limitMs, this.deadline.signal);
  }

  pause(forMs: number): Promise<void> {
    return this.wait(sleep(forMs));
  }

  /** Backs off before a retry. Returns false if the timeout has passed. */
  async mayRetry(): Promise<boolean> {
    if (this.remainingMs === 0) return false;
    await this.pause(Math.min(this.#retryMs, this.remainingMs));
    this.#retryMs = Math.min(this.#retryMs * 1.5, LAST_RETRY_MS);
    return true;
  }

  #timeoutError(): PortholeError {
    const { frames, blockedBy } = this.tab;
    const { pending } = frames.main;
    let cause =
      'The page does not answer: a script may be stuck. Try again, or use browser_reload or browser_navigate.';
    if (pending)
      cause = `The tab is still waiting for ${oneLine(pending.url)}. Wait with browser_wait_for, or navigate elsewhere.`;
    if (blockedBy)
      cause = `Tab ${blockedBy.id} holds this page up with ${blockedBy.dialog}. Answer it with browser_dialog and tab="${blockedBy.id}".`;
    return new PortholeError(
      blockedBy ? 'DIALOG_OPEN' : 'TIMEOUT',
      this.action ? `${formatAction(this.action)}. ${cause}` : cause,
    );
  }
}
