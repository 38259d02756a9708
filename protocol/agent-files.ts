import { PortholeError } from './errors.ts';

/** A stream of byte chunks. */
export type Bytes = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

export interface OpenFile {
  /** The real path, after symbolic links, relative to the workspace folder and with forward slashes. */
  path: string;
  bytes: AsyncIterable<Uint8Array>;
}

export const MAX_FOLDER_FILES = 1_000;

export interface FolderListing {
  name: string;
  /** Each file at any depth, relative to the folder and with forward slashes. */
  files: string[];
  /** How many dot-files, dot-folders and links were left out. */
  skipped: number;
}

interface CredentialsOption {
  /** The file holds sign-ins: only its owner may read it, and it may be in a folder named `.auth`. */
  isCredentials?: boolean;
}

/**
 * The files on an agent's side. Only its shim opens a path that the agent names, and it refuses one outside the
 * workspace folder with `BLOCKED_BY_POLICY`. A relative path starts from the folder that the agent started in.
 */
export interface AgentFiles {
  /** With `page`, a `file:` URL, a relative path starts from the workspace folder that holds that page instead. */
  read(path: string, options?: { page?: string } & CredentialsOption): Promise<OpenFile>;
  list(path: string): Promise<FolderListing>;
  /** Returns the absolute path that was written. */
  save(path: string, bytes: Bytes, options?: { overwrite?: boolean } & CredentialsOption): Promise<string>;
  /** Throws if `save` would refuse to replace the file at this path. Only the host, which knows who wrote it, has this. */
  checkSave?(path: string): Promise<void>;
  /** Saves a file in the agent's private downloads folder, under an unused name, and returns its absolute path. */
  keepDownload(name: string, bytes: Bytes): Promise<string>;
  /** Whether a file is still where `keepDownload` put it. */
  hasDownload(path: string): Promise<boolean>;
}

const MAX_NAME_CHARS = 60;

/** A page chooses a download's name, so separators and leading dots are removed. */
export function safeFileName(name: string): string {
  const plain = name
    .toWellFormed()
    .replace(/[\p{Cc}/\\:*?"<>|]/gu, '_')
    .replace(/^[. ]+/, '');
  return Array.from(plain).slice(-MAX_NAME_CHARS).join('') || 'download';
}

/** Closes a file without reading it. A generator's cleanup runs only if the generator has started. */
export async function closeUnread({ bytes }: OpenFile): Promise<void> {
  const chunks = bytes[Symbol.asyncIterator]();
  await chunks.next();
  await chunks.return?.();
}

/** Throws `LIMIT_REACHED` as soon as the file proves to have more than `maxBytes`. */
export async function readWhole({ path, bytes }: OpenFile, maxBytes: number): Promise<Uint8Array> {
  const chunks = [];
  let size = 0;
  for await (const chunk of bytes) {
    chunks.push(chunk);
    if ((size += chunk.length) > maxBytes) {
      const tooLarge = `${JSON.stringify(path)} has more than ${maxBytes / 1024 ** 2} MB.`;
      throw new PortholeError('LIMIT_REACHED', `${tooLarge} Give a smaller file.`);
    }
  }
  return Buffer.concat(chunks);
}

export const fileExists = (path: string): PortholeError =>
  new PortholeError(
    'INVALID_ARGUMENT',
    `${JSON.stringify(path)} exists, and is not a file that this session saved and nobody changed, so it was left as it is. Choose another path, or pass overwrite: true to replace it.`,
  );

const refuse = () => Promise.reject(new Error('Work that is done for the person has no files'));

/** For work on a page that no agent asked for. */
export const NO_FILES: AgentFiles = {
  read: refuse,
  list: refuse,
  save: refuse,
  keepDownload: refuse,
  hasDownload: refuse,
};
