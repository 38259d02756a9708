import { createHash } from 'node:crypto';
import fc from 'fast-check';
import type { Action } from './world/actions.ts';
import { checkActions } from './world/check-actions.ts';
import { checkRunOptions } from './check-options.ts';
import { Coverage, type CoverageReport } from './coverage.ts';
import { Run, type RunOptions } from './run.ts';
import { scenarios } from './scenarios/scenarios.ts';
import { timelineOf } from './timeline.ts';
import { SIMULATED_TIMINGS } from './world/world.ts';

export interface Failure {
  invariant: string;
  message: string;
  /** The scenario, which `play` repeats. */
  actions: Action[];
  timeline: string[];
}

export interface Outcome {
  steps: number;
  timeline: string[];
  failure?: Failure;
}

/** Plays one scenario on the production actors, and then lets everything settle. */
export async function play(actions: Action[], options: RunOptions = {}): Promise<Outcome> {
  checkActions(actions);
  const run = new Run(checkRunOptions(options, 'play'));
  const violation = await run.play(actions);
  const timeline = timelineOf(run.world.facts);
  const failure = violation && { invariant: violation.invariant, message: violation.message, actions, timeline };
  return { steps: run.steps, timeline, failure };
}

export interface SimulationOptions extends Omit<RunOptions, 'inspect'> {
  seed: number;
  runs: number;
  /** From a failure's `path`: goes straight to that scenario. */
  path?: string;
  /** Whether to look for the smallest scenario that still fails. Defaults to true. */
  shrink?: boolean;
  /** Actions to play before each random scenario. */
  opening?: Action[];
  /** Plays only every `of`th scenario, from `index` on. */
  share?: { index: number; of: number };
  onRun?: (done: number) => void;
}

export interface Simulation {
  runs: number;
  steps: number;
  violations: number;
  /** A hash of all that happened. The same seed always produces the same digest. */
  digest: string;
  coverage: CoverageReport;
  failure?: Failure & { path: string };
}

/** Commutative and associative, so the digest does not depend on how the runs are ordered or grouped. */
export const joinDigests = (one: string, other: string): string =>
  (BigInt(`0x${one}`) ^ BigInt(`0x${other}`)).toString(16).padStart(16, '0');

/** Plays random scenarios until one breaks an invariant, which it then shrinks. */
export async function simulate(options: SimulationOptions): Promise<Simulation> {
  const { seed, runs, path, shrink = true, opening = [], share = { index: 0, of: 1 }, onRun } = options;
  const runOptions = checkRunOptions(options, 'simulate', [
    'seed',
    'runs',
    'path',
    'shrink',
    'opening',
    'share',
    'onRun',
  ]);
  checkActions(opening);
  const coverage = new Coverage();
  let [drawn, done, steps, digest] = [0, 0, 0, '0'];
  let smallest: Failure | undefined;

  const holds = async (actions: Action[]) => {
    if (!smallest && drawn++ % share.of !== share.index) return true;
    const outcome = await play([...opening, ...actions], { ...runOptions, inspect: coverage.inspect });
    if (!smallest) {
      steps += outcome.steps;
      const hash = createHash('sha256').update([drawn, outcome.steps, ...outcome.timeline].join('\n'));
      digest = joinDigests(digest, hash.digest('hex').slice(0, 16));
      done += 1;
      onRun?.(done);
    }
    smallest = outcome.failure ?? smallest;
    return !outcome.failure;
  };
  const property = fc.asyncProperty(scenarios({ ...SIMULATED_TIMINGS, ...runOptions.timings }), holds);
  const result = await fc.check(property, {
    seed,
    numRuns: runs,
    endOnFailure: !shrink || path !== undefined,
    plugins: [fc.unbiased()],
    ...(path && { path }),
  });
  if (result.failed && !smallest) throw result.errorInstance;

  return {
    runs: result.numRuns,
    steps,
    violations: smallest ? 1 : 0,
    digest,
    coverage: coverage.report(),
    failure: smallest && { ...smallest, path: result.counterexamplePath ?? '' },
  };
}
