// Copies the person's files and folders to the browser.
import { MAX_FILES, MAX_FILES_IN_FOLDERS, MAX_UPLOAD_MEGABYTES } from '../../../protocol/viewer-limits.ts';
import type { GatewayConnection } from '../common/gateway-connection.ts';

export interface Chosen {
  file: File;
  /** The file's name, or its path from a folder that was chosen, starting with that folder's name. */
  path: string;
}

const tooManyInFolders = () =>
  new Error(`A folder may have up to ${MAX_FILES_IN_FOLDERS} files. Choose a smaller one.`);

export const chosenFile = (file: File): Chosen => ({ file, path: file.webkitRelativePath || file.name });

/** Call during the `drop` event, after which its data is empty. */
export async function droppedFiles({ items }: DataTransfer): Promise<Chosen[]> {
  const dropped = [...items].map((item) => ({ file: item.getAsFile(), entry: item.webkitGetAsEntry() }));
  const found: Chosen[] = [];
  for (const { file, entry } of dropped) {
    if (entry && isFolder(entry)) await collect(entry, found);
    else if (file) found.push(chosenFile(file));
  }
  return found;
}

const isFolder = (entry: FileSystemEntry): entry is FileSystemDirectoryEntry => entry.isDirectory;
const isFile = (entry: FileSystemEntry): entry is FileSystemFileEntry => entry.isFile;

async function collect(folder: FileSystemDirectoryEntry, found: Chosen[]): Promise<void> {
  const reader = folder.createReader();
  const nextEntries = () => new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
  for (let entries; (entries = await nextEntries()).length;) {
    for (const entry of entries) {
      if (isFolder(entry)) await collect(entry, found);
      if (!isFile(entry)) continue;
      const file = await new Promise<File>((resolve, reject) => entry.file(resolve, reject));
      if (found.push({ file, path: entry.fullPath.slice(1) }) > MAX_FILES_IN_FOLDERS) throw tooManyInFolders();
    }
  }
}

function checkLimits(chosen: Chosen[]): void {
  if (!chosen.length) throw new Error('That folder has no files. Choose another.');
  if (new Set(chosen.map(({ path }) => path.split('/', 1).join())).size > MAX_FILES)
    throw new Error(`Choose ${MAX_FILES} files at most.`);
  if (chosen.length > MAX_FILES_IN_FOLDERS) throw tooManyInFolders();
  const large = chosen.find(({ file }) => file.size > MAX_UPLOAD_MEGABYTES * 1e6);
  if (large) throw new Error(`${large.file.name} has more than ${MAX_UPLOAD_MEGABYTES} MB. Choose a smaller file.`);
}

/** A file that is missing or unreadable has the size 0, and would be sent as an empty one. */
async function requireReadable(file: File): Promise<void> {
  if (file.size > 0) return;
  await file.arrayBuffer().catch((cause: unknown) => {
    throw new Error(`${file.name} could not be read. Choose it again.`, { cause });
  });
}

/** Returns the upload id of each file or folder. `onProgress` gets a label for the file that is being sent. */
export async function upload(
  gateway: GatewayConnection,
  chosen: Chosen[],
  { signal, onProgress }: { signal: AbortSignal; onProgress: (label: string) => void },
): Promise<string[]> {
  checkLimits(chosen);
  for (const { file } of chosen) await requireReadable(file);
  const batch = crypto.getRandomValues(new Uint32Array(4)).join('_');
  const uploads = new Set<string>();
  for (const [index, { file, path }] of chosen.entries()) {
    onProgress(chosen.length > 1 ? `Sending ${index + 1} of ${chosen.length}…` : 'Sending…');
    const query = new URLSearchParams({ name: path, batch, modified: String(file.lastModified) });
    // A body without a type needs no preflight from another origin.
    const response = await gateway.fetch(`upload?${query.toString()}`, {
      method: 'POST',
      body: new Blob([file]),
      signal,
    });
    uploads.add(await response.text());
  }
  return [...uploads];
}
