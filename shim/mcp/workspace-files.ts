import { constants, existsSync, lstatSync, realpathSync } from 'node:fs';
import { mkdir, open, opendir } from 'node:fs/promises';
import { basename, dirname, extname, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { fileExists, MAX_FOLDER_FILES, type AgentFiles, type FolderListing } from '../../protocol/agent-files.ts';
import type { FileFolders } from '../../protocol/client/placement.ts';
import { isHomeOrRoot, isWithin } from '../../protocol/config/project-folder.ts';
import { messageOf, PortholeError, systemCodeOf } from '../../protocol/errors.ts';
import { DownloadStore } from './download-store.ts';
import { writeAtomically } from './write-atomically.ts';

const blocked = (path: string, why: string, advice: string) =>
  new PortholeError('BLOCKED_BY_POLICY', `${JSON.stringify(path)} ${why}. ${advice}`);

/** Resolves the symlinks in a path, even if its last parts do not exist yet. */
function realPathOf(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(realPathOf(dirname(path)), basename(path));
}

/** The only code that opens a path that an agent names. */
export function workspaceFiles(
  { folder, start = folder, home }: FileFolders & { home: string },
  downloads = new DownloadStore(home),
): AgentFiles {
  const roots = [folder, start].filter((root) => !isHomeOrRoot(root));

  /** Returns the real path, and the permitted folder that holds it. */
  function permitted(named: string, { from = start, isCredentials = false } = {}): { path: string; root: string } {
    if (roots.length === 0) {
      throw blocked(
        folder,
        'is the root or home folder, which is never a workspace folder',
        'Start Porthole in a project folder, or name one with --folder.',
      );
    }
    const path = realPathOf(resolve(from, /^file:/i.test(named) ? fileURLToPath(named) : named));
    const useAnother = `Use a file under ${folder}.`;
    const around = roots.filter((root) => isWithin(root, path));
    if (around.length === 0) throw blocked(named, 'is outside the workspace folder', useAnother);
    if (isWithin(realPathOf(home), path)) throw blocked(named, "is in Porthole's own home", useAnother);
    const root = around.find((each) => !hasDotName(relative(each, path), isCredentials));
    if (!root) throw blocked(named, 'is a dot-file, or in a dot-folder', 'Those often hold secrets; use another file.');
    return { path, root };
  }

  return {
    read: (named, { page, isCredentials } = {}) =>
      withErrorContext(`${JSON.stringify(named)} cannot be read`, async () => {
        const from = page === undefined ? undefined : permitted(page).root;
        const { path, root } = permitted(named, { from, isCredentials });
        // The host judges a page's request by this path, so the path must be relative to that page's folder.
        if (from && root !== from) throw blocked(named, "is outside the page's project", 'Use another file.');
        const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
        if ((await file.stat()).isFile())
          return { path: relative(root, path).replaceAll(sep, '/'), bytes: file.createReadStream() };
        await file.close();
        throw new Error('it is not a file');
      }),

    list: (named) =>
      withErrorContext(`${JSON.stringify(named)} cannot be listed`, async () => listFolder(permitted(named).path)),

    save: (named, bytes, { overwrite = false, isCredentials } = {}) =>
      withErrorContext(`${JSON.stringify(named)} cannot be written`, async () => {
        const { path } = permitted(named, { isCredentials });
        if (extname(path).toLowerCase() !== extname(named).toLowerCase())
          throw new Error('it is a link to a file of another type');
        await mkdir(dirname(path), { recursive: true });
        const requireAbsent = () => {
          if (!overwrite && lstatSync(path, { throwIfNoEntry: false })) throw fileExists(named);
        };
        return writeAtomically(path, bytes, requireAbsent, isCredentials ? 0o600 : undefined);
      }),

    keepDownload: (name, bytes) => downloads.keep(name, bytes),
    hasDownload: (path) => Promise.resolve(downloads.has(path)),
  };
}

async function listFolder(root: string): Promise<FolderListing> {
  const listing: FolderListing = { name: basename(root), files: [], skipped: 0 };
  const folders = [''];
  for (const folder of folders)
    for await (const entry of await opendir(join(root, folder))) {
      if (entry.name.startsWith('.') || !(entry.isFile() || entry.isDirectory())) listing.skipped += 1;
      else if (entry.isFile()) listing.files.push(folder + entry.name);
      else folders.push(`${folder}${entry.name}/`);
      if (Math.max(listing.files.length, folders.length) > MAX_FOLDER_FILES)
        throw new PortholeError('LIMIT_REACHED', `A folder may hold ${MAX_FOLDER_FILES} files. Give a smaller one.`);
    }
  return listing;
}

/** Playwright's convention is to keep sign-ins in a folder named `.auth`. */
const hasDotName = (path: string, isCredentials: boolean) =>
  path
    .split(sep)
    .some(
      (part, index, parts) => part.startsWith('.') && !(isCredentials && part === '.auth' && index < parts.length - 1),
    );

async function withErrorContext<Result>(failure: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof PortholeError) throw error;
    const why = systemCodeOf(error) === 'ENOENT' ? 'there is no such file' : messageOf(error);
    throw new PortholeError(
      'INVALID_ARGUMENT',
      `${failure}: ${why}. Check the path, which starts from the folder that the agent was started in.`,
    );
  }
}
