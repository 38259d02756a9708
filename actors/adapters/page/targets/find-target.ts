// Finds the origin, the element and the consequence of an input, through every frame.
import { PortholeError } from '../../../../protocol/errors.ts';
import { oneLine } from '../../../../protocol/quote.ts';
import { focused } from '../actions/fields.ts';
import { pointInFrame } from '../actions/points.ts';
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
  const [origin, isSecret, also] = await Promise.all([
    originOf(operation, world),
    operation.awaitReply(world.call('isSecretField', id)),
    trigger && operation.awaitReply(world.call('consequenceOf', id, trigger)),
  ]);
  return { origin, label: oneLine(head), isSecret, also: also ?? undefined };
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

export const triggerOfKey = (key: string | undefined): Trigger | undefined =>
  key === 'Enter' ? 'enter' : key === ' ' ? 'space' : undefined;
