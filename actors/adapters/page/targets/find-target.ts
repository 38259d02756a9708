// Finds the origin, the element and the consequence of an input, through every frame.
import { PortholeError } from '../../../../protocol/errors.ts';
import { oneLine } from '../../../../protocol/quote.ts';
import { focused } from '../actions/fields.ts';
import type { ActionTarget } from '../driver.ts';
import { frameIn } from '../frames/frames.ts';
import { originOfFrame } from '../frames/origins.ts';
import type { PageElement, World } from '../frames/world.ts';
import type { Stroke } from '../in-page/consequences.ts';
import type { Point } from '../in-page/geometry.ts';
import type { PageOperation } from '../tab/operation.ts';

/** An input that can submit a form or start a download. */
export type Trigger = Stroke;

type Target = PageElement & { head: string };

/** A sandboxed document has no origin of its own. */
export async function originOf(operation: PageOperation, world: World): Promise<string> {
  const own = await operation.awaitReply(world.call('ownOrigin'));
  return own === 'null' ? originOfFrame(world.frame) : own;
}

export async function targetOfElement(
  operation: PageOperation,
  { world, id, head }: Target,
  trigger?: Trigger,
): Promise<ActionTarget> {
  const [origin, also] = await Promise.all([
    originOf(operation, world),
    trigger && operation.awaitReply(world.call('consequenceOf', id, trigger)),
  ]);
  return { origin, label: oneLine(head), also: also ?? undefined };
}

export async function targetOfFocus(operation: PageOperation, trigger?: Trigger): Promise<ActionTarget> {
  const { world, field } = await focused(operation);
  return field ? targetOfElement(operation, field, trigger) : { origin: await originOf(operation, world) };
}

/** Follows a point of the viewport down through every frame that lies under it. */
export async function targetAtPoint(operation: PageOperation, outer: Point): Promise<ActionTarget> {
  let [world, point] = [await operation.world(), outer];
  for (;;) {
    const hit = await operation.awaitReply(world.call('describeAt', point));
    if (!hit) return { origin: await originOf(operation, world) };
    const frame = await operation.awaitReply(frameIn({ world, id: hit.id }));
    if (!frame && !hit.isFrame) return targetOfElement(operation, { world, ...hit }, 'press');
    if (!frame) throw new PortholeError('BLOCKED_BY_POLICY', 'The frame at that place is not known yet. Try again.');
    point = await pointInFrame(operation, { world, id: hit.id }, point);
    world = await operation.world(frame);
  }
}

/** Inverts the frame's affine transform, which three mapped points determine, so a scaled or rotated frame works too. */
async function pointInFrame(operation: PageOperation, { world, id }: PageElement, { x, y }: Point): Promise<Point> {
  const dot = (across: number, down: number) => ({ x: across, y: down, width: 0, height: 0 });
  const [zero, right, below] = await operation.awaitReply(
    world.call('boxesOutOfFrame', id, [dot(0, 0), dot(1, 0), dot(0, 1)]),
  );
  if (!zero || !right || !below) throw new Error('A frame has no place');
  const [a, b, c, d] = [right.x - zero.x, right.y - zero.y, below.x - zero.x, below.y - zero.y];
  const [across, down, area] = [x - zero.x, y - zero.y, a * d - b * c];
  return { x: (d * across - c * down) / area, y: (a * down - b * across) / area };
}

export const triggerOfKey = (key: string | undefined): Trigger | undefined =>
  key === 'Enter' ? 'enter' : key === ' ' ? 'space' : undefined;
