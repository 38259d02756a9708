export type { Action } from './world/actions.ts';
export type { CoverageReport } from './coverage.ts';
export type { CallRecord, Fact } from './world/facts.ts';
export { must, type Invariant, type Watcher } from './invariants/invariant.ts';
export type { RunOptions } from './run.ts';
export { play, simulate, type Failure, type Outcome, type Simulation, type SimulationOptions } from './simulate.ts';
export type { World } from './world/world.ts';
export { DEFAULT_TIMINGS, type Timings } from '../protocol/timings.ts';
