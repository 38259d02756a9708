// An image as one file: a gzipped tar of its four files. The system's tar is used, as it keeps the disk sparse.
import { lstat, rename, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { IMAGE_FILES, type Image } from '../../sidecar/microvm/image.ts';
import { fetchFile } from '../transfer.ts';
import { runCommand, type InstallContext } from '../install-method.ts';

const MEMBERS = Object.values(IMAGE_FILES);

/** `source` is a file or an http(s) URL. Only the image's own files are extracted, and each must be a regular file. */
export async function importImage(
  source: string,
  target: string,
  scratch: string,
  context: InstallContext,
): Promise<void> {
  const isUrl = /^https?:\/\//i.test(source);
  const archive = isUrl ? join(scratch, 'image.tar.gz') : resolve(source);
  if (isUrl) await fetchFile(source, archive, context);
  await runCommand(['tar', '-xof', archive, '-C', target, ...MEMBERS], context);
  for (const name of MEMBERS) {
    if (!(await lstat(join(target, name))).isFile()) throw new Error(`its ${name} is not a plain file`);
  }
}

export async function exportImage({ folder }: Image, file: string, context: InstallContext): Promise<void> {
  const draft = `${resolve(file)}.${process.pid}.part`;
  try {
    await runCommand(['tar', '-cSzf', draft, '-C', folder, ...MEMBERS], context);
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
}
