import type { Protocol } from 'devtools-protocol';
import type { Block } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { optional } from '../cdp/session.ts';
import { reportEffect } from '../effects/report.ts';
import { Watch } from '../effects/watch.ts';
import type { Box, Point } from '../in-page/geometry.ts';
import { boxOf } from '../reading/boxes.ts';
import type { PageOperation } from '../tab/operation.ts';
import { labelOf, withElement, type Located } from '../tab/locate.ts';
import type { World } from '../frames/world.ts';
import { moveTo, sendMouse } from './mouse.ts';
import { checkInViewport } from './pointer.ts';
import { hoverOn, reach } from './actionability.ts';

/** Libraries and the browser itself take a press for a drag only once it has moved a few pixels. */
const START_PIXELS = 8;

const STEPS = 6;
const MAX_LINGERS = 3;

/** A sorted list makes room once the middle of an item has been passed. */
const PAST_PIXELS = 3;

interface Start {
  point: Point;
  label: string;
  world: World;
  element?: Located;
  box?: Box;
}

export function parsePoint(written: string): Point | undefined {
  const [, x, y] = /^\(?\s*(-?\d+(?:\.\d+)?)\s*,\s*(-?\d+(?:\.\d+)?)\s*\)?$/.exec(written) ?? [];
  return x && y ? { x: Number(x), y: Number(y) } : undefined;
}

export async function drag(call: PageOperation, { from, to }: PageArgs<'drag'>): Promise<Block[]> {
  // The place is found first: a list that is being sorted puts a placeholder where the selector pointed.
  const place = parsePoint(to) ?? (await withElement(call, to, (element) => Promise.resolve(element)));
  if ('x' in place) await checkInViewport(call, place);
  const start = await startOf(call, from);
  const watch = await Watch.begin(call, start.world);
  const gesture = new Gesture(call, start.point);
  try {
    await gesture.press();
    // A drop zone may show only once a drag has begun. A stroke on a canvas must have no such flourish.
    if (!('x' in place)) await gesture.shake();
    const end = 'x' in place ? { point: place, label: `${place.x},${place.y}` } : await endOf(call, start, place, to);
    await gesture.moveTo(end.point);
    if (!('x' in place)) await gesture.linger(place.world);
    call.done = `Dragged ${start.label} to ${end.label}`;
    await gesture.drop();
  } finally {
    gesture.end();
  }
  return reportEffect(call, watch, () => movement(call, start));
}

async function startOf(call: PageOperation, written: string): Promise<Start> {
  const point = parsePoint(written);
  if (point) {
    await checkInViewport(call, point);
    await moveTo(call, point);
    return { point, label: `${point.x},${point.y}`, world: await call.world() };
  }
  return withElement(call, written, async (element) => {
    const found = await reach(call, element, { enabled: true, stable: true });
    await hoverOn(call, element, found);
    const box = await boxOf(call, element);
    return { point: found, label: labelOf(call, element), world: element.world, element, box };
  });
}

async function endOf(call: PageOperation, start: Start, place: Located, written: string) {
  const { world, id } = place;
  const isThere = await call.answer(optional(world.call('describe', id)));
  return withElement(call, isThere ? call.tab.browser.refs.show(place) : written, async (target) => {
    const { x, y } = await reach(call, target, { underDrag: true });
    const source = start.element?.world === target.world && start.element;
    const sorts = source && (await call.answer(optional(target.world.call('areSiblings', source.id, target.id))));
    const past = (end: number, begin: number) => end + (sorts ? Math.sign(Math.round(end - begin)) * PAST_PIXELS : 0);
    return { point: { x: past(x, start.point.x), y: past(y, start.point.y) }, label: labelOf(call, target) };
  });
}

/** No snapshot line changes when something is only moved. */
async function movement(call: PageOperation, { element, box }: Start): Promise<string[]> {
  const now = element && (await call.unlessLeaving(element.world.frame, optional(boxOf(call, element))));
  if (!now || !box || Math.hypot(now.x - box.x, now.y - box.y) < 1) return [];
  return [`Its middle is now at ${Math.round(now.x + now.width / 2)},${Math.round(now.y + now.height / 2)}.`];
}

/** A press, moves and a release. If the page starts an HTML drag, the browser hands it to us to carry. */
class Gesture {
  #data: Protocol.Input.DragData | undefined;
  #hasEntered = false;
  #isHeld = false;
  readonly #stopListening: () => void;

  constructor(
    private readonly call: PageOperation,
    private at: Point,
  ) {
    const { session } = call.tab;
    this.#stopListening = session.on('Input.dragIntercepted', ({ data }) => (this.#data = data));
    session.tell('Input.setInterceptDrags', { enabled: true });
  }

  async press(): Promise<void> {
    this.#isHeld = true;
    await sendMouse(this.call, this.at, [
      { type: 'mousePressed', button: 'left', buttons: 1, clickCount: 1, force: 0.5 },
    ]);
  }

  async shake(): Promise<void> {
    const { x, y } = this.at;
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

  /** A sorted list ignores the pointer while its items slide. */
  async linger(world: World): Promise<void> {
    for (let turns = 0; turns < MAX_LINGERS; turns += 1) {
      if (!(await this.call.answer(optional(world.call('animationsEnd'))))) return;
      await this.#step(this.at);
    }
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
