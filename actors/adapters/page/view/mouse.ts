import type { Protocol } from 'devtools-protocol';
import type { InputOf } from '../../../../protocol/viewer.ts';
import { optional } from '../cdp/session.ts';
import type { Point } from '../in-page/geometry.ts';
import type { Tab } from '../tab/tab.ts';
import { Finger } from './finger.ts';

const EVENT_TYPES = { move: 'mouseMoved', down: 'mousePressed', up: 'mouseReleased' } as const;

/** The person's mouse. If a press starts an HTML drag, it is intercepted and continued with drag events. */
export class Mouse {
  readonly #finger: Finger;
  #gesture: { at: Point; released: boolean; data?: Protocol.Input.DragData } | undefined;

  constructor(private readonly tab: Tab) {
    this.#finger = new Finger(tab);
    tab.session.on('Input.dragIntercepted', ({ data }) => {
      const gesture = this.#gesture;
      if (!gesture) return;
      gesture.data = data;
      void optional(this.#drag('dragEnter', data, gesture.at));
      // The button can be released before Chromium reports that the gesture is a drag.
      if (gesture.released) void optional(this.#drop(data, gesture.at));
    });
  }

  /** Resolves once the page has handled the event. */
  send(input: InputOf<'mouse'>, at: Point): Promise<void> {
    return this.#finger.send(input, at, () => this.#sendAsMouse(input, at));
  }

  async #sendAsMouse({ action, button, buttons, clicks, modifiers }: InputOf<'mouse'>, at: Point): Promise<void> {
    const { session } = this.tab;
    if (action === 'down' && button === 'left') {
      this.#gesture = { at, released: false };
      session.sendMayFail('Input.setInterceptDrags', { enabled: true });
    }
    const gesture = this.#gesture?.released ? undefined : this.#gesture;
    const ends = action === 'up' && button === 'left';
    if (gesture) Object.assign(gesture, { at, released: ends });

    if (gesture?.data) await (ends ? this.#drop(gesture.data, at) : this.#drag('dragOver', gesture.data, at));
    else {
      const event = { type: EVENT_TYPES[action], button, buttons, clickCount: clicks, modifiers };
      await session.send('Input.dispatchMouseEvent', { ...event, ...at, force: buttons ? 0.5 : 0 });
    }
    if (!ends || this.#gesture !== gesture) return;
    this.#gesture = undefined;
    session.sendMayFail('Input.setInterceptDrags', { enabled: false });
  }

  async wheel({ deltaX, deltaY, modifiers }: InputOf<'wheel'>, point: Point): Promise<void> {
    await this.tab.session.send('Input.dispatchMouseEvent', {
      type: 'mouseWheel',
      deltaX,
      deltaY,
      modifiers,
      ...point,
    });
  }

  /** A drop target accepts a drop only straight after a `dragover` that it accepted. */
  async #drop(data: Protocol.Input.DragData, at: Point): Promise<void> {
    await this.#drag('dragOver', data, at);
    await this.#drag('drop', data, at);
  }

  #drag(type: 'dragEnter' | 'dragOver' | 'drop', data: Protocol.Input.DragData, at: Point): Promise<void> {
    return this.tab.session.send('Input.dispatchDragEvent', { type, data, ...at });
  }
}
