// Finds what the person's pointer or keys are on, through every frame.
import type { Area } from '../../../../protocol/panel-state.ts';
import type { Point } from '../in-page/geometry.ts';
import { inTabViewport } from '../reading/boxes.ts';
import { withClosedRoots } from '../frames/closed-roots.ts';
import { frameIn, type Frame } from '../frames/frames.ts';
import type { PageElement } from '../frames/world.ts';

const PROBE_PIXELS = 100;

/** Takes a point in the frame's viewport, and returns the element with the point in its own frame's viewport. */
export async function elementAt(frame: Frame, point: Point): Promise<(PageElement & { point: Point }) | undefined> {
  const world = await frame.world();
  const met = await world.call('metAt', point);
  if (!met) return undefined;
  const element = { world, id: met.id, point };
  const inner = met.isFrame && (await frameIn(element));
  return (inner && (await elementAt(inner, await intoFrame(element, point)))) || element;
}

/** Inverts the frame's affine transform, which three mapped points determine. */
async function intoFrame({ world, id }: PageElement, { x, y }: Point): Promise<Point> {
  const dot = (x: number, y: number) => ({ x, y, width: 0, height: 0 });
  const probes = [dot(0, 0), dot(PROBE_PIXELS, 0), dot(0, PROBE_PIXELS)];
  const [origin, right, down] = await world.call('boxesOutOfFrame', id, probes);
  if (!origin || !right || !down) return { x, y };
  const [a, b, c, d] = [right.x - origin.x, right.y - origin.y, down.x - origin.x, down.y - origin.y];
  const [dx, dy, factor] = [x - origin.x, y - origin.y, PROBE_PIXELS / (a * d - b * c)];
  return { x: (d * dx - c * dy) * factor, y: (a * dy - b * dx) * factor };
}

export async function focusedElement(frame: Frame): Promise<PageElement | undefined> {
  const world = await frame.world();
  const met = await withClosedRoots(world, () => world.call('metFocus'));
  if (!met) return undefined;
  const element = { world, id: met.id };
  const inner = met.isFrame && (await frameIn(element));
  return (inner && (await focusedElement(inner))) || element;
}

/** Where an element is in the picture. `pageScale` is below 1 where a phone shrinks a wide page. */
export async function areaOf({ world, id }: PageElement, pageScale: number): Promise<Area | undefined> {
  const own = await world.call('boxOf', id);
  const [box] = own ? await inTabViewport(world.frame, [own]) : [];
  if (!box) return undefined;
  return { x: box.x * pageScale, y: box.y * pageScale, width: box.width * pageScale, height: box.height * pageScale };
}
