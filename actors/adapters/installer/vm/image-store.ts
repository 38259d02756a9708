import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readlink, rename, rm, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { ignore } from '../../../../protocol/abort.ts';
import { imageLink } from '../../sidecar/microvm/image.ts';
import { inScratch } from '../cache.ts';
import type { InstallContext } from '../install-method.ts';

const IMAGE_FOLDER = /^vm-[\da-f-]{36}$/;

const remove = (path: string) => rm(path, { recursive: true, force: true });

/**
 * Replaces the image atomically. `prepare` fills `target`, and one rename makes that the image, so a failed,
 * interrupted or concurrent install always leaves a complete one. Running VMs keep the old image's files open.
 */
export function replaceImage(
  context: InstallContext,
  prepare: (target: string, scratch: string) => Promise<void>,
): Promise<void> {
  const { cache, signal } = context;
  return inScratch(cache, async (scratch) => {
    const name = `vm-${randomUUID()}`;
    await mkdir(join(scratch, name));
    await prepare(join(scratch, name), scratch);
    signal.throwIfAborted();
    await symlink(name, join(scratch, 'link'));
    await rename(join(scratch, name), join(cache, name));
    const replaced = await readlink(imageLink(cache)).catch(ignore);
    await rename(join(scratch, 'link'), imageLink(cache));
    if (replaced && IMAGE_FOLDER.test(replaced)) await remove(join(cache, replaced));
  });
}

/** Returns whether there was an image to remove. */
export async function removeImage(cache: string): Promise<boolean> {
  const images = ((await readdir(cache).catch(ignore)) ?? []).filter((name) => IMAGE_FOLDER.test(name));
  for (const path of [imageLink(cache), ...images.map((name) => join(cache, name))]) await remove(path);
  return images.length > 0;
}
