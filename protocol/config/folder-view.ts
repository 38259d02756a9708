import { statSync } from 'node:fs';
import { homedir } from 'node:os';

/**
 * Two processes that get the same text for a folder find the same project from it. In a container, one path can be another
 * folder.
 */
export function viewOfFolder(folder: string): string {
  const { dev, ino } = statSync(folder, { bigint: true });
  return `${dev} ${ino} ${homedir()}`;
}
