import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ignore } from '../../../protocol/abort.ts';
import { messageOf } from '../../../protocol/errors.ts';
import type { InstallState } from '../../../protocol/panel-state.ts';
import { ownCommand } from '../../../protocol/config/own-command.ts';
import { planInstall, runInstall, type Plan } from '../../adapters/installer/install.ts';
import type { Requirement } from '../../adapters/installer/requirements.ts';
import { findProgram, type Places } from '../../adapters/programs/programs.ts';
import type { Progress } from '../../adapters/installer/install-method.ts';

/** In the cache, which every home on the machine shares. */
const DECLINED_FILE = 'install-declined';

const NAMES: Record<string, string> = {
  chromium: 'the browser',
  libraries: 'its libraries',
  bubblewrap: 'the sandbox',
};

/** Installing the browser from the panel. It is one for the whole host, as the programs are. */
export class Installation {
  state: InstallState = { stage: 'installed' };
  readonly #watchers = new Set<() => void>();
  readonly #closing = new AbortController();
  #running: Promise<void> | undefined;

  constructor(private readonly places: Places) {}

  watch(changed: () => void): () => void {
    this.#watchers.add(changed);
    return () => this.#watchers.delete(changed);
  }

  /** Looks again, as the browser may have been installed or removed by other means. */
  async survey(): Promise<void> {
    const plan = this.#isMissing() ? await this.#plan() : undefined;
    if (this.#running) return;
    if (!plan) return this.#become({ stage: 'installed' });
    if (!plan.steps.some(({ requirement }) => requirement === 'chromium')) {
      const advice = `Run this in a terminal: ${ownCommand('install')}`;
      return this.#become({ stage: 'failed', problem: `Installing a browser here may take your password. ${advice}` });
    }
    const bytes = plan.steps.reduce((sum, { aboutBytes }) => sum + aboutBytes, 0);
    this.#become({ stage: existsSync(join(this.places.cache, DECLINED_FILE)) ? 'declined' : 'offered', bytes });
  }

  decline(): void {
    if (this.state.stage !== 'offered') return;
    this.#become({ ...this.state, stage: 'declined' });
    mkdirSync(this.places.cache, { recursive: true });
    writeFileSync(join(this.places.cache, DECLINED_FILE), '');
  }

  /** Never rejects: the state says how it went. */
  run(): Promise<void> {
    return (this.#running ??= this.#install()
      .catch((error: unknown) => this.#become({ stage: 'failed', problem: messageOf(error) }))
      .finally(() => (this.#running = undefined)));
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#running?.catch(ignore);
  }

  async #install(): Promise<void> {
    this.#become({ stage: 'running', doing: 'Getting ready' });
    const onProgress = (progress: Progress & { requirement: Requirement }) => this.#become(stateFor(progress));
    const shortfalls = await runInstall(await this.#plan(), { signal: this.#closing.signal, onProgress });
    const lack = shortfalls.find(({ fatal }) => fatal);
    if (!lack) return this.#become({ stage: 'installed' });
    const tried = lack.failures.map((failure) => `Tried ${failure.replace(/\.?$/, '.')}`);
    this.#become({ stage: 'failed', problem: [...tried, lack.manualFix].join('\n') });
  }

  #plan(): Promise<Plan> {
    return planInstall(this.places, { canAskPassword: false });
  }

  /** A setting that names a browser is for the start to judge: no download would mend it. */
  #isMissing(): boolean {
    return !this.places.chromium && !findProgram('chromium', this.places);
  }

  #become(state: InstallState): void {
    if (JSON.stringify(state) === JSON.stringify(this.state)) return;
    this.state = state;
    for (const changed of this.#watchers) changed();
  }
}

function stateFor(progress: Progress & { requirement: Requirement }): InstallState {
  const what = NAMES[progress.requirement] ?? progress.requirement;
  if (progress.kind !== 'bytes') return { stage: 'running', doing: `Installing ${what}` };
  const { received, total } = progress;
  const fraction = total ? Math.floor((100 * received) / total) / 100 : undefined;
  return { stage: 'running', doing: `Downloading ${what}`, fraction };
}
