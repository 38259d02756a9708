import { EventEmitter, once } from 'node:events';
import { join } from 'node:path';
import { ignore } from '../../../protocol/abort.ts';
import { CLOSED } from '../../../protocol/extension.ts';
import { messageOf, systemCodeOf, type PortholeError, type Report } from '../../../protocol/errors.ts';
import { ownCommand } from '../../../protocol/config/own-command.ts';
import { readPairingKey } from '../../../protocol/config/pairing-key.ts';
import type { RunBoard, RunCommand } from '../../../protocol/runs.ts';
import type { Watch } from '../../runtime/listeners.ts';
import type { Pages } from '../page/driver.ts';
import type { Sidecar } from '../sidecar/sidecar.ts';
import { Extension, unavailable } from './extension.ts';
import { listen } from './listener.ts';

/** An extension that is retrying its connection finds a new listener within this time. */
const REDIAL_MS = 7_000;

export interface BridgeOptions {
  home: string;
  port: number;
  path: string;
}

/** What the extension needs of the host. */
export interface BridgeHooks {
  /** The tasks and questions to show in the side panel. */
  board(): RunBoard;
  watchBoard: Watch;
  onCommand(command: RunCommand): void;
  pagesOf(browser: string): Promise<Pages> | undefined;
  report: Report;
}

/** The host's one listener for the extension, which every agent that uses the person's browser shares. */
export class Bridge {
  readonly #events = new EventEmitter().setMaxListeners(0);
  #listening: Promise<{ close(): void }> | undefined;
  #extension: Extension | undefined;
  /** The close code with which the last extension was rejected. */
  #refusal: number | undefined;
  #attachedAs = '';
  #expectedUntil = 0;
  #isBoardDue = false;
  #isClosed = false;

  constructor(
    private readonly options: BridgeOptions,
    private readonly hooks: BridgeHooks,
  ) {
    hooks.watchBoard(() => this.#showBoard());
  }

  get url(): string {
    return `ws://127.0.0.1:${this.options.port}${this.options.path}`;
  }

  get isConnected(): boolean {
    return this.#extension !== undefined;
  }

  /** Starts listening. If the port is taken, the next call tries again. */
  async open(): Promise<void> {
    if (this.#isClosed) throw unavailable('The host is ending. Call again.');
    await (this.#listening ??= this.#listen().catch((error: unknown) => {
      this.#listening = undefined;
      throw this.#cannotListen(error);
    }));
  }

  async extension(): Promise<Extension> {
    await this.open();
    this.reviewKey();
    const waitMs = Math.ceil(this.#expectedUntil - performance.now());
    if (!this.#extension && this.#refusal === undefined && waitMs > 0 && this.#key())
      await once(this.#events, 'connected', { signal: AbortSignal.timeout(waitMs) }).catch(ignore);
    if (this.#extension) return this.#extension;
    throw this.#absence();
  }

  async attach(browser: string): Promise<Sidecar> {
    this.#attachedAs = browser;
    return (await this.extension()).attach(join(this.options.home, 'own-browser-uploads'));
  }

  reviewKey(): void {
    if (!this.#extension || this.#extension.paired.key === this.#key()) return;
    this.#extension.dismiss(CLOSED.wrongKey);
    this.#refusal = CLOSED.wrongKey;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    (await this.#listening?.catch(ignore))?.close();
    this.#extension?.dismiss();
  }

  #key(): string | undefined {
    try {
      return readPairingKey(this.options.home);
    } catch (error) {
      this.hooks.report('The pairing key cannot be read', error);
      return undefined;
    }
  }

  async #listen(): Promise<{ close(): void }> {
    const listener = await listen({
      ...this.options,
      key: () => this.#key(),
      isTaken: () => this.#extension !== undefined,
      onRefused: (code) => {
        if (this.#extension || (code !== CLOSED.wrongKey && code !== CLOSED.otherVersion)) return;
        this.#refusal = code;
        this.#events.emit('connected');
      },
      onPaired: (socket, paired) => {
        const extension: Extension = new Extension(socket, paired, {
          onCommand: (command) => this.hooks.onCommand(command),
          mayDownload: ({ target, frame, name }) => this.#mayDownload(target, frame, name),
          onGone: () => {
            if (this.#extension === extension) this.#extension = undefined;
          },
        });
        [this.#extension, this.#refusal] = [extension, undefined];
        this.#showBoard();
        this.#events.emit('connected');
      },
    });
    this.#expectedUntil = performance.now() + REDIAL_MS;
    return listener;
  }

  async #mayDownload(target: string, frame: string, name: string): Promise<boolean> {
    const pages = await this.hooks.pagesOf(this.#attachedAs);
    return pages?.mayDownload?.(target, frame, name) ?? false;
  }

  /** Coalesces a burst of changes into one message. */
  #showBoard(): void {
    if (this.#isBoardDue) return;
    this.#isBoardDue = true;
    setImmediate(() => {
      this.#isBoardDue = false;
      this.#extension?.send({ type: 'board', board: this.hooks.board() });
    });
  }

  #cannotListen(error: unknown): PortholeError {
    const problem =
      systemCodeOf(error) === 'EADDRINUSE'
        ? `Port ${this.options.port} is taken by another program, or by the host of another PORTHOLE_HOME`
        : `Porthole cannot listen on port ${this.options.port} (${messageOf(error)})`;
    return unavailable(
      `${problem}, so the extension cannot reach this one. Ask the person to free it; or to choose another with "${ownCommand('config set bridgePort PORT')}", run "${ownCommand('stop')}", and put that port in the extension's settings.`,
    );
  }

  #absence(): PortholeError {
    if (this.#refusal === CLOSED.wrongKey) {
      return unavailable(
        `The extension has the wrong pairing key. Ask the person to run "${ownCommand('pairing-key')}", and paste the key into the extension's settings.`,
      );
    }
    if (this.#refusal === CLOSED.otherVersion) {
      return unavailable(
        `The extension is of another version of Porthole. Ask the person to load this one's: ${ownCommand('setup extension')}`,
      );
    }
    return unavailable(
      `No extension is connected to ${this.url}. Ask the person to check that their browser is open and that the Porthole extension is switched on, with that address. To install it: ${ownCommand('setup extension')}`,
    );
  }
}
