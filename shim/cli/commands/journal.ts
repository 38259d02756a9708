import { once } from 'node:events';
import { journalReply } from '../../../protocol/control-messages.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import { askHost } from '../../../protocol/client/find-host.ts';
import { homeFolder } from '../../../protocol/config/home.ts';

const LINE_TIMEOUT_MS = 15_000;

/** Prints a stream of the journal. JetStream is the host's alone, so this starts one if none runs. */
export async function exportJournal({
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
  // As when `head` has read enough.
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
