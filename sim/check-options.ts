import { charts } from '../machines/charts.ts';
import { checkNames, checkTimings } from '../protocol/check-options.ts';
import type { Invariant, Watcher } from './invariants/invariant.ts';
import type { RunOptions } from './run.ts';

const RUN_OPTIONS: (keyof RunOptions)[] = ['timings', 'invariants', 'patches', 'inspect'];
const HOOKS: (keyof Watcher)[] = ['onTime', 'onFact', 'afterStep', 'onSettled', 'onEnd'];

/** A watcher may have members of its own, so only those that are named like a hook are checked. */
const withCheckedHooks = (invariant: Invariant): Invariant => ({
  name: invariant.name,
  watch(world) {
    const watcher = invariant.watch(world);
    const hooks = Object.entries(watcher).filter(
      ([key, value]) => /^(on|after)/.test(key) && typeof value === 'function',
    );
    checkNames(Object.fromEntries(hooks), HOOKS, 'a hook', `The invariant ${JSON.stringify(invariant.name)}`);
    return watcher;
  },
});

/** Throws for a misspelt option, timing, chart or hook, with which a test would pass by checking nothing. */
export function checkRunOptions(options: RunOptions, source: string, otherNames: string[] = []): RunOptions {
  checkNames(options, [...RUN_OPTIONS, ...otherNames], 'an option', source);
  const { timings, invariants, patches, inspect } = options;
  checkNames(patches ?? {}, Object.keys(charts), 'a chart', source);
  return { timings: checkTimings(timings, source), invariants: invariants?.map(withCheckedHooks), patches, inspect };
}
