import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import type { Reach } from './coverage.ts';
import { joinDigests, simulate, type Simulation, type SimulationOptions } from './simulate.ts';

/** Fewer runs than this do not repay a thread's startup cost. */
const MIN_RUNS_PER_THREAD = 40;
const MAX_THREADS = 8;

function joinReaches([first, ...others]: Reach[]): Reach {
  const { of = 0, missed: byFirst = [] } = first ?? {};
  const missed = byFirst.filter((name) => others.every((other) => other.missed.includes(name)));
  return { reached: of - missed.length, of, missed };
}

/** Returns the same result as `simulate`, with the scenarios divided among worker threads. */
export async function simulateOnAllCores(
  options: Pick<SimulationOptions, 'seed' | 'runs' | 'path' | 'onRun'>,
): Promise<Simulation> {
  const { seed, runs, path, onRun } = options;
  const of = Math.min(availableParallelism(), MAX_THREADS, Math.floor(runs / MIN_RUNS_PER_THREAD));
  if (of < 2 || path !== undefined) return simulate(options);

  let done = 0;
  const workers = Array.from(
    { length: of },
    (_, index) =>
      new Worker(new URL('./sim-worker.js', import.meta.url), {
        workerData: { seed, runs, share: { index, of } },
        resourceLimits: { maxYoungGenerationSizeMb: 96 },
      }),
  );
  const shareOf = (worker: Worker) =>
    new Promise<Simulation>((resolve, reject) => {
      worker.on('error', reject).on('message', (share: Simulation | undefined) => {
        if (!share) onRun?.((done += 1));
        else if (share.failure) reject(new Error(share.failure.message));
        else resolve(share);
      });
    });
  const shares = await Promise.all(workers.map(shareOf)).catch(() => undefined);
  await Promise.all(workers.map((worker) => worker.terminate()));
  // Rerun a failure on one thread: which failure is first, and what it shrinks to, must not depend on scheduling.
  if (!shares) return simulate(options);

  return {
    runs,
    steps: shares.reduce((sum, { steps }) => sum + steps, 0),
    violations: 0,
    digest: shares.map(({ digest }) => digest).reduce(joinDigests),
    coverage: {
      states: joinReaches(shares.map(({ coverage }) => coverage.states)),
      transitions: joinReaches(shares.map(({ coverage }) => coverage.transitions)),
    },
  };
}
