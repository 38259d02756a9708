import type { Protocol } from 'devtools-protocol';
import type { ToolOutput } from '../../../../protocol/result.ts';
import type { ElementTarget } from '../../../../protocol/steps.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { optional } from '../cdp/session.ts';
import { reportEffect } from '../effects/report.ts';
import { Watch } from '../effects/watch.ts';
import type { Box, Point } from '../in-page/geometry.ts';
import { boxOf } from '../reading/boxes.ts';
import type { PageOperation } from '../tab/operation.ts';
import { targetOf, withElement, type Located } from '../tab/locate.ts';
import { checksInTab, replayTargetIn } from '../frames/locators.ts';
import type { World } from '../frames/world.ts';
import { moveTo, sendMouse } from './mouse.ts';
import { checkInViewport, spotAt } from './points.ts';
import { hoverOn, actionablePoint } from './actionability.ts';
import { sendTouch } from './touch.ts';

/** Libraries and the browser itself take a press for a drag only once it has moved a few pixels. */
const START_PIXELS = 8;

/** On a touch screen, an item is picked up by holding it: a finger that moves at once scrolls. */
const HOLD_MS = 350;

const STEPS = 6;
const MAX_LINGERS = 3;

/** A sorted list makes room once the middle of an item has been passed. */
const PAST_PIXELS = 3;

interface Start {
  point: Point;
  target: ElementTarget | Point;
  world: World;
  isTouch: boolean;
  element?: Located;
  box?: Box;
}

export function parsePoint(written: string): Point | undefined {
  const [, x, y] = /^\(?\s*(-?\d+(?:\.\d+)?)\s*,\s*(-?\d+(?:\.\d+)?)\s*\)?$/.exec(written) ?? [];
  return x && y ? { x: Number(x), y: Number(y) } : undefined;
}

export async function drag(operation: PageOperation, { from, to }: PageArgs<'drag'>): Promise<ToolOutput> {
  // The drop target is found first: a list that is being sorted puts a placeholder where the selector pointed.
  const place = parsePoint(to) ?? (await withElement(operation, to, (element) => Promise.resolve(element)));
  if ('x' in place) await checkInViewport(operation, place);
  const start = await startOf(operation, from);
  const destination = 'x' in place ? undefined : await operation.awaitReply(replayTargetIn(place));
  const watch = await Watch.begin(operation, start.world, { subject: start.element && { id: start.element.id } });
  const gesture = new Gesture(operation, start.point, start.isTouch);
  try {
    await gesture.press();
    if (start.isTouch && !('x' in place)) await operation.pause(HOLD_MS);
    // A drop zone may appear only once a drag has begun. A drag to a point skips this, as it would draw on a canvas.
    if (!('x' in place)) await gesture.shake();
    const end =
      'x' in place ? { point: place, target: place, position: undefined } : await endOf(operation, start, place, to);
    await gesture.moveTo(end.point);
    if (!('x' in place)) await gesture.linger(place.world);
    operation.action = { verb: 'drag', from: start.target, to: end.target };
    const reached = destination?.locator && { target: destination.locator, position: end.position };
    operation.replay.inputs = [
      start.isTouch
        ? { kind: 'unexportable', reason: 'Playwright cannot swipe' }
        : { kind: 'drag', from: spotAt(watch.subject, start.point), to: reached ?? { position: end.point } },
    ];
    await gesture.drop();
  } finally {
    gesture.end();
  }
  return reportEffect(operation, watch, async () => {
    if (!('x' in place)) await recordDrop(operation, start, place);
    return movement(operation, start);
  });
}

/** A test asserts that the drop target now holds what was dragged, if it does. */
async function recordDrop(operation: PageOperation, { target }: Start, { world, id }: Located): Promise<void> {
  if (!('name' in target) || !target.name) return;
  const check = await operation.unlessNavigating(world.frame, optional(world.call('checkOfDrop', id, target.name)));
  operation.replay.checks.push(...(await operation.wait(checksInTab(world.frame, [check]))));
}

async function startOf(operation: PageOperation, written: string): Promise<Start> {
  const point = parsePoint(written);
  const { hasTouch } = operation.tab.emulation;
  if (point) {
    await checkInViewport(operation, point);
    if (!hasTouch) await moveTo(operation, point);
    return { point, target: point, isTouch: hasTouch, world: await operation.world() };
  }
  return withElement(operation, written, async (element) => {
    const found = await actionablePoint(operation, element, { enabled: true, stable: true });
    // Emulated touches cannot start HTML drag and drop.
    const isTouch = hasTouch && !(await operation.awaitReply(element.world.call('isNativelyDraggable', element.id)));
    if (!isTouch) await hoverOn(operation, element, found);
    const box = await boxOf(operation, element);
    return { point: found, target: targetOf(operation, element), world: element.world, isTouch, element, box };
  });
}

async function endOf(operation: PageOperation, start: Start, place: Located, written: string) {
  const { world, id } = place;
  const isThere = await operation.awaitReply(optional(world.call('describe', id)));
  return withElement(operation, isThere ? operation.tab.browser.refs.show(place) : written, async (target) => {
    const { x, y } = await actionablePoint(operation, target, { underDrag: true });
    const source = start.element?.world === target.world && start.element;
    const sorts =
      source && (await operation.awaitReply(optional(target.world.call('areSiblings', source.id, target.id))));
    const past = (end: number, begin: number) => end + (sorts ? Math.sign(Math.round(end - begin)) * PAST_PIXELS : 0);
    const point = { x: past(x, start.point.x), y: past(y, start.point.y) };
    const box = sorts ? await boxOf(operation, target) : undefined;
    const position = box && { x: Math.round(point.x - box.x), y: Math.round(point.y - box.y) };
    return { point, position, target: targetOf(operation, target) };
  });
}

/** Reports where the element is now, since no snapshot line changes when an element only moves. */
async function movement(operation: PageOperation, { element, box }: Start): Promise<string[]> {
  const now = element && (await operation.unlessNavigating(element.world.frame, optional(boxOf(operation, element))));
  if (!now || !box || Math.hypot(now.x - box.x, now.y - box.y) < 1) return [];
  return [`Its middle is now at ${Math.round(now.x + now.width / 2)},${Math.round(now.y + now.height / 2)}.`];
}

/** A press or a touch, moves and a release. An HTML drag is intercepted, and continued with drag events. */
class Gesture {
  #data: Protocol.Input.DragData | undefined;
  #hasEntered = false;
  #isHeld = false;
  readonly #stopListening: () => void;

  constructor(
    private readonly operation: PageOperation,
    private at: Point,
    private readonly isTouch: boolean,
  ) {
    const { session } = operation.tab;
    this.#stopListening = session.on('Input.dragIntercepted', ({ data }) => (this.#data = data));
    session.sendMayFail('Input.setInterceptDrags', { enabled: true });
  }

  async press(): Promise<void> {
    this.#isHeld = true;
    if (this.isTouch) return sendTouch(this.operation, this.at, ['touchStart']);
    await sendMouse(this.operation, this.at, [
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

  /** Waits for animations, since a sortable list ignores the pointer while its items slide. */
  async linger(world: World): Promise<void> {
    for (let turns = 0; turns < MAX_LINGERS; turns += 1) {
      if (!(await this.operation.awaitReply(optional(world.call('animationsEnd'))))) return;
      await this.#step(this.at);
    }
  }

  async drop(): Promise<void> {
    this.#isHeld = false;
    if (this.isTouch) await sendTouch(this.operation, this.at, ['touchEnd']);
    else if (this.#data) await this.#dragEvent('drop', this.#data);
    else
      await sendMouse(this.operation, this.at, [{ type: 'mouseReleased', button: 'left', buttons: 0, clickCount: 1 }]);
  }

  /** A gesture that failed half way must not leave the button down. */
  end(): void {
    const { session } = this.operation.tab;
    this.#stopListening();
    if (this.#isHeld && this.isTouch)
      session.sendMayFail('Input.dispatchTouchEvent', { type: 'touchCancel', touchPoints: [] });
    else if (this.#isHeld && this.#data)
      session.sendMayFail('Input.dispatchDragEvent', { type: 'dragCancel', data: this.#data, ...this.at });
    else if (this.#isHeld)
      session.sendMayFail('Input.dispatchMouseEvent', { type: 'mouseReleased', button: 'left', ...this.at });
    session.sendMayFail('Input.setInterceptDrags', { enabled: false });
  }

  async #step(point: Point): Promise<void> {
    this.at = point;
    if (this.isTouch) return sendTouch(this.operation, point, ['touchMove']);
    if (!this.#data)
      return sendMouse(this.operation, point, [{ type: 'mouseMoved', button: 'left', buttons: 1, force: 0.5 }]);
    if (!this.#hasEntered) await this.#dragEvent('dragEnter', this.#data);
    this.#hasEntered = true;
    await this.#dragEvent('dragOver', this.#data);
  }

  async #dragEvent(type: 'dragEnter' | 'dragOver' | 'drop', data: Protocol.Input.DragData): Promise<void> {
    this.operation.deadline.signal.throwIfAborted();
    await this.operation.awaitReply(
      this.operation.tab.session.send('Input.dispatchDragEvent', { type, data, ...this.at }),
    );
  }
}
