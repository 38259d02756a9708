// Copies finished downloads to an agent's machine, which may not be the host's.
import { posix } from 'node:path';
import { ignore } from '../../../../protocol/abort.ts';
import { closeUnread, safeFileName, type AgentFiles, type Bytes } from '../../../../protocol/agent-files.ts';
import { BoundedMap } from '../../../../protocol/bounded-map.ts';
import { invalidArgument, messageOf, PortholeError, systemCodeOf } from '../../../../protocol/errors.ts';
import { quote } from '../../../../protocol/quote.ts';
import type { DownloadsContext } from '../driver.ts';

const MAX_SAME_NAMES = 100;
const MAX_SESSIONS = 100;

const REMOVED = 'Its copy was moved or deleted. The browser still has the file: give a path to save it once more.';

export interface Listing {
  path: string | null;
  state: 'in_progress' | 'completed' | 'failed' | 'cancelled' | 'removed';
  error?: string;
}

export interface ListedDownload extends Listing {
  name: string;
  bytes: number;
}

interface Source {
  name: string;
  open: () => Promise<Bytes>;
}

interface Copy {
  /** The absolute path on the agent's machine. */
  path: string;
  /** The folder that the agent asked for. Undefined for its private downloads folder. */
  folder: string | undefined;
}

/** Each session's latest copy of one file. Sessions may be on different machines, and one may move its copy. */
export class Copies {
  readonly #bySession = new BoundedMap<string, Promise<Copy>>(MAX_SESSIONS);

  has(session: string): boolean {
    return this.#bySession.has(session);
  }

  /** A file that cannot be copied is listed as failed, and is tried again by the next call. */
  async collect(source: Source, { session, folder, files, deadline }: DownloadsContext): Promise<Listing> {
    deadline.signal.throwIfAborted();
    const earlier = this.#bySession.get(session);
    const copy = earlier && (await earlier.catch(ignore));
    if (copy && (folder === undefined || folder === copy.folder)) {
      if (await copyExists(copy, files)) return { path: copy.path, state: 'completed' };
      if (folder === undefined) return { path: null, state: 'removed', error: REMOVED };
    }
    const copying = makeCopy(source, folder, files);
    this.#bySession.set(session, copying);
    try {
      return { path: (await copying).path, state: 'completed' };
    } catch (error) {
      if (copy) this.#bySession.set(session, Promise.resolve(copy));
      else this.#bySession.delete(session);
      if (error instanceof PortholeError && error.code === 'BLOCKED_BY_POLICY') throw error;
      const why = systemCodeOf(error) === 'ENOENT' ? "It was deleted from the browser's folder." : messageOf(error);
      return { path: null, state: 'failed', error: why };
    }
  }
}

async function makeCopy(download: Source, folder: string | undefined, files: AgentFiles): Promise<Copy> {
  const { name, open } = download;
  if (folder === undefined) return { folder, path: await files.keepDownload(name, await open()) };
  return { folder, path: await files.save(await unusedPath(folder, name, files), await open()) };
}

function copyExists({ path, folder }: Copy, files: AgentFiles): Promise<boolean> {
  // A shim that cannot answer, such as a guest's older one, is no evidence that the copy has gone.
  return folder === undefined ? files.hasDownload(path).catch(() => true) : isReadable(path, files);
}

/** A page chooses the name, so a download never replaces a file: it is numbered, as a browser would do. */
async function unusedPath(folder: string, suggested: string, files: AgentFiles): Promise<string> {
  const { name, ext } = posix.parse(safeFileName(suggested));
  for (let n = 0; n < MAX_SAME_NAMES; n += 1) {
    const path = `${folder}/${name}${n ? ` (${n})` : ''}${ext}`;
    if (!(await isReadable(path, files))) return path;
  }
  throw invalidArgument(`${quote(folder)} has ${MAX_SAME_NAMES} files of this name. Give another path.`);
}

async function isReadable(path: string, files: AgentFiles): Promise<boolean> {
  const file = await files.read(path).catch(ignore);
  if (file) await closeUnread(file);
  return file !== undefined;
}
