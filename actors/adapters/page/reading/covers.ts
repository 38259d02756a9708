// Finds where a tab shows secrets, so that they can be painted over in its picture.
import type { Frame } from '../frames/frames.ts';
import type { World } from '../frames/world.ts';
import { optional } from '../cdp/session.ts';
import type { Box } from '../in-page/geometry.ts';
import { ungrouped } from '../in-page/secret-report.ts';
import { withClosedRoots } from '../frames/closed-roots.ts';
import type { PageOperation } from '../tab/operation.ts';
import type { Tab } from '../tab/tab.ts';
import { inTabViewport } from './boxes.ts';

/** The boxes to cover, in page coordinates. */
export async function coversFor(operation: PageOperation, page: World): Promise<Box[]> {
  const secrets = operation.tab.browser.secrets.values.map(ungrouped);
  const [own, { viewport }, inFrames] = await Promise.all([
    operation.work(page, () => boxesIn(page, secrets)),
    operation.awaitReply(page.call('pageMetrics')),
    operation.wait(boxesInFrames(page.frame, secrets)),
  ]);
  return [...own, ...inFrames].map((box) => ({ ...box, x: box.x + viewport.x, y: box.y + viewport.y }));
}

/** The boxes to cover, in fractions of the viewport. Waits for as long as the page is busy. */
export async function coversInViewport({ frames, browser, emulation }: Tab): Promise<Box[]> {
  const secrets = browser.secrets.values.map(ungrouped);
  const page = await frames.main.world();
  const boxes = (await Promise.all([boxesIn(page, secrets), boxesInFrames(page.frame, secrets)])).flat();
  if (boxes.length === 0) return [];
  const { x, y, scale } = await page.call('pinchZoom');
  const [width, height] = [emulation.current.width / scale, emulation.current.height / scale];
  return boxes.map((box) => ({
    x: (box.x - x) / width,
    y: (box.y - y) / height,
    width: box.width / width,
    height: box.height / height,
  }));
}

async function boxesIn(world: World, secrets: string[]): Promise<Box[]> {
  const text = secrets.length ? await withClosedRoots(world, () => world.call('ungroupedText')) : '';
  const shown = secrets.filter((secret) => text.includes(secret));
  return withClosedRoots(world, () => world.call('secretBoxes', shown));
}

/** A frame that does not answer may be showing anything, so all of it is covered. */
async function boxesInFrames(parent: Frame, secrets: string[]): Promise<Box[]> {
  const inFrame = async (frame: Frame): Promise<Box[]> => {
    if (frame.pending && frame.url === 'about:blank') return [];
    const own = await frame.ifResponsive(async (world) => inTabViewport(frame, await boxesIn(world, secrets)));
    if (own) return [...own, ...(await boxesInFrames(frame, secrets))];
    const owner = await optional(frame.owner());
    const whole = owner && (await optional(owner.world.call('boxOf', owner.id)));
    return whole ? inTabViewport(parent, [whole]) : [];
  };
  return (await Promise.all([...parent.children].map(inFrame))).flat();
}
