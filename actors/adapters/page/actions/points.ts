// Actions that are aimed at a point of the viewport, in place of an element.
import { PortholeError } from '../../../../protocol/errors.ts';
import type { Spot } from '../../../../protocol/replay.ts';
import type { ElementTarget } from '../../../../protocol/steps.ts';
import { frameIn } from '../frames/frames.ts';
import type { PageElement, World } from '../frames/world.ts';
import type { Point } from '../in-page/geometry.ts';
import type { ReplayTarget } from '../in-page/replay-target.ts';
import type { Subject } from '../in-page/watch.ts';
import { reading, targetOf } from '../tab/locate.ts';
import type { PageOperation } from '../tab/operation.ts';

export const noTarget = (): PortholeError =>
  new PortholeError('INVALID_ARGUMENT', 'Give either selector, or both x and y.');

/** The point that a call's arguments name, if they name one. */
export function pointOf({ selector, x, y }: { selector?: string; x?: number; y?: number }): Point | undefined {
  if (x === undefined && y === undefined) return undefined;
  if (selector || x === undefined || y === undefined) throw noTarget();
  return { x, y };
}

export async function checkInViewport(operation: PageOperation, { x, y }: Point): Promise<void> {
  // A phone shrinks a page that was not made for it, so its viewport can be wider than its screen.
  const { width, height } = await reading(
    operation,
    undefined,
    async (world) => (await operation.awaitReply(world.call('pageMetrics'))).viewport,
  );
  if (x >= 0 && y >= 0 && x < width && y < height) return;
  const advice = 'Scroll first, and give a point as a screenshot of the viewport shows it.';
  throw new PortholeError('INVALID_ARGUMENT', `${x},${y} lies outside the ${width}x${height} viewport. ${advice}`);
}

/** Runs an action with the main frame's world, and the element that is at the point. */
export async function atPoint<Value>(
  operation: PageOperation,
  point: Point,
  act: (world: World, target: ElementTarget | undefined, subject: Subject | undefined) => Promise<Value>,
): Promise<Value> {
  await checkInViewport(operation, point);
  return reading(operation, undefined, async (world) => {
    const hit = await operation.awaitReply(world.call('describeAt', point));
    return hit
      ? act(world, targetOf(operation, { world, ...hit }), { id: hit.id, at: point })
      : act(world, undefined, undefined);
  });
}

/** A test presses the same place on the element that was under the point, wherever that is by then. */
export const spotAt = ({ spot }: ReplayTarget, point: Point): Spot => (spot.target ? spot : { position: point });

/** The documents that lie under a point of the viewport, outermost first, each with the point in its own viewport. */
export async function documentsAt(operation: PageOperation, outer: Point): Promise<{ world: World; point: Point }[]> {
  const documents = [];
  for (let [world, point] = [await operation.world(), outer]; ;) {
    documents.push({ world, point });
    const hit = world.frame.children.size > 0 && (await operation.awaitReply(world.call('describeAt', point)));
    const frame = hit && hit.isFrame && (await operation.awaitReply(frameIn({ world, id: hit.id })));
    const inner = frame && (await frame.ifResponsive((it) => Promise.resolve(it)));
    if (!hit || !inner) return documents;
    [world, point] = [inner, await pointInFrame(operation, { world, id: hit.id }, point)];
  }
}

/** Inverts the frame's affine transform, which three mapped points determine, so a scaled or rotated frame works too. */
export async function pointInFrame(
  operation: PageOperation,
  { world, id }: PageElement,
  { x, y }: Point,
): Promise<Point> {
  const dot = (across: number, down: number) => ({ x: across, y: down, width: 0, height: 0 });
  const [zero, right, below] = await operation.awaitReply(
    world.call('boxesOutOfFrame', id, [dot(0, 0), dot(1, 0), dot(0, 1)]),
  );
  if (!zero || !right || !below) throw new Error('A frame has no place');
  const [a, b, c, d] = [right.x - zero.x, right.y - zero.y, below.x - zero.x, below.y - zero.y];
  const [across, down, area] = [x - zero.x, y - zero.y, a * d - b * c];
  return { x: (d * across - c * down) / area, y: (a * down - b * across) / area };
}
