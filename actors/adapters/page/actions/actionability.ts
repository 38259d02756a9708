// Actionability checks and hit testing for pointer input, through every frame around the element.
import type { Action } from '../../../../protocol/steps.ts';
import { optional } from '../cdp/session.ts';
import type { Hindrance, Needs } from '../in-page/actionability.ts';
import type { Point } from '../in-page/geometry.ts';
import type { PageOperation } from '../tab/operation.ts';
import type { Frame } from '../frames/frames.ts';
import { labelOf, NotActionable } from '../tab/locate.ts';
import { replayTargetIn } from '../frames/locators.ts';
import { Gone, type PageElement, type World } from '../frames/world.ts';
import { clickAt, moveTo, PLAIN_CLICK, sendMouse, type Press } from './mouse.ts';
import { isTap, tapAt } from './touch.ts';

export type Target = PageElement & { head: string };

const PROBLEMS: Record<Hindrance['problem'], string> = {
  hidden: 'is not visible. Do what shows it first, or choose another element from browser_snapshot.',
  disabled: 'is disabled. Do what enables it first.',
  inert: 'is inert, as behind a dialog. Close what is in front of it first.',
  moving: 'keeps moving. Wait until it rests, or pass a longer timeout.',
  'out of view': 'cannot be scrolled into view. Open what holds it first, or choose another element.',
  untouchable: 'takes no pointer input (pointer-events: none). Do what enables it first.',
  covered: 'is covered. Dismiss what covers it, then try again.',
};

function notActionable(
  operation: PageOperation,
  target: Target,
  world: World,
  { problem, by }: Hindrance,
): NotActionable {
  const why = by
    ? `is covered by ${labelOf(operation, { world, ...by })}. Dismiss it, then try again.`
    : PROBLEMS[problem];
  return new NotActionable(`${labelOf(operation, target)} ${why}`);
}

/** The point in the tab's viewport at which the element can be pressed. Scrolls if it has to. */
export async function actionablePoint(operation: PageOperation, target: Target, needs: Needs): Promise<Point> {
  const own = await aimIn(operation, target, needs);
  if (!target.world.frame.parent) return own;
  let outcome = await outOfFrames(operation, target, own, needs);
  for (let align = 0; outcome instanceof NotActionable && align < 3; align += 1) {
    const point = await aimIn(operation, target, { ...needs, align });
    // A frame in another process asks its parent to scroll, which then takes a moment.
    await operation.awaitReply((await operation.world()).call('nextFrame'));
    outcome = await outOfFrames(operation, target, point, needs);
  }
  if (outcome instanceof NotActionable) throw outcome;
  return outcome;
}

async function aimIn(operation: PageOperation, target: Target, needs: Needs): Promise<Point> {
  const aim = await operation.awaitReply(target.world.call('aim', target.id, needs));
  if ('problem' in aim) throw notActionable(operation, target, target.world, aim);
  operation.markResponsive(target.world);
  return aim;
}

async function outOfFrames(
  operation: PageOperation,
  target: Target,
  inner: Point,
  needs: Needs,
): Promise<Point | NotActionable> {
  let point = inner;
  for (let frame: Frame = target.world.frame; frame.parent; frame = frame.parent) {
    const { world, id } = await operation.awaitReply(frame.owner());
    const aim = await operation.awaitReply(world.call('aimThrough', id, point, needs));
    if ('problem' in aim) return notActionable(operation, target, world, aim);
    point = aim;
  }
  return point;
}

/** Moves the pointer until the element has received a hover event. `beginGuard` must have been called. */
async function moveOnto(operation: PageOperation, target: Target, point: Point): Promise<void> {
  for (let tries = 0; tries < 3; tries += 1) {
    await moveTo(operation, point);
    if (await operation.awaitReply(target.world.call('isHovered'))) return;
  }
  throw new NotActionable(
    `${labelOf(operation, target)} moves or is covered when the pointer nears it. Take a browser_snapshot.`,
  );
}

/** A finger cannot hover to find out where input goes, so it waits until the page has been drawn as it is now. */
async function untilDrawn(operation: PageOperation): Promise<void> {
  const world = await operation.world();
  for (let frames = 0; frames < 3; frames += 1) await operation.awaitReply(world.call('nextFrame'));
}

export async function hoverOn(operation: PageOperation, target: Target, point: Point): Promise<void> {
  await operation.awaitReply(target.world.call('beginGuard', target.id));
  try {
    await moveOnto(operation, target, point);
  } finally {
    void optional(target.world.call('endGuard'));
  }
}

/** Presses the element at `point`. If the press would land on anything else, the page never gets it. */
export async function pressOn(
  operation: PageOperation,
  target: Target,
  point: Point,
  press: Press,
  action: Action,
): Promise<void> {
  const { world } = target;
  const { tab } = operation;
  const previous = operation.action;
  let ending;
  const leavesField = await operation.awaitReply(world.call('beginGuard', target.id));
  try {
    // The browser routes input between processes by the last frame that it drew, which may be out of date.
    const mayBeMisrouted = tab.documentSessions.size > 1 || world.frame.parent;
    const taps = isTap(operation, press, world.session !== tab.session);
    if (mayBeMisrouted) await (taps ? untilDrawn(operation) : moveOnto(operation, target, point));
    operation.action = action;
    const isPlain = press.button === 'left' && press.count === 1 && !press.modifiers.length;
    if (taps) await tapAt(operation, world, point, press.count);
    else await (leavesField && isPlain ? clickFollowing(operation, target, point) : clickAt(operation, point, press));
  } finally {
    ending = optional(world.call('endGuard'));
  }
  const outcome = await operation.unlessNavigating(world.frame, ending);
  if (outcome === 'unseen') operation.action = { ...action, press: 'unconfirmed' };
  if (outcome === 'slipped') operation.action = { ...action, press: 'slipped' };
  if (outcome !== 'missed') return;
  operation.action = previous;
  throw new NotActionable(
    `${labelOf(operation, target)} moves or is covered when the pointer nears it. Take a browser_snapshot.`,
  );
}

/** A click that is one of several inputs of a call, such as on a drop-down's option. It is recorded for a test. */
export async function clickAsPart(
  operation: PageOperation,
  target: Target,
  point: Point,
  action: Action,
): Promise<void> {
  const { inputs } = operation.replay;
  inputs.push({ kind: 'click', ...(await operation.awaitReply(replayTargetIn(target))).spot });
  try {
    await pressOn(operation, target, point, PLAIN_CLICK, action);
  } catch (error) {
    if (error instanceof NotActionable || error instanceof Gone) inputs.pop();
    throw error;
  }
}

/** Clicks, and releases where the element is by then: a validation message on blur may have shifted the layout. */
async function clickFollowing(operation: PageOperation, target: Target, point: Point): Promise<void> {
  const { world } = target;
  const click = { button: 'left', clickCount: 1 } as const;
  await sendMouse(operation, point, [
    { type: 'mouseMoved' },
    { type: 'mousePressed', ...click, buttons: 1, force: 0.5 },
  ]);
  const hasShifted = await operation.unlessNavigating(world.frame, optional(world.call('hasShifted')));
  const end = hasShifted && (await optional(actionablePoint(operation, target, {})));
  await sendMouse(operation, end || point, [{ type: 'mouseReleased', ...click, buttons: 0 }]);
}
