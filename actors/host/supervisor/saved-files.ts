import { createHash } from 'node:crypto';
import { ignore } from '../../../protocol/abort.ts';
import { closeUnread, fileExists, type AgentFiles, type Bytes, type OpenFile } from '../../../protocol/agent-files.ts';
import { BoundedMap } from '../../../protocol/bounded-map.ts';

const MAX_REMEMBERED_FILES = 10_000;

class Checksum {
  size = 0;
  readonly #hash = createHash('sha256');

  add(chunk: Uint8Array): void {
    this.size += chunk.length;
    this.#hash.update(chunk);
  }

  async *passThrough(bytes: Bytes): AsyncGenerator<Uint8Array> {
    for await (const chunk of bytes) {
      this.add(chunk);
      yield chunk;
    }
  }

  digest(): string {
    return this.#hash.digest('base64');
  }
}

interface SavedFile {
  size: number;
  digest: string;
}

/**
 * Remembers what each session has saved, so that a session replaces only its own files unless it passes `overwrite`. The
 * host keeps this record because each `porthole call` is a new shim, and a guest's shim may be older than the rule.
 */
export class SavedFiles {
  readonly #saved = new BoundedMap<string, SavedFile>(MAX_REMEMBERED_FILES);

  /** Returns `files` with that rule applied to `save`. `owner` identifies the session. */
  guard(owner: string, files: AgentFiles): AgentFiles {
    const keyOf = ({ path }: OpenFile) => `${owner} ${path}`;
    /** Returns whether there is a file to replace, or throws if that is not the session's own. */
    const mayReplace = async (path: string, isCredentials?: boolean) => {
      // If the path cannot be read, `save` finds out why: there is no such file yet, or the path is refused.
      const existing = await files.read(path, { isCredentials }).catch(ignore);
      if (existing && !(await isUnchanged(existing, this.#saved.get(keyOf(existing))))) throw fileExists(path);
      return existing !== undefined;
    };
    return {
      ...files,
      checkSave: (path) => mayReplace(path).then(ignore),
      save: async (path, bytes, { overwrite = false, isCredentials } = {}) => {
        const replaces = overwrite || (await mayReplace(path, isCredentials));
        const checksum = new Checksum();
        const saved = await files.save(path, checksum.passThrough(bytes), { overwrite: replaces, isCredentials });
        // Only `read` reports the path in the form that a later save looks up.
        const written = await files.read(path, { isCredentials });
        this.#saved.set(keyOf(written), { size: checksum.size, digest: checksum.digest() });
        await closeUnread(written);
        return saved;
      },
    };
  }
}

async function isUnchanged(file: OpenFile, saved: SavedFile | undefined): Promise<boolean> {
  const checksum = new Checksum();
  for await (const chunk of file.bytes) {
    checksum.add(chunk);
    if (checksum.size > (saved?.size ?? 0)) return false;
  }
  return checksum.digest() === saved?.digest;
}
