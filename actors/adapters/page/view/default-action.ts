// Asks whether a page handles input itself that would otherwise find or zoom, as an editor or a map does.
import type { InputOf } from '../../../../protocol/viewer.ts';
import { tryWithin } from '../cdp/waiting.ts';
import type { Frame } from '../frames/frames.ts';
import { OnDemand } from '../frames/on-demand.ts';
import { elementAt, focusedElement } from './hit-test.ts';
import type * as inPage from './in-page/default-action.ts';
import script from './in-page/default-action.ts?script';

/** A page that is slower than this to handle the input does not keep it. */
const TIMEOUT_MS = 1_500;

export const [CONTROL_BIT, META_BIT] = [2, 4];

const defaultAction = new OnDemand<typeof inPage>(script);

/** `press` sends the key. */
export async function keepsShortcut(main: Frame, press: () => void): Promise<boolean> {
  const listen = async () => {
    const world = (await focusedElement(main))?.world;
    if (world) await defaultAction.call(world, 'listenForShortcut', TIMEOUT_MS);
    return world;
  };
  const world = await tryWithin(TIMEOUT_MS, listen());
  if (!world) return false;
  press();
  return (await tryWithin(TIMEOUT_MS, defaultAction.call(world, 'wasShortcutPrevented'))) ?? false;
}

/** The wheel's point is in the main frame's viewport. */
export async function keepsWheel(main: Frame, { x, y, deltaX, deltaY, modifiers }: InputOf<'wheel'>): Promise<boolean> {
  const offer = async () => {
    const target = await elementAt(main, { x, y });
    if (!target) return false;
    const keys = { ctrlKey: Boolean(modifiers & CONTROL_BIT), metaKey: Boolean(modifiers & META_BIT) };
    const init = { clientX: target.point.x, clientY: target.point.y, deltaX, deltaY, ...keys };
    return defaultAction.call(target.world, 'offerWheel', target.id, init);
  };
  return (await tryWithin(TIMEOUT_MS, offer())) ?? false;
}
