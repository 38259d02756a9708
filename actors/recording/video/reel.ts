// Sorts what was filmed into one take for each step, and forgets what was filmed while nobody did anything.
import { ignore } from '../../../protocol/abort.ts';
import type { Clock } from '../../../protocol/clock.ts';
import type { Step } from '../../../protocol/steps.ts';
import type { Point } from '../../adapters/page/in-page/geometry.ts';
import type { Capture } from '../../adapters/page/video.ts';

/** How long the page is filmed after a step, for the transitions and toasts that follow it. */
const TAIL_MS = 1_500;
/** For each kind of moment in one take. Beyond it, every other one goes, so a long wait becomes a time lapse. */
const MAX_MOMENTS = 80;

/** A `pointer` without a point hides the pointer. */
type Happening = { kind: 'capture'; capture: Capture } | { kind: 'pointer'; point?: Point } | { kind: 'press' };
export type Moment = Happening & { at: number };

export interface Take {
  /** The step's number in the log. */
  step: number;
  /** What was on screen as the take began. */
  opening: { capture?: Capture; pointer?: Point };
  isFirst: boolean;
  moments: Moment[];
}

type StepTimes = Pick<Step, 'n' | 'beganAt'>;

export class Reel {
  #moments: Moment[] = [];
  #opening: Take['opening'] = {};
  #isFirst = true;
  /** When each running step began. */
  readonly #running = new Map<number, number>();
  /** The step whose tail is being filmed. */
  #open: { step: number; endedAt: number } | undefined;
  #cancelCut: () => void = ignore;
  #personActedAt = -Infinity;

  constructor(
    private readonly clock: Clock,
    private readonly onTake: (take: Take) => void,
  ) {}

  add(happening: Happening, ageMs = 0): void {
    const moment = { ...happening, at: this.clock.now() - ageMs };
    const isIdle = this.#isIdle;
    // Of an idle time, only how it left the page matters.
    if (isIdle && this.#moments.length === 0) return this.#skip([moment]);
    if (isIdle && this.#moments.at(-1)?.kind === moment.kind) this.#moments.pop();
    this.#moments.splice(this.#moments.findLastIndex(({ at }) => at <= moment.at) + 1, 0, moment);

    const alike = this.#moments.filter(({ kind }) => kind === moment.kind);
    if (alike.length <= MAX_MOMENTS) return;
    const surplus = new Set(alike.filter((_, index) => index % 2 === 1));
    this.#moments = this.#moments.filter((each) => !surplus.has(each));
  }

  personActed(isPress: boolean): void {
    this.#personActedAt = this.clock.now();
    if (isPress) this.add({ kind: 'press' });
  }

  stepBegan({ n, beganAt }: StepTimes): void {
    this.#running.set(n, beganAt);
  }

  /** The step has ended, and gets no take. */
  stepDropped({ n }: StepTimes): void {
    this.#running.delete(n);
    if (this.#isIdle) this.#skip(this.#moments.splice(0));
  }

  stepEnded({ n }: StepTimes): void {
    this.cut();
    this.#running.delete(n);
    this.#open = { step: n, endedAt: this.clock.now() };
    this.#cancelCut = this.clock.after(TAIL_MS, () => this.cut());
  }

  /** Ends the open take, now or where a later step began. */
  cut(): void {
    const open = this.#open;
    this.#cancelCut();
    this.#open = undefined;
    if (!open) return;
    const end = Math.min(...[...this.#running.values()].filter((beganAt) => beganAt >= open.endedAt));
    const moments = this.#moments.splice(0, this.#moments.findLastIndex(({ at }) => at < end) + 1);
    const take = { step: open.step, opening: this.#opening, isFirst: this.#isFirst, moments };
    this.#skip(moments);
    this.#isFirst = false;
    this.onTake(take);
  }

  discard(): void {
    this.#cancelCut();
    this.#open = undefined;
  }

  get #isIdle(): boolean {
    return !this.#open && this.#running.size === 0 && this.clock.now() - this.#personActedAt > TAIL_MS;
  }

  #skip(moments: Moment[]): void {
    for (const moment of moments) {
      if (moment.kind === 'capture') this.#opening = { ...this.#opening, capture: moment.capture };
      if (moment.kind === 'pointer') this.#opening = { ...this.#opening, pointer: moment.point };
    }
  }
}
