// Brings each part of a screenshot's subject into view, through every scroller and frame around it. Chromium's own
// `captureBeyondViewport` resizes the page, drops a phone's touch styles, and loads nothing that is lazy.
import { optional } from '../cdp/session.ts';
import { tryWithin } from '../cdp/waiting.ts';
import type { World } from '../frames/world.ts';
import { contains, intersection, type Box, type Point } from '../in-page/geometry.ts';
import type { Subject } from '../in-page/sweep.ts';
import type { PageOperation } from '../tab/operation.ts';
import { inTabViewport } from './boxes.ts';

const RESTORE_TIMEOUT_MS = 2_000;

export const moved = (box: Box, by: Point, sign = 1): Box => ({
  ...box,
  x: box.x + sign * by.x,
  y: box.y + sign * by.y,
});

export function rounded({ x, y, width, height }: Box): Box {
  const [left, top] = [Math.round(x), Math.round(y)];
  return { x: left, y: top, width: Math.max(1, Math.round(width)), height: Math.max(1, Math.round(height)) };
}

/** The parts of `whole` around `hole`. */
function around(whole: Box, hole: Box): Box[] {
  const [right, bottom] = [hole.x + hole.width, hole.y + hole.height];
  return [
    { ...whole, height: hole.y - whole.y },
    { ...hole, x: whole.x, width: hole.x - whole.x },
    { ...hole, x: right, width: whole.x + whole.width - right },
    { ...whole, y: bottom, height: whole.y + whole.height - bottom },
  ].filter(({ width, height }) => width >= 1 && height >= 1);
}

/** A part of the subject that is now in view. */
interface Screen {
  /** Relative to the subject. */
  part: Box;
  /** The same area, in the tab's viewport. */
  seen: Box;
}

export class Sweep {
  hasScrolled = false;
  /** Some of the subject is clipped in a way that no scrolling reveals. */
  isClipped = false;
  /** The subject's document and those around it, innermost first, each with the element that holds the one before. */
  readonly #levels: { world: World; frameId?: number }[];

  private constructor(
    private readonly operation: PageOperation,
    private readonly world: World,
  ) {
    this.#levels = [{ world }];
  }

  /** Puts every scroll position back when `use` is over, however it ends. */
  static async over<Value>(
    operation: PageOperation,
    world: World,
    subject: Subject,
    use: (sweep: Sweep) => Promise<Value>,
  ): Promise<Value> {
    const sweep = new Sweep(operation, world);
    const isPhone = operation.tab.emulation.hasTouch;
    try {
      await operation.awaitReply(world.call('beginSweep', subject, isPhone));
      for (let { frame } = world; frame.parent; frame = frame.parent) {
        const { world: outer, id } = await operation.awaitReply(frame.owner());
        sweep.#levels.push({ world: outer, frameId: id });
        await operation.awaitReply(outer.call('beginSweep', { kind: 'element', id }, isPhone));
      }
      return await use(sweep);
    } finally {
      await tryWithin(RESTORE_TIMEOUT_MS, Promise.all(sweep.worlds.map((each) => optional(each.call('endSweep')))));
    }
  }

  get worlds(): World[] {
    return this.#levels.map(({ world }) => world);
  }

  async showsAll(): Promise<boolean> {
    const { subject, opening } = await this.#view();
    return opening !== undefined && contains(opening, subject);
  }

  /** Yields `area`, which is relative to the subject, one screen at a time. `settle` runs after each scroll. */
  async *screens(area: Box, settle?: () => Promise<void>): AsyncGenerator<Screen> {
    let view = await this.#view();
    const whole = intersection(area, { ...view.subject, x: 0, y: 0 });
    const rest = whole ? [whole] : [];
    for (let next; (next = rest.shift());) {
      await this.#show(next, view.scale);
      if (this.hasScrolled) await settle?.();
      view = await this.#view();
      const seen = view.opening && intersection(moved(next, view.subject), view.opening);
      if (seen) {
        const part = moved(seen, view.subject, -1);
        rest.unshift(...around(next, part));
        yield { part, seen };
      }
      // Rounding may leave a line of pixels.
      else this.isClipped ||= Math.min(next.width, next.height) > 1;
    }
  }

  async #show({ x, y, width, height }: Box, scale: number): Promise<void> {
    const { operation } = this;
    let part: Box | undefined = { x: x / scale, y: y / scale, width: width / scale, height: height / scale };
    for (const { world, frameId } of this.#levels) {
      if (!part) break;
      const showing: Promise<{ shown: Box | undefined; hasScrolled: boolean }> =
        frameId === undefined ? world.call('showPart', part) : world.call('showInFrame', frameId, part);
      const { shown, hasScrolled } = await operation.awaitReply(showing);
      this.hasScrolled ||= hasScrolled;
      part = shown;
    }
    if (this.hasScrolled)
      await operation.awaitReply(Promise.all(this.worlds.map((each) => each.call('afterScrolling'))));
  }

  /** The subject and its opening in the tab's viewport, and how much the frames around it enlarge it. */
  async #view(): Promise<{ subject: Box; opening: Box | undefined; scale: number }> {
    const look = async (world: World) => {
      const { subject: own, opening: inner } = await world.call('sweepView');
      const [subject = own, opening] = await inTabViewport(world.frame, inner ? [own, inner] : [own]);
      return { subject: rounded(subject), opening: opening && rounded(opening), scale: subject.width / own.width || 1 };
    };
    const [view, ...outer] = await this.operation.awaitReply(
      Promise.all([look(this.world), ...this.worlds.slice(1).map(look)]),
    );
    return {
      ...view,
      opening: outer.reduce((all, { opening }) => all && opening && intersection(all, opening), view.opening),
    };
  }
}
