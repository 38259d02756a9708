import fc from 'fast-check';
import { RULES } from '../invariants/index.ts';
import { journalReplays } from '../invariants/settling.ts';
import { Run } from '../run.ts';
import { scenarios } from '../scenarios/scenarios.ts';
import type { Action } from '../world/actions.ts';
import { SIMULATED_TIMINGS } from '../world/world.ts';
import { watchingMutants, type Mutant } from './mutants.ts';

/** Replay uses the unchanged charts, so it would notice every mutant without showing that any rule does. */
const RULES_OF_FACT = RULES.filter((rule) => rule !== journalReplays);

interface Played {
  actions: Action[];
  steps: number;
  /** The names of the mutants that would behave differently in this scenario. */
  reaches: Set<string>;
}

/** Plays random scenarios on the unchanged charts. Returns them, shortest first. */
export async function survey(seed: number, runs: number): Promise<Played[]> {
  const played = [];
  for (const actions of fc.sample(fc.noBias(scenarios(SIMULATED_TIMINGS)), { seed, numRuns: runs })) {
    const reaches = new Set<string>();
    const run = new Run({ patches: watchingMutants((name) => reaches.add(name)) }, RULES_OF_FACT);
    const violation = await run.play(actions);
    if (violation) throw new Error(`The unchanged charts break "${violation.invariant}": ${violation.message}`);
    played.push({ actions, steps: run.steps, reaches });
  }
  return played.sort((one, other) => one.steps - other.steps);
}

/**
 * Returns the first rule that the mutant breaks within `maxSteps`, if any. That scenario moves to the front, as it often notices
 * the next mutant too.
 */
export async function hunt(
  { name, patches }: Mutant,
  played: Played[],
  maxSteps = Infinity,
): Promise<string | undefined> {
  let spent = 0;
  for (const [index, { actions, reaches, steps }] of played.entries()) {
    if (!reaches.has(name)) continue;
    if ((spent += steps) > maxSteps) break;
    const violation = await new Run({ patches }, RULES_OF_FACT).play(actions);
    if (!violation) continue;
    played.unshift(...played.splice(index, 1));
    return violation.invariant;
  }
  return undefined;
}
