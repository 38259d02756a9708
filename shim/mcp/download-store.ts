import { existsSync } from 'node:fs';
import { chmod, lstat, mkdir, mkdtemp, readdir, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { ignore } from '../../protocol/abort.ts';
import { safeFileName, type Bytes } from '../../protocol/agent-files.ts';
import { isWithin } from '../../protocol/config/project-folder.ts';
import { messageOf, PortholeError } from '../../protocol/errors.ts';
import { writeAtomically } from './write-atomically.ts';

const HOUR_MS = 3_600_000;
const LIMITS = { keepMs: 24 * HOUR_MS, maxFiles: 1_000, maxBytes: 4 * 2 ** 30 };

/** The copies of downloads on the agent's machine. Each has a subfolder, so that two with one name both keep it. */
export class DownloadStore {
  readonly #folder: string;

  constructor(
    home: string,
    private readonly limits = LIMITS,
  ) {
    this.#folder = join(home, 'downloads');
  }

  /** Returns the path of the new copy. */
  async keep(name: string, bytes: Bytes): Promise<string> {
    let own: string | undefined;
    try {
      await mkdir(this.#folder, { recursive: true, mode: 0o700 });
      await chmod(this.#folder, 0o700);
      own = await mkdtemp(join(this.#folder, 'copy-'));
      const path = await writeAtomically(join(own, safeFileName(name)), bytes);
      await this.prune(own);
      return path;
    } catch (cause) {
      if (own) await rm(own, { recursive: true, force: true });
      if (cause instanceof PortholeError) throw cause;
      const advice = 'Call browser_downloads again once that can be written to, or give it a path in the project.';
      const problem = `It cannot be copied to ${this.#folder}: ${messageOf(cause)}.`;
      throw new PortholeError('INVALID_ARGUMENT', `${problem} ${advice}`, { cause });
    }
  }

  /** Answers only for paths in the store, so that a host cannot probe for other files. */
  has(path: string): boolean {
    return isWithin(this.#folder, resolve(path)) && existsSync(path);
  }

  /** Deletes expired copies, and the oldest ones beyond the limits, except `spared`. Other shims may prune at the same time. */
  async prune(spared?: string): Promise<void> {
    const { keepMs, maxFiles, maxBytes } = this.limits;
    const names = (await readdir(this.#folder).catch(ignore)) ?? [];
    const folders = names.filter((name) => /^copy-\w{6}$/.test(name)).map((name) => join(this.#folder, name));
    const copies = (await Promise.all(folders.map((folder) => measure(folder).catch(ignore)))).filter((copy) => !!copy);
    copies.sort((a, b) => Number(b.folder === spared) - Number(a.folder === spared) || b.madeAt - a.madeAt);
    let totalBytes = 0;
    for (const [index, { folder, madeAt, bytes }] of copies.entries()) {
      totalBytes += bytes;
      const isSurplus = Date.now() - madeAt > keepMs || index >= maxFiles || totalBytes > maxBytes;
      if (isSurplus && folder !== spared) await rm(folder, { recursive: true, force: true }).catch(ignore);
    }
  }

  /** Prunes now, and hourly for as long as the process lives. */
  pruneRegularly(): this {
    void this.prune();
    setInterval(() => void this.prune(), HOUR_MS).unref();
    return this;
  }
}

async function measure(folder: string): Promise<{ folder: string; madeAt: number; bytes: number }> {
  const files = await Promise.all((await readdir(folder)).map((name) => lstat(join(folder, name))));
  return { folder, madeAt: (await lstat(folder)).mtimeMs, bytes: files.reduce((sum, { size }) => sum + size, 0) };
}
