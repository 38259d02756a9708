import type { Clock } from '../../protocol/clock.ts';
import type { Report } from '../../protocol/errors.ts';
import type { Timings } from '../../protocol/timings.ts';
import type { EventBus } from './event-bus.ts';
import type { Journal } from './journal/journal.ts';
import type { ActorSystem } from './system.ts';

/** What every actor needs in order to run. Browsers, models and settings are passed to those that use them. */
export interface Runtime {
  clock: Clock;
  timings: Timings;
  /** Returns a new id: `prefix`, then `length` random characters. */
  newId: (prefix: string, length: number) => string;
  report: Report;
  events: EventBus;
  journal: Journal;
  system: ActorSystem;
}

/** The id of an actor of which a host has only one, such as `host` and `pool`. */
export const SINGLETON = 'main';
