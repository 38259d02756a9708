import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import { ignore, onAbort } from '../../../protocol/abort.ts';
import { refuseUpgrade } from '../../../protocol/transport/upgrade.ts';
import { handlePersonCommand } from '../../workspace/person-commands.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { serveApp, serveAppFile, type AppApi } from './app.ts';
import { DevTools } from './devtools.ts';
import { Tokens, type TokenScope } from './tokens.ts';
import type { GatewayDeps } from './gateway-deps.ts';
import { listen, type Listeners } from './listeners.ts';
import { Peer } from './peer.ts';
import { HttpError } from './http-error.ts';
import { RecordingDownloads } from './recording-downloads.ts';
import { receiveUpload, sendDownload, sendMenuImage, sendPrinted } from './transfers.ts';
import { Viewer } from './viewer.ts';

const MAX_SOCKETS = 128;
const MAX_CONNECTIONS = 512;
const MAX_MESSAGE_BYTES = 32 * 2 ** 20;
/** An on-demand host stays alive this long for an app URL that it issued to be opened. */
const APP_URL_KEEP_ALIVE_MS = 600_000;

const NO_SUCH_TOKEN = 'This address opens nothing. Run "porthole open", or ask the host app, for a new one.';

/** The loopback HTTP and WebSocket server for panels, the `porthole open` app, and the person's uploads and downloads. */
export class Gateway {
  readonly #tokens = new Tokens();
  readonly #devTools: DevTools;
  readonly #recordings = new RecordingDownloads();
  readonly #viewers = new Map<string, { viewer: Viewer; scope: TokenScope }>();
  readonly #sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });
  #listening: Promise<Listeners> | undefined;
  #listeners: Listeners | undefined;
  #endKeepAlive: (() => void) | undefined;

  constructor(
    private readonly deps: GatewayDeps,
    private readonly api: AppApi,
  ) {
    this.#devTools = new DevTools(deps.supervisor);
  }

  get ports(): number[] {
    return this.#listeners?.ports ?? [];
  }

  async panelUrl(workspace: Workspace, origin: string | undefined): Promise<string> {
    await this.#listen();
    return `ws://${this.#ownHost}/panel/${this.#tokens.issue({ kind: 'panel', workspace, origin })}`;
  }

  /** The token is in the fragment, which no request, referrer or log repeats. */
  async appUrl(workspace: Workspace, singleUse: boolean): Promise<string> {
    await this.#listen();
    this.#keepHostAlive();
    return `http://${this.#ownHost}/#${this.#tokens.issue({ kind: 'app', workspace, singleUse })}`;
  }

  async recordingUrl(workspace: Workspace, session: string): Promise<string> {
    await this.#listen();
    return `http://${this.#ownHost}/recording/${this.#recordings.issue(workspace, session)}`;
  }

  async accept(connection: Duplex): Promise<void> {
    (await this.#listen()).servers[0].emit('connection', connection);
  }

  /** Shows an error in every viewer of the workspace. */
  notify(workspace: Workspace, error: unknown): void {
    for (const { viewer, scope } of this.#viewers.values()) if (scope.workspace === workspace) viewer.notify(error);
  }

  async close(): Promise<void> {
    this.#endKeepAlive?.();
    for (const socket of this.#sockets.clients) socket.terminate();
    for (const server of (await this.#listening?.catch(ignore))?.servers ?? []) server.close().closeAllConnections();
  }

  async #listen(): Promise<Listeners> {
    return (this.#listeners = await (this.#listening ??= listen(() => this.#newServer(), this.deps.forwardedPort)));
  }

  #newServer(): Server {
    const server = createServer((request, response) => {
      this.#respond(request, response).catch((error: unknown) => refuse(response, error));
    });
    server.maxConnections = MAX_CONNECTIONS;
    return server.on('upgrade', (request, socket, head) => this.#upgrade(request, socket, head));
  }

  #keepHostAlive(): void {
    const { supervisor } = this.deps;
    const leave = supervisor.admitObserver();
    this.#endKeepAlive?.();
    const cancel = supervisor.runtime.clock.after(APP_URL_KEEP_ALIVE_MS, () => this.#endKeepAlive?.());
    this.#endKeepAlive = () => {
      this.#endKeepAlive = undefined;
      cancel();
      leave();
    };
  }

  get #ownHost(): string {
    return `127.0.0.1:${this.ports[0] ?? 0}`;
  }

  get #localhost(): string {
    return `localhost:${this.ports[0] ?? 0}`;
  }

  get #devToolsHosts(): string[] {
    return Object.values(this.#listeners?.devToolsHosts ?? {});
  }

  /** Checks the Host header against DNS rebinding, and parses the URL. */
  #addressOf({ url = '/', headers }: IncomingMessage): { steps: string[]; query: URLSearchParams } {
    if (![this.#ownHost, this.#localhost, ...this.#devToolsHosts].includes(headers.host ?? ''))
      throw new HttpError(403, 'Use the address that Porthole gave.');
    const { pathname, searchParams } = new URL(url, 'http://gateway');
    return { steps: pathname.split('/').slice(1), query: searchParams };
  }

  #isOwnOrigin(origin: string | undefined): boolean {
    return origin === `http://${this.#ownHost}`;
  }

  #requireOrigin({ headers: { origin } }: IncomingMessage, scope: TokenScope): void {
    // A `file:` page, as in Electron, sends the origin `null` or `file://`, depending on the kind of request.
    if (origin === 'null' && scope.origin === 'file://') return;
    if ((origin && origin === scope.origin) || this.#isOwnOrigin(origin)) return;
    throw new HttpError(403, "This page's origin may not use that address. Pass it to panelUrl({ origin }).");
  }

  #viewerFor(key = ''): { viewer: Viewer; scope: TokenScope } {
    const known = this.#viewers.get(key);
    if (!known) throw new HttpError(401, NO_SUCH_TOKEN);
    return known;
  }

  async #respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    response.setHeader('x-content-type-options', 'nosniff').setHeader('referrer-policy', 'no-referrer');
    response.setHeader('cache-control', 'no-store');
    const { steps, query } = this.#addressOf(request);
    const [first = '', key, what, ...rest] = steps;
    const { host = '' } = request.headers;
    if (request.method === 'GET' && steps.length === 1) {
      if (host === this.#ownHost) return serveAppFile(first, host, this.#devToolsHosts, response);
      return void response.writeHead(307, { location: `http://${this.#ownHost}/${first}` }).end();
    }
    if (request.method === 'GET' && first === 'recording') return this.#recordings.send(key ?? '', response);
    if (first !== 'viewer') throw new HttpError(404, 'There is nothing here.');

    const { viewer, scope } = this.#viewerFor(key);
    if (request.method === 'GET' && what === 'devtools' && this.#devToolsHosts.includes(host))
      return this.#devTools.serveFile(viewer, rest.join('/'), response);
    if (request.method === 'POST' || request.headers.origin) this.#requireOrigin(request, scope);
    if (request.headers.origin) response.setHeader('access-control-allow-origin', request.headers.origin);
    switch (`${request.method ?? ''} ${what ?? ''}`) {
      case 'POST upload':
        return receiveUpload(viewer, query, request, response);
      case 'GET image':
        return sendMenuImage(viewer, rest.join('/'), response);
      case 'GET print':
        return sendPrinted(viewer.page(rest[0] ?? ''), rest[1], response);
      case 'GET download':
        return sendDownload(viewer, rest.join('/'), response);
      default:
        throw new HttpError(404, 'There is nothing here.');
    }
  }

  #upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    socket.on('error', () => socket.destroy());
    try {
      const welcome = this.#admit(request);
      this.#sockets.handleUpgrade(request, socket, head, (opened) => welcome(new Peer(opened)));
    } catch (error) {
      const { status, message } = HttpError.from(error);
      refuseUpgrade(socket, status, message);
    }
  }

  /** Authorizes a WebSocket upgrade, or throws. Returns the handler for the opened socket. */
  #admit(request: IncomingMessage): (peer: Peer) => void {
    const [kind, token = '', what, tab = ''] = this.#addressOf(request).steps;
    if (this.#sockets.clients.size >= MAX_SOCKETS) throw new HttpError(503, 'Too many panels are open. Close some.');
    if (kind === 'viewer' && what === 'inspect') {
      const { viewer, scope } = this.#viewerFor(token);
      this.#requireOrigin(request, { ...scope, origin: viewer.devToolsOrigin });
      return (peer) => void this.#devTools.bridge(viewer, tab, peer);
    }
    const scope = (kind === 'panel' || kind === 'app') && this.#tokens.find(kind, token);
    if (!scope) throw new HttpError(401, NO_SUCH_TOKEN);
    this.#requireOrigin(request, scope);
    return (peer) => {
      onAbort(peer.signal, this.deps.supervisor.admitObserver());
      if (kind === 'panel') return this.#addViewer(peer, scope, this.#isOwnOrigin(request.headers.origin));
      this.#watchApp(peer);
      this.#endKeepAlive?.();
      const welcome = { workspace: scope.workspace.name, token: this.#tokens.redeem(token, scope) };
      serveApp(peer, this.api, (name) => this.deps.supervisor.workspace(name), welcome);
    };
  }

  /** While the app is open, every workspace can reach the person, and none takes their control back. */
  #watchApp(peer: Peer): void {
    const { supervisor } = this.deps;
    onAbort(peer.signal, supervisor.admitApp());
    peer.heartbeat(supervisor.runtime.timings.awayMs / 3, () => {
      for (const workspace of supervisor.workspaces.values()) handlePersonCommand(workspace, { type: 'control.keep' });
    });
  }

  #addViewer(peer: Peer, scope: TokenScope, isInApp: boolean): void {
    const { home, supervisor } = this.deps;
    const viewer = new Viewer(peer, scope.workspace, {
      home,
      installation: this.deps.supervisor.installation,
      runs: supervisor.runs,
      isInApp,
      devToolsOrigin: `http://${this.#listeners?.devToolsHosts[isInApp ? 'app' : 'embedded'] ?? ''}`,
    });
    this.#viewers.set(viewer.key, { viewer, scope });
    onAbort(peer.signal, () => this.#viewers.delete(viewer.key));
  }
}

function refuse(response: ServerResponse, error: unknown): void {
  if (response.headersSent) return void response.destroy();
  const { status, message } = HttpError.from(error);
  response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8', connection: 'close' }).end(message);
}
