import type { Box } from '../in-page/geometry.ts';
import type { PageOperation } from '../tab/operation.ts';
import type { Frame } from '../frames/frames.ts';
import type { PageElement } from '../frames/world.ts';

/** Where boxes in a frame's viewport lie in the tab's. */
export async function inTabViewport(frame: Frame, boxes: Box[]): Promise<Box[]> {
  if (!frame.parent) return boxes;
  const { world, id } = await frame.owner();
  return inTabViewport(frame.parent, await world.call('boxesOutOfFrame', id, boxes));
}

export async function boxOf(operation: PageOperation, { world, id }: PageElement): Promise<Box | undefined> {
  const box = await operation.awaitReply(world.call('boxOf', id));
  return box ? (await operation.awaitReply(inTabViewport(world.frame, [box])))[0] : undefined;
}
