// How `porthole stop` finds a host that is too stuck to answer. A link needs no room on the disk, as a file would.
import { readlink, rm, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { ignore } from '../abort.ts';
import { runFolder } from './control-socket.ts';

const linkPath = (home: string) => join(runFolder(home), 'pid');

/** For the host that holds the door. An embedded host gives no pid, as its process is not Porthole's to end. */
export async function notePid(home: string, pid: number | undefined): Promise<void> {
  await rm(linkPath(home), { force: true });
  // Windows lets few people make links.
  if (pid) await symlink(String(pid), linkPath(home)).catch(ignore);
}

/** It means something only while the door takes connections. */
export const notedPid = (home: string): Promise<number | undefined> => readlink(linkPath(home)).then(Number, ignore);
