// Copies an agent's files and folders to where the browser can read them.
import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import type { FolderListing } from '../../../../protocol/agent-files.ts';
import { PortholeError } from '../../../../protocol/errors.ts';
import { count, quote } from '../../../../protocol/quote.ts';
import type { PageOperation } from '../tab/operation.ts';

export interface Upload {
  /** As Chromium sees it. */
  path: string;
  name: string;
  isFolder: boolean;
  notes: string[];
}

const nameOf = (path: string) => path.split(/[/\\]/).pop() ?? '';

/** A remote agent's listing is not trusted to stay inside its folder. */
const isPlainPath = (path: string) => path.split('/').every((part) => /^[^.\\:\0][^\\\0]*$/.test(part));

export async function copyForUpload(operation: PageOperation, named: string): Promise<Upload> {
  const { files, tab } = operation;
  let file;
  try {
    file = await operation.wait(files.read(named));
  } catch (error) {
    // A guest's shim may be too old to list folders, so it is asked only about a path that is not a file.
    const folder = await operation.wait(files.list(named).catch(keepLimit));
    if (!folder) throw error;
    return copyFolder(operation, named, folder);
  }
  const path = await operation.wait(tab.browser.files.putUpload(file.path, file.bytes));
  return { path, name: nameOf(path), isFolder: false, notes: [] };
}

function keepLimit(error: unknown): undefined {
  if (error instanceof PortholeError && error.code === 'LIMIT_REACHED') throw error;
}

async function copyFolder(operation: PageOperation, named: string, listing: FolderListing): Promise<Upload> {
  const { name, files, skipped } = listing;
  const root = randomUUID();
  let path;
  for (const relative of files) {
    const within = `${name}/${relative}`;
    if (!isPlainPath(within))
      throw new PortholeError(
        'INVALID_ARGUMENT',
        `${quote(within, 200)} has a name that cannot be uploaded. Rename it.`,
      );
    const { bytes } = await operation.wait(operation.files.read(`${named}/${relative}`));
    const folder = `${root}/${posix.dirname(within)}`;
    const stored = await operation.wait(operation.tab.browser.files.putUpload(within, bytes, folder));
    path = stored.slice(0, -relative.length - 1);
  }
  if (!path)
    throw new PortholeError(
      'INVALID_ARGUMENT',
      `The folder ${quote(named, 200)} has no files to upload. Give another.`,
    );
  const left = skipped ? ` Dot-files and links were left out: ${skipped}.` : '';
  return { path, name, isFolder: true, notes: [`${quote(name, 100)} has ${count(files.length, 'file')}.${left}`] };
}
