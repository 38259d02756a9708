import type { Server, ServerResponse } from 'node:http';
import { duplexPair, type Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { AgentFiles } from '../../../protocol/agent-files.ts';
import { toPortholeError } from '../../../protocol/errors.ts';

/**
 * Serves a workspace's `file:` pages. The browser cannot see the agent's disk, so they are served over http at an
 * unguessable origin. Each file is requested from a connected agent's shim, which checks its path.
 */
export class FileSite {
  readonly #host: string;
  #server: Server | undefined;

  constructor(
    secret: string,
    private readonly agents: Set<AgentFiles>,
  ) {
    this.#host = `${secret}.localhost`;
  }

  /** Returns the http URL that serves a `file:` URL. Rejects if the shim refuses to open that file. */
  async addressOf(file: URL, files: AgentFiles): Promise<string> {
    const { path, bytes } = await files.read(file.href);
    const chunks = bytes[Symbol.asyncIterator]();
    await chunks.next();
    await chunks.return?.();
    this.#server ??= await this.#createServer();
    return `http://${this.#host}/${path.split('/').map(encodeURIComponent).join('/')}${file.search}${file.hash}`;
  }

  readonly connect = (host: string): Duplex | undefined => {
    if (host !== this.#host || !this.#server) return undefined;
    const [browserEnd, serverEnd] = duplexPair();
    browserEnd.on('close', () => serverEnd.destroy());
    serverEnd.on('close', () => browserEnd.destroy());
    this.#server.emit('connection', serverEnd);
    return browserEnd;
  };

  async #createServer(): Promise<Server> {
    const [{ createServer }, { default: mime }] = await Promise.all([import('node:http'), import('mime/lite')]);
    const serve = async (url: string, response: ServerResponse) => {
      const files = [...this.agents].at(-1);
      if (!files) return void response.writeHead(503).end('No agent is connected to read this file.');
      const asked = decodeURIComponent(new URL(url, 'http://files').pathname).replace(/\/$/, '/index.html');
      const { path, bytes } = await files.read(`.${asked}`);
      const type = mime.getType(path) ?? 'text/plain';
      response.setHeader('content-type', type.startsWith('text/') ? `${type}; charset=utf-8` : type);
      await pipeline(bytes, response);
    };
    return createServer((request, response) => {
      // The origin is secret, so it must not leak in a Referer header.
      response.setHeader('referrer-policy', 'no-referrer').setHeader('cache-control', 'no-store');
      serve(request.url ?? '/', response).catch((error: unknown) => {
        if (response.headersSent) return void response.destroy();
        const failure = toPortholeError(error);
        response
          .writeHead(failure.code === 'BLOCKED_BY_POLICY' ? 403 : 404, { 'content-type': 'text/plain' })
          .end(failure.code);
      });
    });
  }
}
