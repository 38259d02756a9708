import { randomInt } from 'node:crypto';
import type { Command } from 'commander';
import { ownCommand } from '../../../protocol/config/own-command.ts';
import { wholeNumber } from '../common/options.ts';

interface SimOptions {
  seed?: number;
  runs: number;
  path?: string;
  json?: boolean;
}

export function simCommand(program: Command): void {
  program
    .command('sim')
    .description("Test Porthole's own logic on random scenarios, with a simulated browser and clock.")
    .option('--seed <n>', 'the same seed repeats the same run (default: random)', wholeNumber(-Infinity))
    .option('--runs <n>', 'the number of scenarios', wholeNumber(1), 200)
    .option('--path <path>', 'rerun a failed scenario, by the path that its failure printed')
    .option('--json', 'print only the JSON summary on standard output')
    .action(async (options: SimOptions) => {
      if (!(await sim(options))) process.exitCode = 1;
    });
}

/** Returns whether every invariant held. The last line printed is always the summary, as JSON. */
async function sim({ seed = randomInt(2 ** 31), runs, path, json = false }: SimOptions): Promise<boolean> {
  const { simulateOnAllCores } = await import('../../../sim/parallel.ts');
  const showProgress = (done: number) => process.stderr.write(`Run ${done} of ${runs}\r`);
  const { coverage, failure, ...summary } = await simulateOnAllCores({
    seed,
    runs,
    path,
    onRun: process.stderr.isTTY ? showProgress : undefined,
  });
  const print = json ? console.error : console.log;

  if (failure) {
    print(`${failure.timeline.join('\n')}\n\nBroken: ${failure.invariant}\n        ${failure.message}`);
    print(`Repeat it with: ${ownCommand(`sim --seed ${seed} --runs 1 --path ${failure.path}`)}`);
  } else {
    print(`Seed ${seed}: every rule held.`.padEnd(30));
    for (const [what, { reached, of, missed }] of Object.entries({ ...coverage })) {
      print([`Reached ${reached} of ${of} ${what}${missed.length ? ', but not:' : '.'}`, ...missed].join('\n  '));
    }
  }
  console.log(JSON.stringify(summary));
  return !failure;
}
