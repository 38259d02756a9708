import type { Runs } from '../run/runs.ts';
import type { Browsers } from '../vm/browsers.ts';
import type { Journal } from './journal/journal.ts';
import type { Post } from './event-bus.ts';
import type { Surroundings } from '../host/supervisor/host-deps.ts';
import type { System } from './system.ts';

/** What all the actors of one host share. */
export interface Runtime extends Surroundings {
  post: Post;
  journal: Journal;
  system: System;
  browsers: Browsers;
  runs: Runs;
}

/** A host has one `host` actor and one `pool`. */
export const ONLY = 'main';
