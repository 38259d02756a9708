import { randomUUID } from 'node:crypto';
import { constants, createWriteStream, existsSync, mkdirSync, statfsSync } from 'node:fs';
import { mkdir, open, rm, utimes } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { SidecarFiles } from './sidecar.ts';

/** Chromium creates a Unix socket in its temporary folder, and a socket's path is limited to about 100 bytes. */
const MAX_TEMP_PATH_BYTES = 36;

function scratchPath(id: string): string {
  const fits = process.platform === 'win32' || Buffer.byteLength(tmpdir()) <= MAX_TEMP_PATH_BYTES;
  return join(fits ? tmpdir() : '/tmp', `porthole-${id}`);
}

/** Creates the folder that holds all of a sidecar's files on this machine's disk. */
export function makeScratch(id: string): string {
  const folder = scratchPath(id);
  for (const name of ['', 'downloads', 'uploads']) mkdirSync(join(folder, name), { mode: 0o700 });
  return folder;
}

/** Retries for about 4 s, as Windows keeps a file locked for a while after its process has ended. */
export const removeScratch = (id: string): Promise<void> =>
  rm(scratchPath(id), { recursive: true, force: true, maxRetries: 20, retryDelay: 20 });

/** The files in a scratch folder, which Chromium sees at `seenAs`. */
export function scratchFiles(folder: string, seenAs: string): SidecarFiles {
  return {
    downloadFolder: join(seenAs, 'downloads'),

    freeBytes() {
      const disk = existsSync(folder) ? statfsSync(folder) : undefined;
      return disk && disk.bavail * disk.bsize;
    },

    async readDownload(name) {
      // A compromised Chromium could plant a symlink or a FIFO in this folder.
      const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
      const file = await open(join(folder, 'downloads', basename(name)), flags);
      if ((await file.stat()).isFile()) return file.createReadStream();
      await file.close();
      throw new Error('The download is not an ordinary file');
    },

    async putUpload(name, bytes, within = randomUUID(), modifiedAt) {
      const own = join('uploads', within);
      await mkdir(join(folder, own), { recursive: true });
      const path = join(folder, own, basename(name));
      await pipeline(bytes, createWriteStream(path));
      if (modifiedAt !== undefined) await utimes(path, new Date(), new Date(modifiedAt));
      return join(seenAs, own, basename(name));
    },
  };
}
