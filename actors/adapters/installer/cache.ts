import { mkdir, mkdtemp, readdir, rename, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { isExecutable } from '../../../protocol/config/search-path.ts';
import type { Program } from '../programs/programs.ts';
import { cachedFile } from '../programs/usual-places.ts';
import type { InstallContext } from './install-method.ts';

const SCRATCH_PREFIX = '.partial-';
const ABANDONED_AFTER_MS = 24 * 60 * 60_000;

const remove = (path: string) => rm(path, { recursive: true, force: true, maxRetries: 5 });

/**
 * Installs a program atomically. `prepare` works in a scratch folder, and returns the subfolder that holds `program`.
 * One rename moves that into the cache, so an interrupted or concurrent install never leaves a partial program.
 */
export async function addToCache(
  program: Program,
  { cache, machine, signal }: InstallContext,
  prepare: (scratch: string) => Promise<string>,
): Promise<void> {
  const file = cachedFile(program, machine);
  await inScratch(cache, async (scratch) => {
    const prepared = await prepare(scratch);
    signal.throwIfAborted();
    if (!isExecutable(join(prepared, file))) throw new Error(`the archive holds no program named ${file}`);
    await moveIn(prepared, join(cache, program), file);
  });
}

/** Runs `work` with a temporary folder on the cache's file system, so that results can be renamed into the cache. */
export async function inScratch(cache: string, work: (scratch: string) => Promise<void>): Promise<void> {
  await mkdir(cache, { recursive: true });
  await removeAbandoned(cache);
  const scratch = await mkdtemp(join(cache, SCRATCH_PREFIX));
  try {
    await work(scratch);
  } finally {
    await remove(scratch);
  }
}

async function moveIn(prepared: string, target: string, file: string): Promise<void> {
  try {
    await rename(prepared, target);
  } catch {
    // Either another install got there first, or a damaged copy is in the way.
    if (isExecutable(join(target, file))) return;
    await remove(target);
    await rename(prepared, target);
  }
}

/** Removes the scratch folders of installs that were killed. */
async function removeAbandoned(cache: string): Promise<void> {
  for (const name of await readdir(cache)) {
    if (!name.startsWith(SCRATCH_PREFIX)) continue;
    const stats = await stat(join(cache, name)).catch(() => undefined);
    if (stats && Date.now() - stats.mtimeMs > ABANDONED_AFTER_MS) await remove(join(cache, name));
  }
}
