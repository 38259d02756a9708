import type { Move, PageInput } from '../../../protocol/viewer.ts';
import { modifiersOf } from './keyboard.ts';

const BUTTONS = ['left', 'middle', 'right'] as const;
const SIDE_BUTTONS: Record<number, Move> = { 3: 'back', 4: 'forward' };
const LINE_PIXELS = 40;
/** A move to this point gives the page its `mouseleave`. */
const OUTSIDE = { x: -1, y: -1 };

export interface Point {
  x: number;
  y: number;
}

interface Target {
  /** Converts an event's position to the page's viewport. Undefined if no page is shown. */
  locate(event: MouseEvent): Point | undefined;
  /** View pixels per page pixel. */
  scale(): number;
  pressed(point: Point): void;
  go(move: Move): void;
  send(input: PageInput): void;
}

/** Forwards mouse, wheel and touch input to the page. */
export function followPointer(view: HTMLElement, target: Target): void {
  let isOverPage = false;
  function leave(event: MouseEvent): void {
    if (!isOverPage || event.buttons) return;
    isOverPage = false;
    target.send({
      type: 'mouse',
      action: 'move',
      ...OUTSIDE,
      button: 'none',
      buttons: 0,
      clicks: 0,
      modifiers: modifiersOf(event),
    });
  }

  function send(action: 'move' | 'down' | 'up', event: MouseEvent): void {
    const point = target.locate(event);
    const buttons = event.buttons & 7;
    const held = buttons & 1 ? 'left' : buttons & 2 ? 'right' : buttons & 4 ? 'middle' : 'none';
    const button = action === 'move' ? held : BUTTONS[event.button];
    if (!point) return leave(event);
    if (!button) return;
    isOverPage = true;
    if (action === 'down') target.pressed(point);
    const clicks = action === 'move' ? 0 : Math.min(Math.max(event.detail, 1), 3);
    target.send({ type: 'mouse', action, ...point, button, buttons, clicks, modifiers: modifiersOf(event) });
  }

  function scroll(event: MouseEvent, deltaX: number, deltaY: number): void {
    const point = target.locate(event);
    if (point) target.send({ type: 'wheel', ...point, deltaX, deltaY, modifiers: modifiersOf(event) });
  }

  let finger: PointerEvent | undefined;
  view.addEventListener('pointerdown', (event) => {
    // A drag goes on beyond the edge of the view.
    view.setPointerCapture(event.pointerId);
    finger = event.pointerType === 'touch' ? event : undefined;
  });
  view.addEventListener('pointermove', (event) => {
    if (event.pointerId !== finger?.pointerId) return;
    const scale = target.scale();
    scroll(event, (finger.clientX - event.clientX) / scale, (finger.clientY - event.clientY) / scale);
    finger = event;
  });
  view.addEventListener('mousemove', (event) => {
    // Something else is being dragged across, such as the host app's own selection.
    if (event.buttons === 0 || view.matches(':focus-within')) send('move', event);
  });
  view.addEventListener('mouseleave', (event) => {
    // The page's own pop-ups are drawn over the view, and must not close the hover menu that they belong to.
    const isOnPopUp = event.relatedTarget instanceof Element && event.relatedTarget.closest('.scrim, .pop-up');
    if (!isOnPopUp) leave(event);
  });
  view.addEventListener('mousedown', (event) => {
    event.preventDefault();
    view.focus();
    send('down', event);
  });
  view.addEventListener('mouseup', (event) => {
    event.preventDefault();
    const move = SIDE_BUTTONS[event.button];
    if (move) target.go(move);
    else send('up', event);
  });
  view.addEventListener('contextmenu', (event) => event.preventDefault());
  view.addEventListener(
    'wheel',
    (event) => {
      event.preventDefault();
      const unit = [1, LINE_PIXELS, view.clientHeight][event.deltaMode] ?? 1;
      scroll(event, event.deltaX * unit, event.deltaY * unit);
    },
    { passive: false },
  );
}
