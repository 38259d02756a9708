import { existsSync, statfsSync } from 'node:fs';
import { join } from 'node:path';

const MIN_FREE_BYTES = 16 * 2 ** 20;

export const journalFolder = (home: string): string => join(home, 'journal');
export const damagedJournalFolder = (home: string): string => join(home, 'journal.damaged');

/** The folder of a damaged journal that was set aside, until the person deletes it. */
export const damagedJournalIn = (home: string): string | null =>
  existsSync(damagedJournalFolder(home)) ? damagedJournalFolder(home) : null;

/** Whether nats-server may write under `folder`. Version 2.9 deadlocks on a write that fails. */
export function hasRoom(folder: string): boolean {
  if (!existsSync(folder)) return false;
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize >= MIN_FREE_BYTES;
}
