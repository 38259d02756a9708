import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { messageOf, PortholeError, systemCodeOf } from '../../../protocol/errors.ts';
import { ownCommand } from '../../../protocol/config/own-command.ts';
import { ensureKey, readKey } from './key.ts';
import type { Keychain } from './keychain.ts';
import { seal, unseal } from './sealed.ts';

/** Cookies are small and change often, so they are encrypted in a separate file from the storage. */
export type Part = 'cookies' | 'storage';

/** One browser's exclusive access to its workspace's sign-ins, until `release`. */
export interface OpenSignIns extends Record<Part, Buffer | undefined> {
  /** Does nothing once the sign-ins have been forgotten. */
  save(part: Part, plain: Uint8Array): Promise<void>;
  release(): void;
}

/** Stores each workspace's kept sign-ins, by workspace id. Nothing is written unencrypted. */
export class Vault {
  /** Serializes reads, writes and removals. */
  readonly #mutex = pLimit(1);
  readonly #holders = new Map<string, { released: Promise<void>; isForgotten: boolean }>();

  constructor(
    private readonly home: string,
    private readonly keychain: Keychain | undefined,
  ) {}

  /** Waits until the workspace's previous browser has saved and released its sign-ins. */
  async open(workspace: string): Promise<OpenSignIns> {
    for (let last = this.#holders.get(workspace); last; last = this.#holders.get(workspace)) await last.released;
    let release = (): void => undefined;
    const released = new Promise<void>((resolve) => (release = resolve));
    const holder = { released: released.then(() => void this.#holders.delete(workspace)), isForgotten: false };
    this.#holders.set(workspace, holder);
    try {
      const { key, ...parts } = await this.#mutex(() => this.#read(workspace));
      const save = (part: Part, plain: Uint8Array) =>
        this.#mutex(async () => (holder.isForgotten ? undefined : this.#write(workspace, part, plain, key)));
      return { ...parts, save, release };
    } catch (cause) {
      release();
      const problem = `The kept sign-ins in ${this.#folderOf(workspace)} cannot be read: ${messageOf(cause)}.`;
      const advice = `To start without them, run this for the workspace: ${ownCommand('forget-sign-ins')}`;
      throw new PortholeError('SIGN_INS_UNREADABLE', `${problem} They were left as they are. ${advice}`, { cause });
    }
  }

  forget(workspace: string): Promise<void> {
    const holder = this.#holders.get(workspace);
    if (holder) holder.isForgotten = true;
    return this.#mutex(() => rm(this.#folderOf(workspace), { recursive: true, force: true }));
  }

  #folderOf(workspace: string): string {
    return join(this.home, 'sign-ins', workspace);
  }

  async #read(workspace: string) {
    const sealed = (part: Part) =>
      readFile(join(this.#folderOf(workspace), part)).catch((error: unknown) => {
        if (systemCodeOf(error) !== 'ENOENT') throw error;
      });
    const [cookies, storage] = await Promise.all([sealed('cookies'), sealed('storage')]);
    if (!cookies && !storage) await ensureKey(this.home, this.keychain);
    const key = await readKey(this.home, this.keychain);
    return {
      key,
      cookies: cookies ? unseal(cookies, key, `${workspace}/cookies`) : undefined,
      storage: storage ? unseal(storage, key, `${workspace}/storage`) : undefined,
    };
  }

  async #write(workspace: string, part: Part, plain: Uint8Array, key: Buffer): Promise<void> {
    const path = join(this.#folderOf(workspace), part);
    await mkdir(this.#folderOf(workspace), { recursive: true, mode: 0o700 });
    await writeFile(`${path}.new`, seal(plain, key, `${workspace}/${part}`), { mode: 0o600, flush: true });
    await rename(`${path}.new`, path);
  }
}
