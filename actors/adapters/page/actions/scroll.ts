import type { ToolOutput } from '../../../../protocol/result.ts';
import type { ScrollResult } from '../../../../protocol/steps.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { optional } from '../cdp/session.ts';
import { reportEffect } from '../effects/report.ts';
import { Watch } from '../effects/watch.ts';
import type { Direction, ScrollPosition } from '../in-page/scrolling.ts';
import type { PageOperation } from '../tab/operation.ts';
import { frameIn } from '../frames/frames.ts';
import { labelOf, matchNote, NotActionable, reading, targetOf, withElement, type Located } from '../tab/locate.ts';
import type { World } from '../frames/world.ts';
import { sendMouse } from './mouse.ts';
import { actionablePoint } from './actionability.ts';

export function scroll(
  operation: PageOperation,
  { selector, direction, amount }: PageArgs<'scroll'>,
): Promise<ToolOutput> {
  const run = async (outer: World, element?: Located) => {
    if (element && !element.visible)
      throw new NotActionable(`${labelOf(operation, element)} is not visible. Make it show first.`);
    const reveals = element && !direction && amount === undefined;
    const frame = element && !reveals && (await operation.awaitReply(frameIn(element)));
    const world = frame ? await operation.world(frame) : outer;
    const scope = frame ? undefined : element?.id;
    const needsWheel =
      !reveals && !(await operation.awaitReply(world.call('scrollsNatively', scope, direction ?? 'down')));
    if (needsWheel) return turnWheel(operation, world, element, direction ?? 'down', amount);
    const watch = await Watch.begin(operation, world, { scrolls: true });
    operation.action = { verb: 'scroll' };
    const position = await operation.awaitReply(
      reveals ? world.call('reveal', element.id) : world.call('scroll', scope, direction ?? 'down', amount),
    );
    const target = reveals ? targetOf(operation, element) : undefined;
    operation.action = { verb: 'scroll', target, result: resultOf(operation, world, position) };
    return reportEffect(operation, watch, () => (element ? matchNote(element) : []));
  };
  return selector
    ? withElement(operation, selector, (element) => run(element.world, element))
    : reading(operation, undefined, run);
}

async function turnWheel(
  operation: PageOperation,
  world: World,
  element: Located | undefined,
  direction: Direction,
  amount?: number,
) {
  const { width, height } = operation.tab.emulation.current;
  const point = element
    ? await actionablePoint(operation, element, { underDrag: true })
    : { x: width / 2, y: height / 2 };
  const watch = await Watch.begin(operation, world);
  const delta = (amount ?? height) * (['up', 'left', 'top'].includes(direction) ? -1 : 1);
  const [deltaX, deltaY] = direction === 'left' || direction === 'right' ? [delta, 0] : [0, delta];
  operation.action = { verb: 'wheel', axis: deltaX ? 'x' : 'y', target: element && targetOf(operation, element) };
  await sendMouse(operation, point, [{ type: 'mouseMoved' }, { type: 'mouseWheel', deltaX, deltaY }]);
  // A passive wheel listener runs with the next animation frame.
  await operation.unlessNavigating(world.frame, optional(world.call('nextFrame')));
  return reportEffect(operation, watch, () => (element ? matchNote(element) : []));
}

function resultOf(operation: PageOperation, world: World, { box, ...position }: ScrollPosition): ScrollResult {
  const container = box ? targetOf(operation, { world, ...box }) : world.frame.parent ? 'frame' : 'page';
  return { container, ...position };
}
