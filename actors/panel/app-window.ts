import { ignore } from '../../protocol/abort.ts';
import type { Clock } from '../../protocol/clock.ts';
import { Deadline } from '../../protocol/deadline.ts';
import { Listeners, until } from '../runtime/listeners.ts';

/** How long a browser may take to start and load the app. */
const OPEN_TIMEOUT_MS = 25_000;

/** Starts a program that shows the app. Resolves with false if there is none. */
export type LaunchWindow = (signal: AbortSignal) => Promise<boolean>;

/** The window of the `porthole open` app, which can show any of the host's workspaces. */
export class AppWindow {
  readonly #changes = new Listeners();
  #connections = 0;
  #opening: Promise<void> | undefined;

  constructor(private readonly clock: Clock) {}

  get isOpen(): boolean {
    return this.#connections > 0;
  }

  /** While a window is on its way: resolves once it is open, or has failed to open. */
  get opening(): Promise<void> | undefined {
    return this.#opening;
  }

  /** Notes that the app has connected. Returns the function to call when it closes. */
  admit(): () => void {
    this.#connections += 1;
    this.#changes.emit();
    return () => void (this.#connections -= 1);
  }

  /** Launches a window, unless one is on its way. */
  open(launch: LaunchWindow): void {
    this.#opening ??= this.#launch(launch).finally(() => (this.#opening = undefined));
  }

  async #launch(launch: LaunchWindow): Promise<void> {
    const deadline = new Deadline(this.clock).child({ afterMs: OPEN_TIMEOUT_MS });
    launch(deadline.signal).then(
      (isStarted) => (isStarted ? undefined : deadline.abort()),
      // A shim can exit before it replies, as `porthole call` does, and its window still comes.
      ignore,
    );
    await until(this.#changes, () => this.isOpen, deadline.signal).catch(ignore);
    deadline.abort();
  }
}
