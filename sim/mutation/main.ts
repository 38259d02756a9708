// `npm run mutate`: removes each guard, action and transition of each chart in turn, and reports which removals go unnoticed.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Command, Option } from 'commander';
import { z } from 'zod';
import { charts } from '../../machines/charts.ts';
import { HARMLESS } from './harmless.ts';
import { hunt, survey } from './hunt.ts';
import { MUTANTS } from './mutants.ts';

const GOAL_PERCENT = 95;
/** The rule that noticed each mutant when it was last tried, or null. */
const RESULTS = 'node_modules/.cache/mutation-results.json';

const given = new Command('npm run mutate --')
  .option('--seed <n>', 'which random scenarios to play', '1')
  .option('--runs <n>', 'how many', '2000')
  .option('--steps <n>', 'how many steps to spend on one mutant', '50000')
  .addOption(new Option('--chart <names...>', 'try only these charts').choices(Object.keys(charts)))
  .option('--survivors', 'try only the mutants that no earlier run has noticed')
  .option('--harmless', 'try the mutants that are listed as harmless too')
  .option('--verbose', 'name the rule that notices each mutant')
  .parse()
  .opts();
const flag = z.boolean().optional();
const parsed = z
  .object({
    seed: z.coerce.number().int(),
    runs: z.coerce.number().int().min(1),
    steps: z.coerce.number().int().min(1),
    chart: z.array(z.string()).optional(),
  })
  .extend({ survivors: flag, harmless: flag, verbose: flag })
  .safeParse(given);
if (!parsed.success) {
  console.error(z.prettifyError(parsed.error));
  process.exit(2);
}
const options = parsed.data;

const readResults = () =>
  existsSync(RESULTS)
    ? z.record(z.string(), z.string().nullable()).parse(JSON.parse(readFileSync(RESULTS, 'utf8')))
    : {};

mkdirSync(dirname(RESULTS), { recursive: true });
const earlier = options.survivors ? readResults() : {};
const chosen = MUTANTS.filter(({ chart }) => options.chart?.includes(chart) ?? true);
const played = await survey(options.seed, options.runs);
const unnoticed = new Set<string>();

for (const mutant of chosen) {
  const { name } = mutant;
  if (earlier[name] || (name in HARMLESS && !options.harmless)) continue;
  const rule = await hunt(mutant, played, options.steps);
  writeFileSync(RESULTS, JSON.stringify({ ...readResults(), [name]: rule ?? null }));
  const tried = played.filter(({ reaches }) => reaches.has(name)).length;
  if (rule && (options.verbose || name in HARMLESS))
    console.log(`${name in HARMLESS ? 'Not harmless' : 'Noticed'}: ${name}\n  ${rule}`);
  if (rule || name in HARMLESS) continue;
  unnoticed.add(name);
  console.log(`Unnoticed, though ${tried} scenarios reach it: ${name}`);
}

const counted = chosen.filter(({ name }) => !(name in HARMLESS)).length;
const percent = (100 * (counted - unnoticed.size)) / counted;
console.log(
  `${counted - unnoticed.size} of ${counted} mutants were noticed (${percent.toFixed(1)}%). ${chosen.length - counted} more are harmless.`,
);
if (percent < GOAL_PERCENT) process.exitCode = 1;
