import { setImmediate as drainPromises } from 'node:timers/promises';
import type { Instruments } from '../actors/runtime/system.ts';
import { messageOf } from '../protocol/errors.ts';
import type { Timings } from '../protocol/timings.ts';
import type { Action } from './world/actions.ts';
import { settleFleet } from './world/fleet-settling.ts';
import { RULES } from './invariants/index.ts';
import type { Invariant, Watcher } from './invariants/invariant.ts';
import { applyPageAction, injectFault } from './world/faults.ts';
import { applyInstallAction } from './world/installs.ts';
import { SIMULATED_TIMINGS, World } from './world/world.ts';

/** More steps than this between two actions means a livelock. */
const MAX_STEPS_PER_WAIT = 50_000;

export interface RunOptions extends Instruments {
  timings?: Partial<Timings>;
  /** Invariants to check in addition to the lifecycle rules. */
  invariants?: Invariant[];
}

class Violation extends Error {
  constructor(
    readonly invariant: string,
    message: string,
  ) {
    super(message);
  }
}

/** Plays actions in one world. A step is one action, one message or one timer, and every invariant is checked after each. */
export class Run {
  readonly world: World;
  steps = 0;
  readonly #watchers: [string, Watcher][];
  #factsSeen = 0;

  constructor({ timings, invariants = [], ...instruments }: RunOptions, rules = RULES) {
    this.world = new World({ ...SIMULATED_TIMINGS, ...timings }, instruments);
    this.#watchers = [...rules, ...invariants].map((invariant) => [invariant.name, invariant.watch(this.world)]);
  }

  /** Plays a whole scenario, and lets everything settle. Returns the first violation, if there is one. */
  async play(actions: Action[]): Promise<Violation | undefined> {
    try {
      for (const action of actions) await this.perform(action);
      await this.settle();
      return undefined;
    } catch (error) {
      if (error instanceof Violation) return error;
      throw error;
    }
  }

  async perform(action: Action): Promise<void> {
    const { world } = this;
    if (world.clock.nextDeadline <= world.now) world.isCalm = false;
    if (action.do === 'wait' || action.do === 'jump') {
      const deadlines = world.clock.deadlines();
      const until =
        action.do === 'wait'
          ? world.now + action.ms
          : (deadlines[action.nth % deadlines.length] ?? world.now) + action.offsetMs;
      return this.#runUntil(Math.max(until, world.now), action.hurry);
    }
    await this.#step(() => {
      const position = world.facts.length;
      // Only an action that had an effect is recorded, and it is inserted before its consequences.
      if (this.#apply(action)) world.facts.splice(position, 0, { type: 'action', action, at: world.now });
    });
    if (!action.hurry) await this.#runUntil(world.now);
  }

  /** Stops the faults, disconnects the people and then the agents, and runs the remaining timers. */
  async settle(): Promise<void> {
    const { world } = this;
    const { destroyMs, downloadMs, requestMs, viewerMs, idleExitMs, timelineMs } = world.timings;
    world.bus.fates = [];
    world.bootFaults.length = 0;
    if (world.disk.isFull) await this.perform({ do: 'freeDisk' });
    const [unserved] = await settleFleet(world, (action) => this.perform(action));
    if (unserved)
      throw new Violation('Fleet: once faults stop, every workspace finds a host', `nobody serves ${unserved}`);
    for (const { workspace, name } of [...world.people.viewers.values()])
      await this.perform({ do: 'leave', workspace, viewer: name });

    // A spare may be started for the last browser to go, and it takes as long again to expire.
    await this.#runUntil(
      world.now + 2 * world.longestCallMs + Math.max(downloadMs, requestMs) + 2 * viewerMs + 3 * destroyMs,
    );
    this.#check((watcher) => watcher.onSettled?.());
    await this.#step(() => world.agents.disconnectAll());
    await this.#runUntil(world.now + world.timings.resultMs + idleExitMs + timelineMs + world.longestCallMs);
    this.#check((watcher) => watcher.onEnd?.());
  }

  #apply(action: Exclude<Action, { do: 'wait' | 'jump' }>): boolean {
    switch (action.do) {
      case 'connect':
      case 'disconnect':
      case 'loseLink':
      case 'call':
      case 'cancel':
        this.world.agents.perform(action);
        return true;
      case 'openDialog':
      case 'closeDialog':
      case 'popUp':
      case 'closeTab':
      case 'crashTab':
      case 'download':
      case 'finishDownload':
      case 'blur':
      case 'slowRequest':
      case 'finishRequest':
        return applyPageAction(this.world, action);
      case 'crashBrowser':
      case 'hangBrowser':
      case 'spoilBoot':
      case 'loseMessages':
      case 'delayMessages':
      case 'repeatMessages':
      case 'killHost':
      case 'stopHost':
      case 'fillDisk':
      case 'freeDisk':
      case 'loseJournal':
      case 'stallBus':
        return injectFault(this.world, action);
      case 'task':
        return this.world.tasks.perform(action);
      case 'install':
        return applyInstallAction(this.world, action);
      case 'fleet':
        return this.world.fleet.perform(action);
      case 'auditJournal':
        return true;
      default:
        return this.world.people.perform(action);
    }
  }

  /** With `hurry`, the timers due at exactly `time` are left until after the next action. */
  async #runUntil(time: number, hurry = false): Promise<void> {
    const { clock } = this.world;
    for (let steps = 0; clock.nextDeadline < time || (clock.nextDeadline === time && !hurry); steps += 1) {
      if (steps > MAX_STEPS_PER_WAIT)
        throw new Violation('The world comes to rest', `${steps} steps have not led anywhere`);
      this.#moveTo(clock.nextDeadline);
      await this.#step(() => clock.fireNext());
    }
    if (this.#moveTo(time)) await this.#step(() => undefined);
  }

  #moveTo(time: number): boolean {
    const { world } = this;
    if (time === world.now) return false;
    world.clock.moveTo(time);
    if (!world.areEventsDelivered) world.eventsLateAt = time;
    this.#check((watcher) => watcher.onTime?.());
    return true;
  }

  async #step(act: () => void): Promise<void> {
    act();
    await drainPromises();
    this.steps += 1;
    const facts = this.world.facts.slice(this.#factsSeen);
    this.#factsSeen += facts.length;
    this.#check((watcher) => {
      for (const fact of facts) watcher.onFact?.(fact);
      watcher.afterStep?.();
    });
  }

  #check(check: (watcher: Watcher) => void): void {
    for (const [name, watcher] of this.#watchers) {
      try {
        check(watcher);
      } catch (error) {
        throw new Violation(name, messageOf(error));
      }
    }
  }
}
