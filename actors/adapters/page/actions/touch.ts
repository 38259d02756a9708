// Input from an emulated phone or tablet.
import type { Protocol } from 'devtools-protocol';
import { optional } from '../cdp/session.ts';
import type { World } from '../frames/world.ts';
import type { Point } from '../in-page/geometry.ts';
import type { PageOperation } from '../tab/operation.ts';
import type { Press } from './mouse.ts';

/**
 * A touch screen has no other buttons and no modifier keys, so those presses still come from a mouse. So does one in a
 * cross-site frame, where Chromium subtracts the frame's offset twice from an emulated tap, and clicks something else.
 */
export const isTap = ({ tab }: PageOperation, { button, modifiers }: Press, isCrossSite: boolean): boolean =>
  tab.emulation.hasTouch && button === 'left' && !modifiers.length && !isCrossSite;

type TouchType = Protocol.Input.DispatchTouchEventRequest['type'];

export async function sendTouch(operation: PageOperation, { x, y }: Point, types: TouchType[]): Promise<void> {
  if (operation.inputCheck && types.includes('touchStart')) await operation.inputCheck.press({ x, y });
  operation.deadline.signal.throwIfAborted();
  const { tab } = operation;
  tab.pointer = { x, y };
  operation.firstInputAt ??= performance.now();
  const sent = types.map((type) =>
    tab.session.send('Input.dispatchTouchEvent', { type, touchPoints: type === 'touchEnd' ? [] : [{ x, y }] }),
  );
  await operation.awaitReply(Promise.all(sent));
}

/** Taps, and waits for the click that follows in `world`. */
export async function tapAt(operation: PageOperation, world: World, point: Point, count: number): Promise<void> {
  for (let taps = 1; taps <= count; taps += 1) {
    if (taps === count) await operation.unlessNavigating(world.frame, optional(world.call('beginTap')));
    // Pipelined, so that a busy page cannot stretch the tap into a long press.
    await sendTouch(operation, point, ['touchStart', 'touchEnd']);
  }
  await operation.unlessNavigating(world.frame, optional(world.call('endTap')));
}
