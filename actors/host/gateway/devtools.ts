import type { ServerResponse } from 'node:http';
import mime from 'mime/lite';
import { timeoutFactor } from '../../../machines/vm.ts';
import { ignore, onAbort, untilAborted } from '../../../protocol/abort.ts';
import setup from './devtools-setup.ts?script';
import type { GatewayDeps } from './gateway-deps.ts';
import type { Browser } from '../../vm/browser.ts';
import type { Peer } from './peer.ts';
import { HttpError } from './http-error.ts';
import type { Viewer } from './viewer.ts';

const MAX_KEPT_BYTES = 64 * 2 ** 20;
const MAX_EARLY_COMMANDS = 1_000;
const SETUP_FILE = 'porthole-setup.js';
const FILE_PATH = /^[\w@-]+([./][\w@-]+)*$/;

/** DevTools' own Content Security Policy allows scripts from Google. This additional policy keeps it on this machine. */
const POLICY =
  "default-src 'self' data: blob: 'unsafe-inline' 'wasm-unsafe-eval'; connect-src 'self' data: ws://127.0.0.1:*";

/**
 * Serves Chromium's own DevTools for the panel. The frontend's files run in the person's browser, so they are read from a separate browser
 * that has never loaded a page. That browser is kept only while somebody has DevTools open.
 */
export class DevTools {
  readonly #kept = new Map<string, Uint8Array>();
  readonly #users = new Set<Viewer>();
  #keptBytes = 0;
  #source: Promise<Browser> | undefined;

  constructor(
    private readonly host: Pick<GatewayDeps['supervisor'], 'runtime' | 'browsers' | 'sidecars' | 'settings'>,
  ) {}

  async serveFile(viewer: Viewer, path: string, response: ServerResponse): Promise<void> {
    const bytes = FILE_PATH.test(path) && (await this.#file(viewer, path));
    if (!bytes) throw new HttpError(404, 'DevTools has no such file.');
    const type = mime.getType(path) ?? 'application/octet-stream';
    response.setHeader('cache-control', 'private, max-age=86400');
    response.writeHead(200, { 'content-type': type, 'content-security-policy': POLICY }).end(bytes);
  }

  async bridge(viewer: Viewer, tab: string, peer: Peer): Promise<void> {
    const early: string[] = [];
    let forward = (json: string): void => {
      if (early.push(json) > MAX_EARLY_COMMANDS) peer.close();
    };
    peer.listen((json) => forward(json));
    // The inspection ends when its tab is no longer shown, so that an unseen breakpoint cannot block an agent.
    const over = AbortSignal.any([peer.signal, viewer.whileShowing(tab)]);
    onAbort(over, () => peer.close());
    try {
      const listener = { message: (json: string) => void peer.send(json), closed: () => peer.close() };
      const inspection = await viewer.page(tab).inspect(listener);
      onAbort(over, () => inspection.close());
      forward = (json) => inspection.send(json);
      for (const json of early) forward(json);
    } catch {
      peer.close();
    }
  }

  async #file(viewer: Viewer, path: string): Promise<Uint8Array | string | undefined> {
    if (path === SETUP_FILE) return `{ ${setup}; script.setUp() }`;
    const bytes = this.#kept.get(path) ?? (await this.#read(viewer, path));
    if (!bytes || path !== 'devtools_app.html') return bytes;
    // DevTools' own script is a module, which runs once the whole document has been parsed.
    return `${Buffer.from(bytes).toString()}<script src="${SETUP_FILE}"></script>`;
  }

  async #read(viewer: Viewer, path: string): Promise<Uint8Array | undefined> {
    const { inspecting } = viewer;
    if (!inspecting) throw new HttpError(409, 'DevTools is closed. Open it from the panel.');
    if (!this.#users.has(viewer)) {
      this.#users.add(viewer);
      onAbort(inspecting, () => this.#users.delete(viewer) && this.#users.size === 0 && this.#dropSource());
    }
    const reading = (this.#source ??= this.#launch()).then(async ({ started }) =>
      (await (await started).live?.())?.devToolsFile(path),
    );
    const {
      runtime: { timings },
      settings,
    } = this.host;
    const timeoutMs = timings.bootMs * timeoutFactor(settings.isolation, timings);
    const bytes = await untilAborted(reading, AbortSignal.timeout(timeoutMs));
    if (bytes && !this.#kept.has(path) && this.#keptBytes + bytes.length <= MAX_KEPT_BYTES) {
      this.#kept.set(path, bytes);
      this.#keptBytes += bytes.length;
    }
    return bytes;
  }

  async #launch(): Promise<Browser> {
    const { sidecars, settings, browsers, runtime } = this.host;
    const { isolation } = await sidecars.specFor(settings);
    return browsers.launch({ id: runtime.newId('b', 8), isolation }, sidecars);
  }

  #dropSource(): void {
    this.#source?.then((browser) => browser.destroy(), ignore);
    this.#source = undefined;
  }
}
