import { statSync, unwatchFile, watchFile } from 'node:fs';
import { messageOf, type Report } from '../errors.ts';
import type { Settings } from '../settings.ts';
import type { Environment } from './home.ts';
import { effectiveSettings, readSavedSettings, settingsPath, type SavedSettings } from './settings-file.ts';

const POLL_INTERVAL_MS = 500;
/** Some editors save by moving the file away and writing a new one. The file counts as deleted only after this long. */
const REPLACE_GRACE_MS = 2_000;

/** The settings file as a running host sees it. Each read checks for an edit. An invalid edit leaves the last good values. */
export class LiveSettings {
  #stamp: string | undefined;
  #saved: SavedSettings;
  #problem: string | undefined;
  readonly #cache = new Map<Environment, Map<string | undefined, Settings>>();

  /** Throws if the file is invalid, as there are no earlier values to go by. */
  constructor(
    private readonly home: string,
    private readonly report: Report,
  ) {
    this.#stamp = this.#currentStamp();
    this.#saved = readSavedSettings(home);
  }

  /** Why the file, as it is now, is being ignored. */
  get problem(): string | undefined {
    this.#refresh();
    return this.#problem;
  }

  /** The result is cached by the identity of `env`. */
  read(env: Environment, workspace?: string): Settings {
    this.#refresh();
    const known = this.#cache.get(env) ?? new Map<string | undefined, Settings>();
    const settings = known.get(workspace) ?? effectiveSettings(this.#saved, env, workspace);
    this.#cache.set(env, known.set(workspace, settings));
    return settings;
  }

  /** Also notices edits while nothing reads the settings. Returns the function that stops watching. */
  watch(onEdit: () => void): () => void {
    const path = settingsPath(this.home);
    const listener = () => {
      this.#refresh();
      onEdit();
    };
    watchFile(path, { interval: POLL_INTERVAL_MS, persistent: false }, listener);
    return () => unwatchFile(path, listener);
  }

  #currentStamp(): string | undefined {
    const stats = statSync(settingsPath(this.home), { throwIfNoEntry: false });
    return stats && [stats.ino, stats.size, stats.ctimeMs].join();
  }

  #isBeingReplaced(): boolean {
    const folder = statSync(this.home, { throwIfNoEntry: false });
    return folder !== undefined && Date.now() - folder.mtimeMs < REPLACE_GRACE_MS;
  }

  #refresh(): void {
    try {
      const stamp = this.#currentStamp();
      if (stamp === this.#stamp || (stamp === undefined && this.#isBeingReplaced())) return;
      this.#stamp = stamp;
      const saved = readSavedSettings(this.home);
      // An editor changed the file during the read, so the next use reads it again.
      if (stamp !== this.#currentStamp()) return;
      [this.#saved, this.#problem] = [saved, undefined];
      this.#cache.clear();
    } catch (error) {
      if (this.#problem !== messageOf(error))
        this.report(`The last good settings stay in force. ${messageOf(error)}`, undefined);
      this.#problem = messageOf(error);
    }
  }
}
