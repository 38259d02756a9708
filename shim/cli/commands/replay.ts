import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import { PortholeError, systemCodeOf } from '../../../protocol/errors.ts';
import type { StateValue } from '../../../protocol/journal.ts';

export function replayCommand(program: Command): void {
  program
    .command('replay')
    .description('Print the state of each browser and tab at the end of a journal file.')
    .argument('<file>', 'the output of "porthole journal", or - for standard input')
    .option('--json', 'print each state with its context, as JSON')
    .action(replay);
}

/** Formats a state as `running.idle.suspended`, with parallel regions in parentheses. */
function describe(value: StateValue | undefined = ''): string {
  if (typeof value === 'string') return value;
  const regions = Object.entries(value).map(([name, inner]) => [name, describe(inner)].filter(Boolean).join('.'));
  return regions.length > 1 ? `(${regions.join(', ')})` : regions.join();
}

async function replay(file: string, { json = false }: { json?: boolean }): Promise<void> {
  const { replayJournal } = await import('../../../actors/runtime/journal/replay.ts');
  const input = file === '-' ? process.stdin : createReadStream(file);
  const states = await replayJournal(createInterface({ input, crlfDelay: Infinity })).catch((error: unknown) => {
    const code = error instanceof PortholeError ? undefined : systemCodeOf(error);
    throw code
      ? new PortholeError(
          'INVALID_ARGUMENT',
          `${file} cannot be read (${code}). Give a file that "porthole journal" wrote.`,
        )
      : error;
  });
  if (json) return console.log(JSON.stringify(states));
  const width = Object.keys(states).reduce((widest, actor) => Math.max(widest, actor.length), 0);
  for (const [actor, { value, ended, incomplete }] of Object.entries(states)) {
    const notes = [ended && ' (ended)', incomplete && ' (later records are missing)'].filter(Boolean).join('');
    console.log(`${actor.padEnd(width)}  ${describe(value)}${notes}`);
  }
}
