import { EventEmitter, once } from 'node:events';
import { join } from 'node:path';
import { ignore } from '../../../protocol/abort.ts';
import { CLOSED } from '../../../protocol/extension.ts';
import { messageOf, systemCodeOf, type PortholeError } from '../../../protocol/errors.ts';
import { ownCommand } from '../../../protocol/config/own-command.ts';
import { readPairingKey } from '../../../protocol/config/pairing-key.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { Sidecar } from '../sidecar/sidecar.ts';
import { Extension, unavailable } from './extension.ts';
import { listen } from './listener.ts';
import { OWN_BROWSER_ID } from './own-browser.ts';

/** An extension that was waiting for the listener finds it within this time. */
const REDIAL_MS = 7_000;

export interface BridgeOptions {
  home: string;
  port: number;
  path: string;
}

/** The host's one listener for the extension, which every agent that uses the person's browser shares. */
export class Bridge {
  readonly #news = new EventEmitter().setMaxListeners(0);
  #listening: Promise<{ close(): void }> | undefined;
  #extension: Extension | undefined;
  /** Why the last extension that came was turned away. */
  #refusal: number | undefined;
  #lentAs: string | null = null;
  #expectedUntil = 0;
  #isBoardDue = false;
  #isClosed = false;

  constructor(
    private readonly options: BridgeOptions,
    private readonly runtime: Runtime,
  ) {
    runtime.runs.watch((workspace) => (workspace === OWN_BROWSER_ID ? this.#showBoard() : undefined));
  }

  get url(): string {
    return `ws://127.0.0.1:${this.options.port}${this.options.path}`;
  }

  /** A port that was taken is tried again each time. */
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
      await once(this.#news, 'came', { signal: AbortSignal.timeout(waitMs) }).catch(ignore);
    if (this.#extension) return this.#extension;
    throw this.#absence();
  }

  /** `browser` is the id by which the actors will know it. */
  async lend(browser: string): Promise<Sidecar> {
    this.#lentAs = browser;
    return (await this.extension()).lend(join(this.options.home, 'own-browser-uploads'));
  }

  /** Sends away an extension whose key has been replaced. */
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
      this.runtime.report('The pairing key cannot be read', error);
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
        this.#news.emit('came');
      },
      onPaired: (socket, paired) => {
        const extension: Extension = new Extension(socket, paired, {
          onCommand: (command) => this.runtime.runs.handleCommand(OWN_BROWSER_ID, command),
          mayDownload: ({ target, frame, name }) => this.#mayDownload(target, frame, name),
          onGone: () => {
            if (this.#extension === extension) this.#extension = undefined;
          },
        });
        [this.#extension, this.#refusal] = [extension, undefined];
        this.#showBoard();
        this.#news.emit('came');
      },
    });
    this.#expectedUntil = performance.now() + REDIAL_MS;
    return listener;
  }

  async #mayDownload(target: string, frame: string, name: string): Promise<boolean> {
    const pages = await this.runtime.browsers.get(this.#lentAs)?.started;
    return pages?.mayDownload?.(target, frame, name) ?? false;
  }

  /** Changes that come together are sent as one. */
  #showBoard(): void {
    if (this.#isBoardDue) return;
    this.#isBoardDue = true;
    setImmediate(() => {
      this.#isBoardDue = false;
      this.#extension?.send({ type: 'board', board: this.runtime.runs.boardOf(OWN_BROWSER_ID) });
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
