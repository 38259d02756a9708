import { createHmac } from 'node:crypto';
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import { posix } from 'node:path';
import { duplexPair, type Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { closeUnread, type AgentFiles, type OpenFile } from '../../../protocol/agent-files.ts';
import { BoundedMap } from '../../../protocol/bounded-map.ts';
import { blockedByPolicy, toPortholeError } from '../../../protocol/errors.ts';
import { decide, holdsCredentials, scopeOf, type Scope } from './file-policy.ts';

const MAX_ORIGINS = 1_024;
const MAX_REFUSALS = 1_024;
const INSPECTED_BYTES = 65_536;

/** Whose files an origin serves. */
interface Owner {
  session: string;
  /** The `file:` URL that was opened, from which the shim finds the workspace folder. */
  page: string;
  /** Tells apart two folders that one named session has been run in. */
  root: string;
}

/**
 * Serves a workspace's `file:` pages. The browser cannot see the agent's disk, so they are served over http, at an
 * unguessable origin for each session and folder. Each file is requested from that session's shim, which keeps it inside
 * the workspace folder; `file-policy.ts` decides which of those files a page gets.
 */
export class FileSite {
  readonly #agents = new Set<{ session: string; files: AgentFiles }>();
  readonly #origins = new BoundedMap<string, { owner: Owner; scope: Scope }>(MAX_ORIGINS);
  readonly #refusals = new BoundedMap<string, string>(MAX_REFUSALS);
  #server: Server | undefined;

  constructor(private readonly secret: string) {}

  /** The sessions whose files can be read now. */
  get sessions(): string[] {
    return [...new Set([...this.#agents].map(({ session }) => session))];
  }

  /** Serves this session's pages from `files`, until the returned function is called. */
  addAgent(session: string, files: AgentFiles): () => void {
    const agent = { session, files };
    this.#agents.add(agent);
    return () => void this.#agents.delete(agent);
  }

  /** Returns the http URL that serves a `file:` URL. Rejects if the session's shim refuses to open that file. */
  async addressOf(url: URL, session: string | undefined): Promise<string> {
    const files = this.#filesOf(session);
    if (!files || session === undefined) {
      throw blockedByPolicy(
        "A file: page is read through its session's agent, which must be connected and on the workspace's own machine. Choose such a session, or use a dev server.",
      );
    }
    const file = await files.read(url.href);
    await closeUnread(file);
    this.#server ??= await this.#createServer();
    const root = new URL(`./${'../'.repeat(file.path.split('/').length - 1)}`, url).href;
    return this.#publish({ session, page: url.href, root }, file.path) + url.search + url.hash;
  }

  readonly connect = (host: string): Duplex | undefined => {
    if (!this.#origins.get(host) || !this.#server) return undefined;
    const [browserEnd, serverEnd] = duplexPair();
    browserEnd.on('close', () => serverEnd.destroy());
    serverEnd.on('close', () => browserEnd.destroy());
    this.#server.emit('connection', serverEnd);
    return browserEnd;
  };

  /** Why the latest request for this URL was refused, for the network log. */
  readonly refusalOf = (url: string): string | undefined => this.#refusals.get(url);

  #refuse(response: ServerResponse, reason: string): void {
    const { headers, url = '/' } = response.req;
    this.#refusals.set(`http://${headers.host ?? ''}${url}`, `blocked by policy: ${reason}`);
    fail(response, 403, `BLOCKED_BY_POLICY: ${reason}.`);
  }

  #filesOf(session: string | undefined): AgentFiles | undefined {
    return [...this.#agents].findLast((agent) => agent.session === session)?.files;
  }

  /** Returns the URL of a file at the origin of its own scope. */
  #publish(owner: Owner, path: string): string {
    const scope = scopeOf(path);
    const key = JSON.stringify([owner.session, owner.root, scope]);
    const host = `f${createHmac('sha256', this.secret).update(key).digest('hex').slice(0, 32)}.localhost`;
    this.#origins.set(host, { owner, scope });
    return `http://${host}/${path.split('/').map(encodeURIComponent).join('/')}`;
  }

  async #createServer(): Promise<Server> {
    const [{ createServer }, { default: mime }] = await Promise.all([import('node:http'), import('mime/lite')]);
    return createServer((request, response) => {
      // The origin is secret, so it must not leak in a Referer header. A cached asset could be read as data.
      response.setHeader('referrer-policy', 'no-referrer').setHeader('cache-control', 'no-store');
      response.setHeader('x-content-type-options', 'nosniff');
      this.#serve(request, response, (path) => mime.getType(path)).catch((error: unknown) => {
        if (response.headersSent) return void response.destroy();
        // The shim's own message names folders on the agent's disk, which the page must not learn.
        if (toPortholeError(error).code !== 'BLOCKED_BY_POLICY') return fail(response, 404, 'Not Found');
        this.#refuse(response, 'it is a dot-file, or outside the workspace folder. Use another file');
      });
    });
  }

  async #serve(
    { url = '/', headers }: IncomingMessage,
    response: ServerResponse,
    typeOf: (path: string) => string | null,
  ): Promise<void> {
    const origin = this.#origins.get(headers.host ?? '');
    const files = this.#filesOf(origin?.owner.session);
    if (!origin || !files) return fail(response, 503, 'The agent that opened this page is not connected to read it');
    const { pathname, search } = new URL(`http://files${url}`);
    const asked = posix.normalize(decodeURIComponent(pathname)).replace(/\/$/, '/index.html').slice(1);
    const metadata = { destination: headers['sec-fetch-dest'], site: headers['sec-fetch-site'] };

    // The name is checked first, so that a refusal does not reveal whether the file exists; then the real path is.
    const byName = decide(origin.scope, asked, metadata);
    if (byName.action === 'refuse') return this.#refuse(response, byName.reason);
    const from = { page: origin.owner.page };
    const file = await files.read(`./${asked}`, from);
    const decision = decide(origin.scope, file.path, metadata);
    if (decision.action === 'refuse' || decision.action === 'redirect') {
      await closeUnread(file);
      if (decision.action === 'refuse') return this.#refuse(response, decision.reason);
      return void response.writeHead(307, { location: this.#publish(origin.owner, file.path) + search }).end();
    }
    if (decision.action === 'inspect' && holdsCredentials(await startOf(await files.read(`./${asked}`, from)))) {
      await closeUnread(file);
      return this.#refuse(
        response,
        'it has a field that is named like a credential. If that is harmless, put it and the page in a subfolder',
      );
    }
    const type = typeOf(file.path) ?? 'text/plain';
    response.setHeader('content-type', type.startsWith('text/') ? `${type}; charset=utf-8` : type);
    await pipeline(file.bytes, response);
  }
}

async function startOf({ bytes }: OpenFile): Promise<string> {
  let start = Buffer.alloc(0);
  for await (const chunk of bytes) {
    start = Buffer.concat([start, chunk]);
    if (start.length >= INSPECTED_BYTES) break;
  }
  return start.toString('utf8', 0, INSPECTED_BYTES);
}

function fail(response: ServerResponse, status: number, reason: string): void {
  response.writeHead(status, { 'content-type': 'text/plain' }).end(reason);
}
