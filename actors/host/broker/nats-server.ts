import { randomBytes } from 'node:crypto';
import { mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import pLimit from 'p-limit';
import { ignore, onAbort, untilAborted } from '../../../protocol/abort.ts';
import { subjects, type Role } from '../../../protocol/bus.ts';
import { hasRoom } from '../../../protocol/config/journal-folder.ts';
import type { Credential } from '../../../protocol/control-messages.ts';
import { startChild, type Child } from '../../runtime/child-process.ts';
import { SystemAccount } from './system-account.ts';

const LOG_TIMEOUT_MS = 10_000;
const STOP_TIMEOUT_MS = 2_000;
/** Idle users are kept so that the next `porthole call` needs no reload. Each one makes reloads slower. */
const MAX_IDLE_USERS = 32;
const HOST_USER = 'host';
const FOLDER_PREFIX = 'porthole-bus-';

interface User {
  user: string;
  password: string;
  permissions?: { publish: string[]; subscribe: string[] };
}

interface NatsOptions {
  program: string;
  platform: NodeJS.Platform;
  /** Where JetStream keeps its files. If undefined, they are deleted when the server stops. */
  storeFolder: string | undefined;
  /** Where the configuration file is written. No other running server may use this folder. */
  runFolder: string;
  /** Called after the server was restarted on the same port, or with an error if the restart failed. */
  onRestart: (error?: unknown) => void;
}

const newPassword = () => randomBytes(24).toString('hex');
const removeFolder = (path: string) => rm(path, { recursive: true, force: true, maxRetries: 5 });

/** The embedded nats-server: on a random loopback port, with generated credentials. It exits with the host. */
export class NatsServer {
  readonly #users = new Map<string, User>([[HOST_USER, { user: HOST_USER, password: newPassword() }]]);
  /** The users in the configuration that the server has loaded. */
  #known = new Set<User>();
  /** How many clients hold each credential, ordered from least to most recently released. */
  readonly #holders = new Map<string, number>();
  #port = -1;
  #folder = '';
  #child: Child | undefined;
  #onLogLine: (line: string) => void = ignore;
  /** Serializes starts, reloads and the stop. */
  readonly #mutex = pLimit(1);
  #stopping = false;
  #storeFolder: string | undefined;
  /** Windows has no SIGHUP, so there the server is asked to reload. */
  readonly #system: SystemAccount | undefined;

  constructor(private readonly options: NatsOptions) {
    this.#storeFolder = options.storeFolder;
    if (options.platform === 'win32') this.#system = new SystemAccount(newPassword());
  }

  /** Whether JetStream's files outlive the server. */
  get isDurable(): boolean {
    return this.#storeFolder !== undefined;
  }

  get port(): number {
    return this.#port;
  }

  /** Returns the host's own credential, the only one that can reach the actors' subjects and JetStream. */
  async start(): Promise<Credential> {
    const { runFolder } = this.options;
    for (const left of readdirSync(runFolder).filter((name) => name.startsWith(FOLDER_PREFIX))) {
      await removeFolder(join(runFolder, left));
    }
    await this.#system?.checkVersion(this.options.program);
    await this.#mutex(() => this.#run());
    return this.#credential(HOST_USER);
  }

  /** A credential that can publish only to its workspace's call subject, and read only that workspace's inboxes. */
  async credentialFor(role: Role, workspace: string, heldUntil?: AbortSignal): Promise<Credential> {
    const user = `${role}-${workspace}`;
    const permissions = {
      publish: [subjects.calls(role, workspace)],
      subscribe: [subjects.inbox(role, workspace, '*')],
    };
    if (!this.#users.has(user)) this.#users.set(user, { user, password: newPassword(), permissions });
    this.#holders.set(user, (this.#holders.get(user) ?? 0) + 1);
    onAbort(heldUntil, () => this.#release(user));
    // One reload covers every user added since the previous reload.
    await this.#mutex(async () => {
      const wanted = this.#users.get(user);
      if (!wanted || this.#known.has(wanted)) return;
      const users = new Set(this.#users.values());
      await this.#reload();
      this.#known = users;
    });
    return this.#credential(user);
  }

  /** Kills the server, which is then restarted on the same port, as after a crash. */
  replace({ keepsStore }: { keepsStore: boolean }): void {
    if (!keepsStore) this.#storeFolder = undefined;
    this.#child?.signal('SIGKILL');
  }

  async stop(): Promise<void> {
    this.#stopping = true;
    await this.#mutex(() => this.#end());
  }

  #release(user: string): void {
    const holders = (this.#holders.get(user) ?? 1) - 1;
    this.#holders.delete(user);
    this.#holders.set(user, holders);
    const idle = [...this.#holders].filter(([, count]) => count === 0);
    for (const [oldest] of idle.slice(0, -MAX_IDLE_USERS)) {
      this.#holders.delete(oldest);
      this.#users.delete(oldest);
    }
  }

  #credential(user: string): Credential {
    return { url: `127.0.0.1:${this.#port}`, user, password: this.#users.get(user)?.password ?? '' };
  }

  async #run(): Promise<void> {
    await this.#makeFolder();
    const args = ['--config', this.#configPath];
    const child = startChild(this.options.program, args, { folder: this.#folder, stdio: ['ignore', 'ignore', 'pipe'] });
    this.#child = child;
    if (child.process.stderr)
      createInterface({ input: child.process.stderr }).on('line', (line) => this.#onLogLine(line));
    try {
      const [, port] = await this.#waitForLog(child, /Listening for client connections on [\d.]+:(\d+)/);
      this.#port = Number(port);
    } catch (error) {
      await this.#end();
      throw error;
    }
    void child.exited.then(() => {
      if (this.#child !== child || this.#stopping) return;
      this.#mutex(() => this.#restart()).then(() => this.options.onRestart(), this.options.onRestart);
    });
  }

  async #restart(): Promise<void> {
    await this.#end();
    if (!this.#stopping) await this.#run();
  }

  async #reload(): Promise<void> {
    const child = this.#child;
    if (!child) return this.#restart().then(() => this.options.onRestart());
    this.#writeConfig();
    const reloaded = this.#waitForLog(child, /Reloaded server configuration/);
    if (this.#system) this.#system.requestReload(this.#port).catch(ignore);
    else child.signal('SIGHUP');
    // A server that ends meanwhile is restarted, and then reads the same users.
    await Promise.race([child.exited, reloaded]);
  }

  async #end(): Promise<void> {
    const child = this.#child;
    this.#child = undefined;
    child?.signal('SIGTERM');
    const timer = setTimeout(() => child?.signal('SIGKILL'), STOP_TIMEOUT_MS);
    await child?.exited;
    clearTimeout(timer);
    if (this.#folder) await removeFolder(this.#folder);
  }

  #waitForLog(child: Child, pattern: RegExp): Promise<RegExpExecArray> {
    const matched = new Promise<RegExpExecArray>((resolve, reject) => {
      this.#onLogLine = (line) => {
        const match = pattern.exec(line);
        if (match) resolve(match);
      };
      void child.exited.then(({ ending, stderr }) =>
        reject(new Error(`nats-server ${ending}: ${stderr.trim().split('\n').at(-1) ?? ''}`)),
      );
    });
    return untilAborted(matched, AbortSignal.timeout(LOG_TIMEOUT_MS));
  }

  get #configPath(): string {
    return join(this.#folder, 'nats.conf');
  }

  /** Uses the first folder that has room, because a full disk must not keep the host from starting. */
  async #makeFolder(): Promise<void> {
    let failure: unknown;
    const parents = [this.options.runFolder, tmpdir(), '/dev/shm'];
    for (const parent of [...parents.filter(hasRoom), ...parents]) {
      this.#folder = '';
      try {
        this.#folder = mkdtempSync(join(parent, FOLDER_PREFIX));
        return this.#writeConfig();
      } catch (error) {
        failure ??= error;
        if (this.#folder) await removeFolder(this.#folder);
      }
    }
    throw failure;
  }

  #writeConfig(): void {
    const config = {
      host: '127.0.0.1',
      port: this.#port,
      // Without explicit limits, JetStream sizes itself by the free space and refuses its streams on a small disk.
      jetstream: {
        store_dir: this.#storeFolder ?? this.#folder,
        max_file_store: 2 ** 30,
        max_memory_store: 2 ** 30,
      },
      authorization: { users: [...this.#users.values()], timeout: 10 },
      ...this.#system?.config,
    };
    writeFileSync(this.#configPath, JSON.stringify(config, null, 1), { mode: 0o600 });
  }
}
