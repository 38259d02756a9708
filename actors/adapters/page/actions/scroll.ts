import type { ToolOutput } from '../../../../protocol/result.ts';
import type { Input, Locator } from '../../../../protocol/replay.ts';
import type { ElementTarget, ScrollResult } from '../../../../protocol/steps.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { optional } from '../cdp/session.ts';
import { reportEffect } from '../effects/report.ts';
import { Watch } from '../effects/watch.ts';
import type { Point } from '../in-page/geometry.ts';
import type { Direction, ScrollPosition } from '../in-page/scrolling.ts';
import type { Subject } from '../in-page/watch.ts';
import { frameChain } from '../frames/locators.ts';
import type { PageOperation } from '../tab/operation.ts';
import { frameIn } from '../frames/frames.ts';
import { labelOf, matchNote, NotActionable, reading, targetOf, withElement, type Located } from '../tab/locate.ts';
import type { World } from '../frames/world.ts';
import { sendMouse } from './mouse.ts';
import { actionablePoint } from './actionability.ts';
import { atPoint, documentsAt, pointOf, spotAt } from './points.ts';

/** How far inside an element a wheel listener is looked for. */
const LISTENER_DEPTH = 4;

/** Further than any box that Chromium can lay out. */
const WHEEL_TO_END_PIXELS = 2 ** 25;

export function scroll(operation: PageOperation, args: PageArgs<'scroll'>): Promise<ToolOutput> {
  const { selector, direction, amount } = args;
  const at = pointOf(args);
  if (at)
    return atPoint(operation, at, async (world, target, subject) =>
      reportEffect(operation, await turnWheel(operation, world, at, args, { at, target }, subject)),
    );
  const run = async (outer: World, element?: Located) => {
    if (element && !element.visible)
      throw new NotActionable(`${labelOf(operation, element)} is not visible. Make it show first.`);
    const reveals = element && !direction && amount === undefined;
    const frame = element && !reveals && (await operation.awaitReply(frameIn(element)));
    const world = frame ? await operation.world(frame) : outer;
    const scope = frame ? undefined : element?.id;
    if (!reveals && (await needsWheel(operation, world, scope, direction ?? 'down'))) {
      const { width, height } = operation.tab.emulation.current;
      const point = element
        ? await actionablePoint(operation, element, { underDrag: true })
        : { x: width / 2, y: height / 2 };
      const place = { target: element && targetOf(operation, element) };
      const watch = await turnWheel(
        operation,
        world,
        point,
        args,
        place,
        scope === undefined ? undefined : { id: scope },
      );
      return reportEffect(operation, watch, () => (element ? matchNote(element) : []));
    }
    const watch = await Watch.begin(operation, world, {
      scrolls: true,
      subject: reveals ? { id: element.id } : undefined,
    });
    operation.action = { verb: 'scroll' };
    const position = await operation.awaitReply(
      reveals ? world.call('reveal', element.id) : world.call('scroll', scope, direction ?? 'down', amount),
    );
    operation.replay.inputs = [
      reveals ? { kind: 'reveal', target: watch.subject.locator } : await scrollInput(operation, world, position),
    ];
    const target = reveals ? targetOf(operation, element) : undefined;
    operation.action = { verb: 'scroll', target, result: resultOf(operation, world, position) };
    return reportEffect(operation, watch, () => (element ? matchNote(element) : []));
  };
  return selector
    ? withElement(operation, selector, (element) => run(element.world, element))
    : reading(operation, undefined, run);
}

/** A map or an editor inside a page that scrolls has no scroll bar of its own, but listens for the wheel. */
async function needsWheel(operation: PageOperation, world: World, id: number | undefined, direction: Direction) {
  const kind = await operation.awaitReply(world.call('scrollerKind', id, direction));
  if (kind !== 'outer' || id === undefined || direction === 'top' || direction === 'bottom') return kind === 'none';
  const { listeners } = await operation.awaitReply(
    world.withPageHandle(id, (objectId) =>
      world.session.send('DOMDebugger.getEventListeners', { objectId, depth: LISTENER_DEPTH, pierce: true }),
    ),
  );
  // A passive listener cannot take the wheel from the page. Frameworks put one on their root.
  return listeners.some(({ type, passive }) => type.endsWith('wheel') && !passive);
}

async function turnWheel(
  operation: PageOperation,
  world: World,
  point: Point,
  { direction = 'down', amount }: PageArgs<'scroll'>,
  place: { at?: Point; target?: ElementTarget },
  subject: Subject | undefined,
): Promise<Watch> {
  const documents = await documentsAt(operation, point);
  const [watch] = await Promise.all([
    Watch.begin(operation, world, { subject }),
    ...documents.map((each) => operation.awaitReply(each.world.call('beginWheel', each.point))),
  ]);
  const isToEnd = direction === 'top' || direction === 'bottom';
  const distance = isToEnd ? WHEEL_TO_END_PIXELS : (amount ?? operation.tab.emulation.current.height);
  const delta = distance * (['up', 'left', 'top'].includes(direction) ? -1 : 1);
  const [deltaX, deltaY] = direction === 'left' || direction === 'right' ? [delta, 0] : [0, delta];
  const action = { verb: 'wheel', axis: deltaX ? 'x' : 'y', ...place } as const;
  operation.action = action;
  operation.replay.inputs = [{ kind: 'wheel', ...spotAt(watch.subject, point), delta: { x: deltaX, y: deltaY } }];
  await sendMouse(operation, point, [{ type: 'mouseMoved' }, { type: 'mouseWheel', deltaX, deltaY }]);
  const results = documents.map(async (each) => {
    const position = await operation.unlessNavigating(each.world.frame, optional(each.world.call('endWheel')));
    return position ? resultOf(operation, each.world, position) : undefined;
  });
  const result = (await Promise.all(results)).findLast(Boolean);
  if (result) operation.action = { ...action, result };
  return watch;
}

async function scrollInput(operation: PageOperation, world: World, { box, x, y }: ScrollPosition): Promise<Input> {
  const chain = await operation.wait(frameChain(world.frame));
  const own: Locator | undefined = box ? box.locator : [{ by: 'css', text: 'html' }];
  return { kind: 'scroll', target: chain && own && [...chain, ...own], to: { x, y } };
}

function resultOf(operation: PageOperation, world: World, { box, ...position }: ScrollPosition): ScrollResult {
  const container = box ? targetOf(operation, { world, ...box }) : world.frame.parent ? 'frame' : 'page';
  return { container, ...position };
}
