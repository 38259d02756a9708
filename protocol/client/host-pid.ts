// How `porthole stop` finds a host that is too stuck to answer. The pid is kept as a symlink's target, which can be
// written even when the disk is full.
import { readlink, rm, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { ignore } from '../abort.ts';
import { runFolder } from './control-socket.ts';

const linkPath = (home: string) => join(runFolder(home), 'pid');

/**
 * Called by the host that holds the control socket. An embedded host passes no pid: its process belongs to the host
 * app.
 */
export async function notePid(home: string, pid: number | undefined): Promise<void> {
  await rm(linkPath(home), { force: true });
  // On Windows, most users may not create symlinks.
  if (pid) await symlink(String(pid), linkPath(home)).catch(ignore);
}

/** The pid is valid only while the control socket accepts connections. */
export const notedPid = (home: string): Promise<number | undefined> => readlink(linkPath(home)).then(Number, ignore);
