import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { WebSocket } from 'ws';
import { ignore } from '../../../protocol/abort.ts';
import { CLOSED, fromExtension, parseMessage, PING_EVERY_MS, type ToExtension } from '../../../protocol/extension.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import type { RunCommand } from '../../../protocol/runs.ts';
import type { Sidecar } from '../sidecar/sidecar.ts';
import { textIn, type Paired } from './pairing.ts';

const BORROW_MS = 10_000;
const SILENCE_MS = 2.5 * PING_EVERY_MS;
const MAX_UNSENT_BYTES = 64 * 1024 * 1024;

export const unavailable = (message: string): PortholeError => new PortholeError('EXTENSION_UNAVAILABLE', message);

const wentAway = () => unavailable('The extension went away. Call browser_connection to see how to bring it back.');

interface HeldDownload {
  target: string;
  frame: string;
  name: string;
}

interface ExtensionListeners {
  onCommand: (command: RunCommand) => void;
  mayDownload: (download: HeldDownload) => Promise<boolean>;
  onGone: () => void;
}

/** One paired extension, for as long as its socket lasts. */
export class Extension {
  readonly #requests = new Map<number, (outcome: string | PortholeError) => void>();
  #lastRequest = 0;
  #loan = 0;
  #cdp: Duplex | undefined;

  constructor(
    private readonly socket: WebSocket,
    readonly paired: Paired,
    private readonly listeners: ExtensionListeners,
  ) {
    const silence = setTimeout(() => socket.terminate(), SILENCE_MS);
    socket.on('message', (data) => {
      silence.refresh();
      this.#receive(textIn(data));
    });
    socket.on('close', () => {
      clearTimeout(silence);
      this.#end();
    });
  }

  send(message: ToExtension): void {
    if (this.socket.bufferedAmount > MAX_UNSENT_BYTES) this.socket.terminate();
    else this.socket.send(JSON.stringify(message));
  }

  /** Closes the socket, and ignores whatever the extension still sends. */
  dismiss(code?: number): void {
    this.socket.removeAllListeners('message').close(code);
    setTimeout(() => this.socket.terminate(), 1_000).unref();
    this.#end();
  }

  /** Returns the selected tab's target id. The tab is also announced on the current CDP stream. */
  borrowSelected(): Promise<string> {
    const request = (this.#lastRequest += 1);
    return new Promise((resolve, reject) => {
      const settle = (outcome: string | PortholeError) => {
        clearTimeout(timer);
        this.#requests.delete(request);
        if (typeof outcome === 'string') resolve(outcome);
        else reject(outcome);
      };
      const silent = unavailable('The extension does not answer. Ask the person to switch it off and on again.');
      const timer = setTimeout(() => settle(silent), BORROW_MS);
      this.#requests.set(request, settle);
      this.send({ type: 'borrow', loan: this.#loan, request });
    });
  }

  /** The person's browser in the shape of a sidecar. It is never frozen, and `destroy` only detaches. */
  async attach(uploads: string): Promise<Sidecar> {
    this.#cdp?.destroy();
    const loan = (this.#loan += 1);
    const cdp = (this.#cdp = new Duplex({
      decodeStrings: false,
      read: ignore,
      // The driver writes one whole message at a time.
      write: (chunk: string, _encoding, done) => {
        this.send({ type: 'cdp', loan, message: chunk.slice(0, -1) });
        done();
      },
    }));
    const exited = new Promise<string>((resolve) => cdp.once('close', () => resolve('The extension went away')));
    const destroy = async () => {
      cdp.destroy();
      this.send({ type: 'return', loan });
      await rm(uploads, { recursive: true, force: true });
    };
    await this.borrowSelected().catch(async (error: unknown) => {
      await destroy();
      throw error;
    });
    return {
      cdp,
      exited,
      destroy,
      suspend: () => Promise.resolve(),
      resume: () => Promise.resolve(),
      files: {
        downloadFolder: '',
        readDownload: () => Promise.reject(unavailable("The file is in the person's own downloads. Ask them for it.")),
        async putUpload(name, bytes, folder = randomUUID()) {
          await mkdir(join(uploads, folder), { recursive: true, mode: 0o700 });
          const path = join(uploads, folder, basename(name));
          await pipeline(bytes, createWriteStream(path, { mode: 0o600 }));
          return path;
        },
      },
    };
  }

  #receive(text: string): void {
    const message = parseMessage(fromExtension, text);
    if (!message) return this.dismiss(CLOSED.malformed);
    switch (message.type) {
      case 'cdp':
        if (message.loan === this.#loan) this.#cdp?.push(`${message.message}\0`);
        return;
      case 'lent':
        return this.#requests.get(message.request)?.(message.target);
      case 'refused':
        return this.#requests.get(message.request)?.(unavailable(message.reason));
      case 'download': {
        const answer = (allowed: boolean) => this.send({ type: 'download', request: message.request, allowed });
        return void this.listeners.mayDownload(message).then(answer, () => answer(false));
      }
      case 'ping':
        return;
      default:
        return this.listeners.onCommand(message);
    }
  }

  #end(): void {
    this.#cdp?.destroy();
    for (const settle of this.#requests.values()) settle(wentAway());
    this.listeners.onGone();
  }
}
