import { ignore } from '../../protocol/abort.ts';
import type { Clock } from '../../protocol/clock.ts';
import type { Deadline } from '../../protocol/deadline.ts';
import type { Step } from '../../protocol/steps.ts';
import type { Page } from '../adapters/page/driver.ts';
import type { EncodedClip, Filming, FilmListener } from '../adapters/page/video.ts';
import type { Watch } from '../runtime/listeners.ts';
import type { StepChange, StepLog } from '../runtime/step-log.ts';
import { captionOf, isListed, isOfFlow } from './report/captions.ts';
import { ClipQueue, type EncoderSource } from './video/clip-queue.ts';
import { Reel, type Take } from './video/reel.ts';
import { storyboard } from './video/storyboard.ts';

export const LIMITS = { minutes: 30, steps: 300, megabytes: 50 };
/** How long a stopped recording waits for a save. */
const KEEP_MS = 3_600_000;
const SCREENSHOT_TIMEOUT_MS = 5_000;

export interface RecordingDeps extends EncoderSource {
  clock: Clock;
  steps: Pick<StepLog, 'get' | 'of' | 'watch' | 'lastNumber' | 'hasDropped'>;
  pageOf(tab: string): Page | undefined;
  /** The session's current tab, and the tab that the person is shown if that is the session's too. */
  tabsOf(session: string): { current?: string; shown?: string };
  /** Calls its listener when any of those may have changed. */
  watchTabs: Watch;
  /** Calls its listener when the browser has gone. */
  watchLoss: Watch;
  /** The factor by which this browser's timeouts are longer. */
  timeoutFactor(): number;
}

type Limit = keyof typeof LIMITS;

export const limitText = (limit: Limit): string => `The recording stopped at its limit of ${LIMITS[limit]} ${limit}.`;

/**
 * Films one session from `start` to `stop`. It holds the numbers of its steps, not the steps: the step log masks those
 * for secrets that become known later.
 */
export class Recording {
  /** The log's numbers of the listed steps, in the order in which they ended. */
  readonly stepNumbers: number[] = [];
  /** The log's latest number at the start. */
  readonly after: number;
  readonly startedAt: number;
  /** `last` is the log's latest number at the stop. */
  stopped: { at: number; last: number; limit?: Limit } | undefined;
  /** How many steps there were each time that the browser went. */
  readonly browserEnds = new Set<number>();
  /** The tab was private for a time, and so was not filmed. */
  hasGap = false;
  /** The tab that is being filmed. */
  tab: string | undefined;
  /** Resolves once the latest step has its picture. */
  pictureTaken: Promise<unknown> = Promise.resolve();

  readonly #reel: Reel;
  readonly #clips: ClipQueue;
  #filming: Promise<Filming | undefined> | undefined;
  #tabs: ReturnType<RecordingDeps['tabsOf']> = {};
  #savedSteps = 0;
  #isLimitTold = false;
  #stops: (() => void)[];

  constructor(
    readonly session: string,
    readonly title: string | undefined,
    private readonly deps: RecordingDeps,
    private readonly hooks: { forReaders(step: Step): Step; changed(): void; expired(): void },
  ) {
    const { clock } = deps;
    this.after = deps.steps.lastNumber;
    this.startedAt = clock.now();
    this.#reel = new Reel(clock, (take) => this.#encode(take));
    this.#clips = new ClipQueue(deps, clock, () => this.#checkSize());
    this.#stops = [
      deps.steps.watch((change, step) => this.#noteStep(change, step)),
      deps.watchTabs(() => this.#followTabs()),
      deps.watchLoss(() => this.browserEnds.add(this.stepNumbers.length)),
      clock.after(LIMITS.minutes * 60_000, () => this.stop('minutes')),
    ];
    this.#followTabs();
    this.#takePicture();
  }

  get isRunning(): boolean {
    return !this.stopped;
  }

  get unsavedSteps(): number {
    return this.stepNumbers.length - this.#savedSteps;
  }

  noteSaved(steps: number): void {
    this.#savedSteps = steps;
    this.hooks.changed();
  }

  /** Says, once, that a limit has stopped the recording. */
  takeNotice(): string | undefined {
    const limit = this.#isLimitTold ? undefined : this.stopped?.limit;
    this.#isLimitTold ||= limit !== undefined;
    return limit && `Note: ${limitText(limit)} What it has is kept for an hour: save it with browser_record.`;
  }

  /** Idempotent. What was filmed is kept for a save. */
  stop(limit?: Limit): void {
    if (this.stopped) return;
    const { clock } = this.deps;
    this.stopped = { at: clock.now(), last: this.deps.steps.lastNumber, limit };
    this.#detach();
    this.#reel.cut();
    this.#clips.closeWhenDone();
    this.#stops = [clock.after(KEEP_MS, () => this.hooks.expired())];
    this.hooks.changed();
  }

  discard(): void {
    this.#detach();
    this.#reel.discard();
    this.#clips.discard();
  }

  /** Returns the clips so far by their step's number in the log, and why any are missing. */
  async clips(deadline: Deadline): Promise<{ byStep: ReadonlyMap<number, EncodedClip>; problem?: string }> {
    this.#reel.cut();
    const problem = await this.#clips.finish(deadline);
    return { byStep: this.#clips.encoded, problem };
  }

  #detach(): void {
    for (const stop of this.#stops.splice(0)) stop();
    this.#film(undefined);
  }

  #noteStep(change: StepChange, step: Step): void {
    if (step.by.session !== this.session || step.n <= this.after || !isOfFlow(step)) return;
    if (change !== 'ended' && step.outcome.status !== 'running') return;
    if (change === 'began') this.#reel.stepBegan(step);
    if (step.tab && step.tab !== this.tab && this.deps.pageOf(step.tab)) {
      // The step before would otherwise end on a picture of this tab.
      this.#reel.cut();
      this.#film(step.tab);
    }
    if (change !== 'ended') return;
    if (!isListed(step)) return this.#reel.stepDropped(step);
    this.stepNumbers.push(step.n);
    this.#reel.stepEnded(step);
    this.#takePicture();
    this.hooks.changed();
    if (this.stepNumbers.length >= LIMITS.steps) void this.pictureTaken.then(() => this.stop('steps'));
  }

  /** The film goes to whichever tab has just become the session's current one, or has just been shown. */
  #followTabs(): void {
    const [before, now] = [this.#tabs, (this.#tabs = this.deps.tabsOf(this.session))];
    const changed = [now.current !== before.current && now.current, now.shown !== before.shown && now.shown];
    this.#film([...changed, this.tab, now.current, now.shown].find((tab) => tab && this.deps.pageOf(tab)) || undefined);
  }

  #film(tab: string | undefined): void {
    if (tab === this.tab) return;
    void this.#filming?.then((filming) => filming?.stop());
    this.tab = tab;
    this.#reel.add({ kind: 'pointer' });
    const reel = this.#reel;
    const listener: FilmListener = {
      captured: (capture, ageMs) => reel.add({ kind: 'capture', capture }, ageMs),
      pointed: (point, ageMs) => reel.add({ kind: 'pointer', point }, ageMs),
      personActed: (isPress) => reel.personActed(isPress),
      withheld: () => (this.hasGap = true),
    };
    const page = tab === undefined ? undefined : this.deps.pageOf(tab);
    this.#filming = page?.film?.(listener, SCREENSHOT_TIMEOUT_MS * this.deps.timeoutFactor()).catch(ignore);
  }

  #takePicture(): void {
    this.pictureTaken = Promise.resolve(this.#filming).then((filming) => filming?.captureNow());
  }

  #encode(take: Take): void {
    const step = this.deps.steps.get(take.step);
    if (!step) return;
    const clip = storyboard(take, step, captionOf(this.hooks.forReaders(step), this.stepNumbers.indexOf(step.n) + 1));
    if (clip) this.#clips.add(step.n, clip);
  }

  #checkSize(): void {
    if (this.#clips.bytes > LIMITS.megabytes * 1e6) this.stop('megabytes');
  }
}
