// Gets the pointer to an element, through every frame around it, and makes sure that it got there.
import { optional } from '../cdp/session.ts';
import type { Hindrance, Needs } from '../in-page/actionability.ts';
import type { Point } from '../in-page/geometry.ts';
import type { PageOperation } from '../tab/operation.ts';
import type { Frame } from '../frames/frames.ts';
import { labelOf, Obstacle } from '../tab/locate.ts';
import type { PageElement, World } from '../frames/world.ts';
import { clickAt, moveTo, sendMouse, type Press } from './mouse.ts';

export type Target = PageElement & { head: string };

const HINDRANCES: Record<Hindrance['problem'], string> = {
  hidden: 'is not visible. Do what shows it first, or choose another element from browser_snapshot.',
  disabled: 'is disabled. Do what enables it first.',
  inert: 'is inert, as behind a dialog. Close what is in front of it first.',
  moving: 'keeps moving. Wait until it rests, or pass a longer timeout.',
  'out of view': 'cannot be scrolled into view. Open what holds it first, or choose another element.',
  untouchable: 'takes no pointer input (pointer-events: none). Do what enables it first.',
  covered: 'is covered. Dismiss what covers it, then try again.',
};

function obstacleOf(call: PageOperation, target: Target, world: World, { problem, by }: Hindrance): Obstacle {
  const why = by
    ? `is covered by ${labelOf(call, { world, ...by })}. Dismiss it, then try again.`
    : HINDRANCES[problem];
  return new Obstacle(`${labelOf(call, target)} ${why}`);
}

/** The point in the tab's viewport at which the element can be pressed. Scrolls if it has to. */
export async function reach(call: PageOperation, target: Target, needs: Needs): Promise<Point> {
  const own = await aimIn(call, target, needs);
  if (!target.world.frame.parent) return own;
  let outcome = await outOfFrames(call, target, own, needs);
  for (let align = 0; outcome instanceof Obstacle && align < 3; align += 1) {
    const point = await aimIn(call, target, { ...needs, align });
    // A frame in another process asks its parent to scroll, which then takes a moment.
    await call.answer((await call.world()).call('nextFrame'));
    outcome = await outOfFrames(call, target, point, needs);
  }
  if (outcome instanceof Obstacle) throw outcome;
  return outcome;
}

async function aimIn(call: PageOperation, target: Target, needs: Needs): Promise<Point> {
  const aim = await call.answer(target.world.call('aim', target.id, needs));
  if ('problem' in aim) throw obstacleOf(call, target, target.world, aim);
  call.heardFrom(target.world);
  return aim;
}

async function outOfFrames(call: PageOperation, target: Target, inner: Point, needs: Needs): Promise<Point | Obstacle> {
  let point = inner;
  for (let frame: Frame = target.world.frame; frame.parent; frame = frame.parent) {
    const { world, id } = await call.answer(frame.owner());
    const aim = await call.answer(world.call('aimThrough', id, point, needs));
    if ('problem' in aim) return obstacleOf(call, target, world, aim);
    point = aim;
  }
  return point;
}

/** Moves the pointer until the element itself has seen it. Needs the element's guard. */
async function arrive(call: PageOperation, target: Target, point: Point): Promise<void> {
  for (let tries = 0; tries < 3; tries += 1) {
    await moveTo(call, point);
    if (await call.answer(target.world.call('isHovered'))) return;
  }
  throw new Obstacle(
    `${labelOf(call, target)} moves or is covered when the pointer nears it. Take a browser_snapshot.`,
  );
}

export async function hoverOn(call: PageOperation, target: Target, point: Point): Promise<void> {
  await call.answer(target.world.call('beginGuard', target.id));
  try {
    await arrive(call, target, point);
  } finally {
    void optional(target.world.call('endGuard'));
  }
}

/** Presses the element at `point`. If the press would land on anything else, the page never gets it. */
export async function pressOn(
  call: PageOperation,
  target: Target,
  point: Point,
  press: Press,
  done: string,
): Promise<void> {
  const { world } = target;
  const { tab } = call;
  const doneBefore = call.done;
  let ending;
  const leavesField = await call.answer(world.call('beginGuard', target.id));
  try {
    // The browser routes input between processes by the last frame that it drew, which may be out of date.
    if (tab.documentSessions.size > 1 || world.frame.parent) await arrive(call, target, point);
    call.done = done;
    const isPlain = press.button === 'left' && press.count === 1 && !press.modifiers.length;
    await (leavesField && isPlain ? clickFollowing(call, target, point) : clickAt(call, point, press));
  } finally {
    ending = optional(world.call('endGuard'));
  }
  const landing = await call.unlessLeaving(world.frame, ending);
  if (landing === 'unseen') call.done = `${done}, but the page did not confirm that the press reached it`;
  if (landing === 'slipped')
    call.done = `${done}, but it moved or was covered under the press, so the release missed it`;
  if (landing !== 'missed') return;
  call.done = doneBefore;
  throw new Obstacle(
    `${labelOf(call, target)} moves or is covered when the pointer nears it. Take a browser_snapshot.`,
  );
}

/** Releases the button where the element is by then: a message under the field that was left may have moved it. */
async function clickFollowing(call: PageOperation, target: Target, point: Point): Promise<void> {
  const { world } = target;
  const click = { button: 'left', clickCount: 1 } as const;
  await sendMouse(call, point, [{ type: 'mouseMoved' }, { type: 'mousePressed', ...click, buttons: 1, force: 0.5 }]);
  const hasShifted = await call.unlessLeaving(world.frame, optional(world.call('hasShifted')));
  const end = hasShifted && (await optional(reach(call, target, {})));
  await sendMouse(call, end || point, [{ type: 'mouseReleased', ...click, buttons: 0 }]);
}
