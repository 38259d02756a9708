import { setTimeout as sleep } from 'node:timers/promises';
import { onAbort } from '../../../../protocol/abort.ts';
import type { AgentFiles } from '../../../../protocol/agent-files.ts';
import { PortholeError } from '../../../../protocol/errors.ts';
import type { Point } from '../in-page/geometry.ts';
import { oneLine } from '../../../../protocol/quote.ts';
import type { Frame } from '../frames/frames.ts';
import type { Tab } from './tab.ts';
import type { World } from '../frames/world.ts';

/** However little is left of a call's time, a busy page gets this long to answer one question. */
const MIN_ANSWER_MS = 1_500;

/** How long our own work may take in a page that has shown that it answers. */
const MAX_WORK_MS = 25_000;

const FIRST_RETRY_MS = 10;
const LAST_RETRY_MS = 100;

/** Each rejects if that input may not be sent where it would land now. */
export interface InputCheck {
  press(point: Point): Promise<void>;
  keys(events: { type: string; key?: string }[]): Promise<void>;
}

/** One tool call on one tab. Whatever it awaits through here ends with its signal, and in time. */
export class PageOperation {
  /** Set once input or a navigation has been sent, as "Clicked …": a dialog after that is an effect, not a failure. */
  done: string | undefined;
  /** Only a call that is under the gate has one. */
  inputCheck: InputCheck | undefined;
  readonly #beganAt = performance.now();
  readonly #heard = new WeakSet<World>();
  readonly #waiting = new Set<(reason: Error) => void>();
  #retryMs = FIRST_RETRY_MS;

  constructor(
    readonly tab: Tab,
    readonly signal: AbortSignal,
    readonly files: AgentFiles,
    readonly timeoutMs: number,
  ) {
    onAbort(signal, (reason) => this.#waiting.forEach((reject) => reject(reason)));
  }

  get remainingMs(): number {
    return Math.max(0, this.#beganAt + this.timeoutMs - performance.now());
  }

  wait<Value>(work: Promise<Value>): Promise<Value> {
    return new Promise((resolve, reject) => {
      if (this.signal.aborted) onAbort(this.signal, reject);
      this.#waiting.add(reject);
      void work.then(resolve, reject).then(() => this.#waiting.delete(reject));
    });
  }

  /** Awaits something that a stuck page would never finish. One that shows signs of life gets longer. */
  answer<Value>(reply: Promise<Value>, limitMs = Math.max(this.remainingMs, MIN_ANSWER_MS)): Promise<Value> {
    const beganAt = performance.now();
    const leftMs = () => beganAt + Math.max(limitMs, this.tab.isToiling ? MAX_WORK_MS : 0) - performance.now();
    return new Promise((resolve, reject) => {
      const checkSoon = () => setTimeout(check, Math.min(leftMs(), MIN_ANSWER_MS)).unref();
      const check = () => (leftMs() > 0 && !this.tab.heldBy ? (timer = checkSoon()) : reject(this.#silence()));
      let timer: NodeJS.Timeout = checkSoon();
      void this.wait(reply)
        .then(resolve, reject)
        .then(() => clearTimeout(timer));
    });
  }

  /** This world has just answered, so the work that follows needs no check that it does. */
  heardFrom(world: World): void {
    this.#heard.add(world);
  }

  /**
   * Runs work that grows with the page. A stuck page still times out as soon as it would for a small question: the one
   * that has just been `asked`, or else a ping.
   */
  async work<Value>(world: World, work: () => Promise<Value>, asked?: Promise<unknown>): Promise<Value> {
    const [, value] = await Promise.all([
      this.#heard.has(world) || this.answer(asked ?? world.ping()),
      this.answer(work(), MAX_WORK_MS),
    ]);
    return value;
  }

  /** As `answer`, but gives nothing once the frame starts to navigate, which holds its replies back until it commits. */
  async unlessLeaving<Value>(frame: Frame, reply: Promise<Value>): Promise<Value | undefined> {
    let isAnswered = false;
    const answered = reply.finally(() => {
      isAnswered = true;
      this.tab.changes.notify();
    });
    const isLeaving = () => [frame, this.tab.frames.main].some(({ pending }) => pending);
    const leaving = this.until(() => isAnswered || isLeaving(), MAX_WORK_MS).then(() =>
      isAnswered ? reply : undefined,
    );
    return this.answer(Promise.race([answered, leaving]));
  }

  world(frame: Frame = this.tab.frames.main): Promise<World> {
    return this.answer(frame.world());
  }

  until(holds: () => boolean, limitMs = this.remainingMs): Promise<boolean> {
    return this.tab.changes.until(holds, limitMs, this.signal);
  }

  pause(forMs: number): Promise<void> {
    return this.wait(sleep(forMs));
  }

  /** Pauses before another try, or tells that there is no time for one. */
  async mayRetry(): Promise<boolean> {
    if (this.remainingMs === 0) return false;
    await this.pause(Math.min(this.#retryMs, this.remainingMs));
    this.#retryMs = Math.min(this.#retryMs * 1.5, LAST_RETRY_MS);
    return true;
  }

  #silence(): PortholeError {
    const { frames, heldBy } = this.tab;
    const { pending } = frames.main;
    let cause =
      'The page does not answer: a script may be stuck. Try again, or use browser_reload or browser_navigate.';
    if (pending)
      cause = `The tab is still waiting for ${oneLine(pending.url)}. Wait with browser_wait_for, or navigate elsewhere.`;
    if (heldBy)
      cause = `Tab ${heldBy.id} holds this page up with ${heldBy.dialogs.description ?? ''}. Answer it with browser_dialog and tab="${heldBy.id}".`;
    return new PortholeError(heldBy ? 'DIALOG_OPEN' : 'TIMEOUT', this.done ? `${this.done}. ${cause}` : cause);
  }
}
