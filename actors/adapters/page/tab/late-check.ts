// An exported test asserts one thing that the agent's last snapshot showed. Choosing it adds a quarter to the outline's
// time, so that is done after the reply.
import type { ElementCheck } from '../../../../protocol/replay.ts';
import { tryWithin } from '../cdp/waiting.ts';
import type { World } from '../frames/world.ts';

/** Time for the reply to reach its client. */
const DELAY_MS = 30;
const TIMEOUT_MS = 2_000;

type Found = ElementCheck | undefined;

export class LateCheck {
  /** The snapshots that wait for a check. All get that of the latest, as no other call came between them. */
  readonly #waiting: ((check: Promise<Found>) => void)[] = [];
  #world: World | undefined;
  #timer: NodeJS.Timeout | undefined;

  /** Call when `world` has been outlined with `isChecked`. Never rejects. */
  schedule(world: World): Promise<Found> {
    this.#world = world;
    this.#timer ??= setTimeout(() => this.flush(), DELAY_MS);
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  /** Call before anything that may change the page. The world runs its commands in order, so there is no need to wait. */
  flush(): void {
    if (!this.#world) return;
    const check = tryWithin(TIMEOUT_MS, this.#world.call('checkOfOutline'));
    for (const resolve of this.#waiting.splice(0)) resolve(check);
    clearTimeout(this.#timer);
    this.#world = this.#timer = undefined;
  }
}
