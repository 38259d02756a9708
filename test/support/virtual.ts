import { setImmediate as drainPromises } from 'node:timers/promises';
import { VirtualBus } from '../../sim/fakes/bus.ts';
import { VirtualClock } from '../../sim/fakes/clock.ts';

/** The simulator's clock and bus. `pass` lets that much time go by. */
export function virtualNetwork() {
  const clock = new VirtualClock();
  async function pass(ms) {
    const until = clock.now() + ms;
    for (await drainPromises(); clock.nextDeadline <= until; await drainPromises()) {
      clock.moveTo(clock.nextDeadline);
      clock.fireNext();
    }
    clock.moveTo(until);
  }
  return { clock, bus: new VirtualBus(clock), pass };
}
