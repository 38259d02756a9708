import type { Protocol } from 'devtools-protocol';
import type { Block } from '../../../protocol/result.ts';
import type { PageArgs } from '../../../protocol/tools/page-tools.ts';
import { reportEffect } from '../effects/report.ts';
import { Watch } from '../effects/watch.ts';
import type { Point } from '../in-page/geometry.ts';
import type { Call } from '../tab/call.ts';
import { labelOf, withElement } from '../tab/locate.ts';
import type { World } from '../tab/world.ts';
import { moveTo, sendMouse } from './mouse.ts';
import { checkInViewport } from './pointer.ts';
import { hoverOn, reach, type Target } from './reach.ts';

/** Libraries and the browser itself take a press for a drag only once it has moved a few pixels. */
const START_PIXELS = 8;

const STEPS = 6;

interface End {
  point: Point;
  label: string;
  world: World;
  target?: Target;
}

export function parsePoint(written: string): Point | undefined {
  const [, x, y] = /^\(?\s*(-?\d+(?:\.\d+)?)\s*,\s*(-?\d+(?:\.\d+)?)\s*\)?$/.exec(written) ?? [];
  return x && y ? { x: Number(x), y: Number(y) } : undefined;
}

export async function drag(call: Call, { from, to }: PageArgs<'drag'>): Promise<Block[]> {
  // Nothing is picked up unless there is somewhere to put it. A drop zone may show only once a drag has begun.
  const toPoint = parsePoint(to);
  if (toPoint) checkInViewport(call, toPoint);
  else await withElement(call, to, () => Promise.resolve());
  const start = await endOf(call, from, true);
  const watch = await Watch.begin(call, start.world);
  const gesture = new Gesture(call, start.point);
  try {
    await gesture.pickUp();
    const end = await endOf(call, to, false);
    await gesture.moveTo(end.point);
    call.done = `Dragged ${start.label} to ${end.label}`;
    await gesture.drop();
  } finally {
    gesture.end();
  }
  return reportEffect(call, watch);
}

async function endOf(call: Call, written: string, isSource: boolean): Promise<End> {
  const point = parsePoint(written);
  if (point) {
    checkInViewport(call, point);
    if (isSource) await moveTo(call, point);
    return { point, label: `${point.x},${point.y}`, world: await call.world() };
  }
  return withElement(call, written, async (target) => {
    const found = await reach(call, target, isSource ? { enabled: true, stable: true } : { underDrag: true });
    if (isSource) await hoverOn(call, target, found);
    return { point: found, label: labelOf(call, target), world: target.world };
  });
}

/** A press, moves and a release. If the page starts an HTML drag, the browser hands it to us to carry. */
class Gesture {
  #data: Protocol.Input.DragData | undefined;
  #hasEntered = false;
  #isHeld = false;
  readonly #stopListening: () => void;

  constructor(
    private readonly call: Call,
    private at: Point,
  ) {
    const { session } = call.tab;
    this.#stopListening = session.on('Input.dragIntercepted', ({ data }) => (this.#data = data));
    session.tell('Input.setInterceptDrags', { enabled: true });
  }

  async pickUp(): Promise<void> {
    const { x, y } = this.at;
    this.#isHeld = true;
    await sendMouse(this.call, this.at, [
      { type: 'mousePressed', button: 'left', buttons: 1, clickCount: 1, force: 0.5 },
    ]);
    const inward = (position: number) => position + (position > 2 * START_PIXELS ? -START_PIXELS : START_PIXELS);
    await this.#step({ x: inward(x), y: inward(y) });
    await this.#step({ x, y });
  }

  async moveTo(end: Point): Promise<void> {
    const { x, y } = this.at;
    for (let step = 1; step <= STEPS; step += 1)
      await this.#step({ x: x + ((end.x - x) * step) / STEPS, y: y + ((end.y - y) * step) / STEPS });
    // Some targets accept a drop only on the second event that they see.
    await this.#step(end);
  }

  async drop(): Promise<void> {
    this.#isHeld = false;
    if (this.#data) await this.#dragEvent('drop', this.#data);
    else await sendMouse(this.call, this.at, [{ type: 'mouseReleased', button: 'left', buttons: 0, clickCount: 1 }]);
  }

  /** A gesture that failed half way must not leave the button down. */
  end(): void {
    const { session } = this.call.tab;
    this.#stopListening();
    if (this.#isHeld && this.#data)
      session.tell('Input.dispatchDragEvent', { type: 'dragCancel', data: this.#data, ...this.at });
    else if (this.#isHeld)
      session.tell('Input.dispatchMouseEvent', { type: 'mouseReleased', button: 'left', ...this.at });
    session.tell('Input.setInterceptDrags', { enabled: false });
  }

  async #step(point: Point): Promise<void> {
    this.at = point;
    if (!this.#data)
      return sendMouse(this.call, point, [{ type: 'mouseMoved', button: 'left', buttons: 1, force: 0.5 }]);
    if (!this.#hasEntered) await this.#dragEvent('dragEnter', this.#data);
    this.#hasEntered = true;
    await this.#dragEvent('dragOver', this.#data);
  }

  async #dragEvent(type: 'dragEnter' | 'dragOver' | 'drop', data: Protocol.Input.DragData): Promise<void> {
    this.call.signal.throwIfAborted();
    await this.call.answer(this.call.tab.session.send('Input.dispatchDragEvent', { type, data, ...this.at }));
  }
}
