import type { Protocol } from 'devtools-protocol';
import type { Action, ElementTarget } from '../../../../protocol/steps.ts';
import type { Point } from '../in-page/geometry.ts';
import type { PageOperation } from '../tab/operation.ts';
import { holding, sendKeys } from './keyboard.ts';
import { bitsOf, type Modifier } from '../../../../protocol/keys.ts';

type MouseEvent = Omit<Protocol.Input.DispatchMouseEventRequest, 'x' | 'y'>;

export interface Press {
  button: 'left' | 'right' | 'middle';
  count: number;
  modifiers: Modifier[];
}

export const PLAIN_CLICK: Press = { button: 'left', count: 1, modifiers: [] };

export const clickAction = ({ button, count }: Press, target?: ElementTarget, at?: Point): Action => ({
  verb: 'click',
  button,
  count,
  target,
  at,
});

const BUTTON_BITS = { left: 1, right: 2, middle: 4 };

/** A lone move waits for the next frame, but one that is sent together with a press is handled at once. */
export async function sendMouse(operation: PageOperation, point: Point, events: MouseEvent[]): Promise<void> {
  if (operation.inputCheck && events.some(({ type }) => type === 'mousePressed'))
    await operation.inputCheck.press(point);
  operation.deadline.signal.throwIfAborted();
  const { tab } = operation;
  tab.pointer = point;
  operation.firstInputAt ??= performance.now();
  const sent = events.map((event) => tab.session.send('Input.dispatchMouseEvent', { ...event, ...point }));
  await operation.awaitReply(Promise.all(sent));
}

export const moveTo = (operation: PageOperation, point: Point): Promise<void> =>
  sendMouse(operation, point, [{ type: 'mouseMoved' }]);

export async function clickAt(
  operation: PageOperation,
  point: Point,
  { button, count, modifiers: held }: Press,
): Promise<void> {
  const modifiers = bitsOf(held);
  const clicks = Array.from({ length: count }, (_, index): MouseEvent[] => [
    { type: 'mousePressed', button, buttons: BUTTON_BITS[button], clickCount: index + 1, modifiers, force: 0.5 },
    { type: 'mouseReleased', button, buttons: 0, clickCount: index + 1, modifiers },
  ]);
  const { down, up } = holding(held);
  await sendKeys(operation, down);
  await sendMouse(operation, point, [{ type: 'mouseMoved', modifiers }, ...clicks.flat()]);
  await sendKeys(operation, up);
}
