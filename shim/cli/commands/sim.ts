import { randomInt } from 'node:crypto';
import { ownCommand } from '../../../protocol/config/own-command.ts';
import { simulateOnAllCores } from '../../../sim/parallel.ts';

export interface SimOptions {
  seed?: number;
  runs: number;
  path?: string;
  json?: boolean;
}

/** Gives whether every rule held. The last line is always the summary, as JSON. */
export async function sim({ seed = randomInt(2 ** 31), runs, path, json = false }: SimOptions): Promise<boolean> {
  const showProgress = (done: number) => process.stderr.write(`Run ${done} of ${runs}\r`);
  const { coverage, failure, ...summary } = await simulateOnAllCores({
    seed,
    runs,
    path,
    onRun: process.stderr.isTTY ? showProgress : undefined,
  });
  const say = json ? console.error : console.log;

  if (failure) {
    say(`${failure.timeline.join('\n')}\n\nBroken: ${failure.invariant}\n        ${failure.message}`);
    say(`Repeat it with: ${ownCommand(`sim --seed ${seed} --runs 1 --path ${failure.path}`)}`);
  } else {
    say(`Seed ${seed}: every rule held.`.padEnd(30));
    for (const [what, { reached, of, missed }] of Object.entries({ ...coverage })) {
      say([`Reached ${reached} of ${of} ${what}${missed.length ? ', but not:' : '.'}`, ...missed].join('\n  '));
    }
  }
  console.log(JSON.stringify(summary));
  return !failure;
}
