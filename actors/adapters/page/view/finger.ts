import type { InputOf } from '../../../../protocol/viewer.ts';
import { optional } from '../cdp/session.ts';
import { tryWithin } from '../cdp/waiting.ts';
import type { World } from '../frames/world.ts';
import type { Point } from '../in-page/geometry.ts';
import type { Tab } from '../tab/tab.ts';
import { elementAt } from './hit-test.ts';

const TOUCH_TYPES = { down: 'touchStart', move: 'touchMove', up: 'touchEnd' } as const;
const HIT_TEST_TIMEOUT_MS = 1_000;

/**
 * Turns the person's left button into a finger on an emulated phone or tablet. As for an agent (actions/touch.ts), other
 * buttons, presses with a modifier and presses in a cross-site frame stay a mouse's.
 */
export class Finger {
  /** While the button is down: resolves with the document that is touched, or undefined if the press is a mouse's. */
  #press: Promise<World | undefined> | undefined;

  constructor(private readonly tab: Tab) {}

  /** Resolves once the page has handled the input, and a tap's click. `asMouse` sends it as a mouse's instead. */
  async send(input: InputOf<'mouse'>, at: Point, asMouse: () => Promise<void>): Promise<void> {
    const { action, button, buttons, modifiers } = input;
    const { emulation, session } = this.tab;
    if (action === 'down' && button === 'left')
      this.#press = emulation.hasTouch && !modifiers ? this.#worldToTouch(at) : undefined;
    const press = button === 'left' ? this.#press : undefined;
    if (action === 'up' && button === 'left') this.#press = undefined;
    // A finger does not hover.
    if (!press) return emulation.hasTouch && action === 'move' && !buttons ? undefined : asMouse();
    // Each event of a press awaits the same promise, which keeps them in order.
    const world = await press;
    if (!world) return asMouse();
    if (action === 'down') void optional(world.call('beginTap'));
    await session.send('Input.dispatchTouchEvent', {
      type: TOUCH_TYPES[action],
      touchPoints: action === 'up' ? [] : [at],
    });
    if (action === 'up') await optional(world.call('endTap'));
  }

  async #worldToTouch(at: Point): Promise<World | undefined> {
    const { frames, session } = this.tab;
    const world = (await tryWithin(HIT_TEST_TIMEOUT_MS, elementAt(frames.main, at)))?.world;
    return world?.session === session ? world : undefined;
  }
}
