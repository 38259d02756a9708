import { randomUUID } from 'node:crypto';
import { constants, createWriteStream, existsSync, realpathSync } from 'node:fs';
import { mkdir, mkdtemp, open, rename, rm } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, isAbsolute, join, parse, relative, resolve, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';
import type { AgentFiles, Bytes } from '../../protocol/agent-files.ts';
import { messageOf, PortholeError, systemCodeOf } from '../../protocol/errors.ts';

const IMAGE = /\.(png|jpe?g|webp)$/i;
const MAX_NAME_CHARS = 60;

const blocked = (path: string, why: string, advice: string) =>
  new PortholeError('BLOCKED_BY_POLICY', `${JSON.stringify(path)} ${why}. ${advice}`);

function isWithin(folder: string, path: string): boolean {
  const subpath = relative(folder, path);
  return subpath !== '..' && !subpath.startsWith(`..${sep}`) && !isAbsolute(subpath);
}

/** Resolves the symlinks in a path, even if its last parts do not exist yet. */
function realPathOf(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(realPathOf(dirname(path)), basename(path));
}

/** The only code that opens a path that an agent names. */
export function workspaceFiles({ folder, home }: { folder: string; home: string }): AgentFiles {
  let downloads: Promise<string> | undefined;

  function permitted(named: string): string {
    if (folder === parse(folder).root || folder === realPathOf(homedir())) {
      throw blocked(
        folder,
        'is the root or home folder, which is never a workspace folder',
        'Start Porthole in a project folder.',
      );
    }
    const path = realPathOf(resolve(folder, /^file:/i.test(named) ? fileURLToPath(named) : named));
    const useAnother = `Use a file under ${folder}.`;
    if (!isWithin(folder, path)) throw blocked(named, 'is outside the workspace folder', useAnother);
    if (isWithin(realPathOf(home), path)) throw blocked(named, "is in Porthole's own home", useAnother);
    if (
      relative(folder, path)
        .split(sep)
        .some((part) => part.startsWith('.'))
    ) {
      throw blocked(named, 'is a dot-file, or in a dot-folder', 'Those often hold secrets; use another file.');
    }
    return path;
  }

  return {
    read: (named) =>
      withErrorContext(`${JSON.stringify(named)} cannot be read`, async () => {
        const path = permitted(named);
        const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
        if ((await file.stat()).isFile())
          return { path: relative(folder, path).replaceAll(sep, '/'), bytes: file.createReadStream() };
        await file.close();
        throw new Error('it is not a file');
      }),

    save: (named, bytes) =>
      withErrorContext(`${JSON.stringify(named)} cannot be written`, async () => {
        const path = permitted(named);
        if (existsSync(path) && !IMAGE.test(path))
          throw new Error('it exists and is not an image, so it was left as it is');
        await mkdir(dirname(path), { recursive: true });
        return writeAtomically(path, bytes);
      }),

    keepDownload: (name, bytes) =>
      withErrorContext('The download cannot be kept', async () => {
        const kept = await (downloads ??= mkdtemp(join(tmpdir(), 'porthole-downloads-')));
        // A folder each, so that two downloads with one name both keep it.
        return writeAtomically(join(await mkdtemp(join(kept, 'n')), safeFileName(name)), bytes);
      }),
  };
}

/** A page chooses a download's name, so separators and leading dots are removed. */
function safeFileName(name: string): string {
  const plain = name
    .toWellFormed()
    .replace(/[\p{Cc}/\\:*?"<>|]/gu, '_')
    .replace(/^[. ]+/, '');
  return Array.from(plain).slice(-MAX_NAME_CHARS).join('') || 'download';
}

/** A failed transfer leaves the old file intact. */
async function writeAtomically(path: string, bytes: Bytes): Promise<string> {
  const draft = join(dirname(path), `.${randomUUID()}.part`);
  try {
    await pipeline(bytes, createWriteStream(draft, { flags: 'wx' }));
    await rename(draft, path);
    return path;
  } finally {
    await rm(draft, { force: true });
  }
}

async function withErrorContext<Result>(failure: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof PortholeError) throw error;
    const why = systemCodeOf(error) === 'ENOENT' ? 'there is no such file' : messageOf(error);
    throw new PortholeError(
      'INVALID_ARGUMENT',
      `${failure}: ${why}. Check the path, which starts from the workspace folder.`,
    );
  }
}
