import type { Block } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { optional } from '../cdp/session.ts';
import { reportEffect } from '../effects/report.ts';
import { Watch } from '../effects/watch.ts';
import type { Direction, ScrollPosition } from '../in-page/scrolling.ts';
import type { PageOperation } from '../tab/operation.ts';
import { frameIn } from '../frames/frames.ts';
import { labelOf, matchNote, Obstacle, reading, withElement, type Located } from '../tab/locate.ts';
import type { World } from '../frames/world.ts';
import { sendMouse } from './mouse.ts';
import { reach } from './actionability.ts';

export function scroll(call: PageOperation, { selector, direction, amount }: PageArgs<'scroll'>): Promise<Block[]> {
  const run = async (outer: World, element?: Located) => {
    if (element && !element.visible)
      throw new Obstacle(`${labelOf(call, element)} is not visible. Make it show first.`);
    const reveals = element && !direction && amount === undefined;
    const frame = element && !reveals && (await call.answer(frameIn(element)));
    const world = frame ? await call.world(frame) : outer;
    const scope = frame ? undefined : element?.id;
    const needsWheel = !reveals && !(await call.answer(world.call('scrollsNatively', scope, direction ?? 'down')));
    if (needsWheel) return turnWheel(call, world, element, direction ?? 'down', amount);
    const watch = await Watch.begin(call, world, { scrolls: true });
    call.done = 'Scrolled';
    const position = await call.answer(
      reveals ? world.call('reveal', element.id) : world.call('scroll', scope, direction ?? 'down', amount),
    );
    call.done = (reveals ? `${labelOf(call, element)} is in view. ` : '') + sentenceOf(call, world, position);
    return reportEffect(call, watch, () => (element ? matchNote(element) : []), { isScroll: true });
  };
  return selector
    ? withElement(call, selector, (element) => run(element.world, element))
    : reading(call, undefined, run);
}

async function turnWheel(
  call: PageOperation,
  world: World,
  element: Located | undefined,
  direction: Direction,
  amount?: number,
) {
  const { width, height } = call.tab.emulation.current;
  const point = element ? await reach(call, element, { underDrag: true }) : { x: width / 2, y: height / 2 };
  const watch = await Watch.begin(call, world);
  const delta = (amount ?? height) * (['up', 'left', 'top'].includes(direction) ? -1 : 1);
  const [deltaX, deltaY] = direction === 'left' || direction === 'right' ? [delta, 0] : [0, delta];
  const what = element ? labelOf(call, element) : 'the page';
  call.done = `Turned the wheel over ${what}, which has no scroll bar and stays at ${deltaX ? 'x' : 'y'}=0`;
  await sendMouse(call, point, [{ type: 'mouseMoved' }, { type: 'mouseWheel', deltaX, deltaY }]);
  // A passive listener hears of the wheel with the next frame.
  await call.unlessLeaving(world.frame, optional(world.call('nextFrame')));
  return reportEffect(call, watch, () => (element ? matchNote(element) : []));
}

function sentenceOf(call: PageOperation, world: World, { box, x, y, maxX, maxY, moved }: ScrollPosition): string {
  const what = box ? labelOf(call, { world, ...box }) : world.frame.parent ? 'the frame' : 'the page';
  const edge = maxY <= 0 ? '' : y <= 0 ? ' (the top)' : y >= maxY - 1 ? ' (the bottom)' : '';
  const place = `${maxX > 0 ? `x=${x} of ${maxX}, ` : ''}y=${y} of ${maxY}${edge}`;
  return moved ? `Scrolled ${what} to ${place}` : `Did not scroll: ${what} stays at ${place}`;
}
