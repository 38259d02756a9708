import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { replayJournal } from '../../../actors/runtime/journal/replay.ts';
import { PortholeError, systemCodeOf } from '../../../protocol/errors.ts';
import type { StateValue } from '../../../protocol/journal.ts';

/** `running.idle.suspended`, with parallel regions side by side. */
function describe(value: StateValue | undefined = ''): string {
  if (typeof value === 'string') return value;
  const regions = Object.entries(value).map(([name, inner]) => `${name}.${describe(inner)}`);
  return regions.length > 1 ? `(${regions.join(', ')})` : regions.join();
}

export async function replay(file: string, { json = false }: { json?: boolean }): Promise<void> {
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
