import type { Runs } from '../run/runs.ts';
import type { Browsers } from '../vm/browsers.ts';
import type { Journal } from './journal/journal.ts';
import type { EventBus } from './event-bus.ts';
import type { HostDeps } from '../host/supervisor/host-deps.ts';
import type { ActorSystem } from './system.ts';

/** What all the actors of one host share. */
export interface Runtime extends HostDeps {
  events: EventBus;
  journal: Journal;
  system: ActorSystem;
  browsers: Browsers;
  runs: Runs;
}

/** A host has one `host` actor and one `pool`. */
export const SINGLETON = 'main';
