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

/** A marker file in the cache folder, which every home on the machine shares. */
const DECLINED_FILE = 'install-declined';

const NAMES: Record<string, string> = {
  chromium: 'the browser',
  libraries: 'its libraries',
  bubblewrap: 'the sandbox',
};

/** Installs the browser from the panel. A host has one instance, because its workspaces share the programs. */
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

  /** Checks again, as the browser may have been installed or removed by other means. */
  async refresh(): Promise<void> {
    const plan = this.#isMissing() ? await this.#plan() : undefined;
    if (this.#running) return;
    if (!plan) return this.#setState({ stage: 'installed' });
    if (!plan.steps.some(({ requirement }) => requirement === 'chromium')) {
      const advice = `Run this in a terminal: ${ownCommand('install')}`;
      return this.#setState({
        stage: 'failed',
        problem: `Installing a browser here may take your password. ${advice}`,
      });
    }
    const bytes = plan.steps.reduce((sum, { aboutBytes }) => sum + aboutBytes, 0);
    this.#setState({ stage: existsSync(join(this.places.cache, DECLINED_FILE)) ? 'declined' : 'offered', bytes });
  }

  decline(): void {
    if (this.state.stage !== 'offered') return;
    this.#setState({ ...this.state, stage: 'declined' });
    mkdirSync(this.places.cache, { recursive: true });
    writeFileSync(join(this.places.cache, DECLINED_FILE), '');
  }

  /** Never rejects: `state` holds the outcome. */
  run(): Promise<void> {
    return (this.#running ??= this.#install()
      .catch((error: unknown) => this.#setState({ stage: 'failed', problem: messageOf(error) }))
      .finally(() => (this.#running = undefined)));
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#running?.catch(ignore);
  }

  async #install(): Promise<void> {
    this.#setState({ stage: 'running', doing: 'Getting ready' });
    const onProgress = (progress: Progress & { requirement: Requirement }) => this.#setState(stateFor(progress));
    const shortfalls = await runInstall(await this.#plan(), { signal: this.#closing.signal, onProgress });
    const lack = shortfalls.find(({ fatal }) => fatal);
    if (!lack) return this.#setState({ stage: 'installed' });
    const tried = lack.failures.map((failure) => `Tried ${failure.replace(/\.?$/, '.')}`);
    this.#setState({ stage: 'failed', problem: [...tried, lack.manualFix].join('\n') });
  }

  #plan(): Promise<Plan> {
    return planInstall(this.places, { canAskPassword: false });
  }

  /** A browser that the settings name is checked at launch instead: no download would fix a wrong path. */
  #isMissing(): boolean {
    return !this.places.chromium && !findProgram('chromium', this.places);
  }

  #setState(state: InstallState): void {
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
