import { PassThrough } from 'node:stream';
import type { BrowserOwner, Pages } from '../../actors/adapters/page/driver.ts';
import type { Launch, Sidecar, SidecarFiles } from '../../actors/adapters/sidecar/sidecar.ts';
import { json, type Block } from '../../protocol/result.ts';
import type { FakeMachine } from './machine.ts';
import { FakePage } from './page.ts';

const CATCH_UP_MS = 5;
const DESTROY_MS = 20;

const noFiles = () => Promise.reject(new Error('A simulated browser has no files'));

/** A fake sidecar and its pages. A frozen or hung browser does not respond. */
export class FakeBrowser implements Sidecar, Pages {
  readonly cdp = new PassThrough();
  readonly files: SidecarFiles = { downloadFolder: '', readDownload: noFiles, putUpload: noFiles };
  readonly exited: Promise<string>;
  readonly launchedAt: number;
  /** Whether this is the person's own browser. Destroying that only detaches from it. */
  readonly isOwn: boolean;
  readonly pages: FakePage[] = [];
  /** When each running download last made progress. */
  readonly progress = new Map<string, number>();
  /** The requests that actions have left pending, oldest first. */
  readonly requests: { beganAt: number; release: () => void }[] = [];
  owner: BrowserOwner | undefined;
  state: 'booting' | 'running' | 'dead' | 'destroying' | 'gone' = 'booting';
  frozen = false;
  hung = false;
  thawedAt = -Infinity;
  /** Whether the browser has resumed with a page that has yet to process its backlog. */
  isBehind = false;

  #exit: (reason: string) => void = () => undefined;
  #held: (() => void)[] = [];
  readonly #asked = new Set<(error: Error) => void>();
  #destroyed: Promise<void> | undefined;

  constructor(
    readonly launch: Pick<Launch, 'id' | 'isolation' | 'keptProfile'>,
    readonly machine: FakeMachine,
    { isOwn = false } = {},
  ) {
    this.isOwn = isOwn;
    this.launchedAt = machine.clock.now();
    this.exited = new Promise((resolve) => (this.#exit = resolve));
  }

  get id(): string {
    return this.launch.id;
  }

  get isAlive(): boolean {
    return this.state === 'booting' || this.state === 'running';
  }

  /** Runs `act` after `delayMs`, or as soon after that as this browser runs again. Returns a cancel function. */
  later(delayMs: number, act: () => void): () => void {
    let wanted = true;
    const attempt = () => {
      if (!wanted || !this.isAlive) return;
      if (this.frozen || this.hung) this.#held.push(attempt);
      else act();
    };
    const cancel = this.machine.clock.after(delayMs, attempt);
    return () => {
      wanted = false;
      cancel();
    };
  }

  async boot(owner: BrowserOwner, takesMs: number, fails: boolean): Promise<Pages> {
    await this.#answer(takesMs);
    if (fails) this.crash('Chromium exited with code 127: a library is missing');
    if (this.state !== 'booting') throw new Error('The connection closed');
    [this.owner, this.state] = [owner, 'running'];
    this.addPage(undefined, { isBorrowed: this.isOwn });
    this.machine.note({ type: 'browser.ready', browser: this });
    return this;
  }

  addPage(opener?: FakePage, { isBorrowed = false } = {}): FakePage {
    const page = new FakePage(this.owner?.nextTabId() ?? '', this, opener, isBorrowed);
    this.pages.push(page);
    this.machine.note({ type: 'page.opened', page });
    this.owner?.tabOpened(page, opener);
    return page;
  }

  download(id: string, change: 'began' | 'progressed' | 'ended'): void {
    if (change === 'ended') this.progress.delete(id);
    else this.progress.set(id, this.machine.clock.now());
    this.owner?.downloadChanged(id, change);
  }

  leaveRequestPending(): void {
    if (this.owner) this.requests.push({ beganAt: this.machine.clock.now(), release: this.owner.stayAwake() });
  }

  finishRequest(): void {
    this.requests.shift()?.release();
  }

  crash(reason = 'Chromium was ended by SIGKILL'): void {
    if (!this.isAlive) return;
    this.state = 'dead';
    this.machine.note({ type: 'browser.died', browser: this });
    this.#exit(reason);
    this.disconnect();
  }

  // Pages

  openTab(): Promise<FakePage> {
    return this.#answer(10).then(() => this.addPage());
  }

  async tabOfTarget(target: string): Promise<FakePage> {
    await this.ping();
    const borrowed = this.pages.find(({ id }) => id === target) ?? this.pages.find(({ isBorrowed }) => isBorrowed);
    return borrowed ?? this.addPage(undefined, { isBorrowed: true });
  }

  downloads(waitMs: number): Promise<Block[]> {
    return this.#answer(waitMs).then(() => [json([])]);
  }

  ping(): Promise<void> {
    return this.#answer(0);
  }

  async catchUp(): Promise<void> {
    await this.#answer(CATCH_UP_MS).catch(() => undefined);
    this.isBehind = false;
  }

  disconnect(): void {
    const closed = new Error('The connection closed');
    this.owner = undefined;
    for (const reject of this.#asked) reject(closed);
    for (const page of this.pages) page.breakWork(closed);
    this.progress.clear();
    this.requests.length = 0;
  }

  // Sidecar

  suspend(): Promise<void> {
    this.frozen = true;
    this.machine.note({ type: 'browser.frozen', browser: this });
    return Promise.resolve();
  }

  resume(): Promise<void> {
    this.frozen = false;
    this.thawedAt = this.machine.clock.now();
    this.isBehind = this.pages.some(({ url }) => url !== 'about:blank');
    this.machine.note({ type: 'browser.thawed', browser: this });
    for (const attempt of this.#held.splice(0)) attempt();
    return Promise.resolve();
  }

  destroy(): Promise<void> {
    return (this.#destroyed ??= new Promise((resolve) => {
      const healthy = this.state === 'running' && !this.hung;
      this.state = 'destroying';
      this.machine.note({ type: 'browser.destroyed', browser: this, healthy });
      this.#exit('Chromium was ended by SIGKILL');
      this.disconnect();
      this.machine.clock.after(DESTROY_MS, () => {
        this.state = 'gone';
        this.machine.browsers.delete(this.id);
        resolve();
      });
    }));
  }

  #answer(delayMs: number): Promise<void> {
    return new Promise((resolve, reject) => {
      if (!this.isAlive) return reject(new Error('The connection closed'));
      const fail = (error: Error) => {
        this.#asked.delete(fail);
        cancel();
        reject(error);
      };
      const cancel = this.later(delayMs, () => {
        this.#asked.delete(fail);
        resolve();
      });
      this.#asked.add(fail);
    });
  }
}
