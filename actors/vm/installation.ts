import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../protocol/errors.ts';
import type { InstallState } from '../../protocol/panel-state.ts';
import type { Installer, InstallProgress } from '../adapters/installer/installer.ts';
import { Listeners } from '../runtime/listeners.ts';
import { SINGLETON, type Runtime } from '../runtime/runtime.ts';
import type { Effects, Self } from '../runtime/system.ts';

const STARTING: InstallProgress = { doing: 'Getting ready' };

/** The install actor. A host has one, because its workspaces share the programs. */
export class Installation {
  readonly #changes = new Listeners();
  /** Calls its listener whenever `state` has changed. */
  readonly watch = this.#changes.watch;
  readonly #self: Self<'install'>;
  readonly #closing = new AbortController();
  /** What the panel shows beside the chart's state. */
  readonly #details = { bytes: 0, problem: '', progress: STARTING };
  #announced: InstallState = { stage: 'installed' };
  /** The latest installation, and the latest write of a refusal. A check that overlaps either is out of date. */
  #installing = Promise.resolve();
  #declining = Promise.resolve();

  constructor(
    runtime: Pick<Runtime, 'system' | 'report'>,
    private readonly installer: Installer,
  ) {
    const effects: Effects<'install'> = {
      actions: {
        install: () => void (this.#installing = this.#install()),
        rememberDecline: () => {
          this.#declining = installer
            .rememberDecline()
            .catch((error: unknown) => runtime.report('The refusal to install could not be saved', error));
        },
      },
    };
    this.#self = runtime.system.spawn('install', SINGLETON, effects, undefined);
    this.#self.watch(() => this.#announce());
  }

  get state(): InstallState {
    const { value } = this.#self.state;
    const { bytes, problem, progress } = this.#details;
    if (value === 'running') return { stage: value, ...progress };
    const stage = value.idle;
    return stage === 'installed' ? { stage } : stage === 'failed' ? { stage, problem } : { stage, bytes };
  }

  /** Checks again, as the browser may have been installed or removed by other means. */
  async refresh(): Promise<void> {
    if (this.state.stage === 'running') return;
    const [installing, declining] = [this.#installing, this.#declining];
    await declining;
    const { found, ...details } = await this.installer.check();
    if (installing !== this.#installing || declining !== this.#declining) return;
    Object.assign(this.#details, details);
    this.#self.send({ type: `found.${found}` });
  }

  decline(): void {
    this.#self.send({ type: 'person.declined' });
  }

  /** Joins the installation that is running, if there is one. Never rejects: `state` holds the outcome. */
  run(): Promise<void> {
    this.#self.send({ type: 'person.agreed' });
    return this.#installing;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#installing;
  }

  async #install(): Promise<void> {
    this.#details.progress = STARTING;
    const onProgress = (progress: InstallProgress) => {
      this.#details.progress = progress;
      this.#announce();
    };
    try {
      await this.installer.install(onProgress, this.#closing.signal);
      this.#self.send({ type: 'install.succeeded' });
    } catch (error) {
      this.#details.problem = messageOf(error);
      this.#self.send({ type: 'install.failed' });
    }
  }

  #announce(): void {
    if (isDeepStrictEqual(this.state, this.#announced)) return;
    this.#announced = this.state;
    this.#changes.emit();
  }
}
