import { once } from 'node:events';
import type { Command } from 'commander';
import { journalReply } from '../../../protocol/control-messages.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import { askHost } from '../../../protocol/client/find-host.ts';
import { homeFolder } from '../../../protocol/config/home.ts';

const LINE_TIMEOUT_MS = 15_000;

export function journalCommand(program: Command): void {
  program
    .command('journal')
    .description('Print the journal, as JSON Lines.')
    .option('-f, --follow', 'keep printing new events')
    .option('--activity', 'print the tool calls made in running browsers instead')
    .action(exportJournal);
}

/** Prints one of the journal's streams. Only the host can read JetStream, so this starts a host if none runs. */
async function exportJournal({
  follow = false,
  activity = false,
}: {
  follow?: boolean;
  activity?: boolean;
}): Promise<void> {
  const { control } = await askHost(homeFolder(), process.env, {
    type: 'journal',
    stream: activity ? 'activity' : 'lifecycle',
    follow,
  });
  // Exit quietly on a broken pipe, as when `head` has read enough.
  process.stdout.on('error', () => process.exit());
  try {
    for (let answer; (answer = await control.nextAnswer(follow ? undefined : LINE_TIMEOUT_MS)) !== undefined;) {
      const { line } = journalReply.parse(answer);
      if (line === undefined) return;
      if (!process.stdout.write(`${line}\n`)) await once(process.stdout, 'drain');
    }
    if (!follow)
      throw new PortholeError('HOST_UNAVAILABLE', 'The host stopped before the end of the journal. Export it again.');
  } finally {
    control.close();
  }
}
