// MCP's Streamable HTTP transport, on loopback. Each MCP session is one agent's session.
import { randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { callTooLarge, MAX_CALL_BYTES } from '../../protocol/call-limits.ts';
import { failure, textOf } from '../../protocol/result.ts';
import { messageOf, PortholeError } from '../../protocol/errors.ts';
import { homeFolder } from '../../protocol/config/home.ts';
import { authorityOfListener, isLoopbackName, listenAt, parseListenAddress } from '../../protocol/transport/listen.ts';
import { bearsToken, tokenIn } from '../../protocol/config/token.ts';
import { serveTools, type ServerOptions } from './server.ts';

const MAX_SESSIONS = 64;
const MAX_CONNECTIONS = 512;
/** Many clients never end their session, so a session with no open request for this long is ended. */
const ABANDONED_MS = 3_600_000;

interface Session {
  transport: StreamableHTTPServerTransport;
  openRequests: number;
  abandoned: NodeJS.Timeout;
}

function refuse(response: ServerResponse, status: number, message: string): void {
  if (response.headersSent) return void response.destroy();
  if (status === 401) response.setHeader('www-authenticate', 'Bearer realm="porthole"');
  response.writeHead(status, { 'content-type': 'application/json', connection: 'close' });
  response.end(JSON.stringify({ jsonrpc: '2.0', id: null, error: { code: -32_000, message } }));
}

const isLocal = (url: string) => URL.canParse(url) && isLoopbackName(new URL(url).hostname);

class Sessions {
  /** Least recently used first. Not a `BoundedMap`: only an idle session may be evicted, and it must be closed. */
  readonly #all = new Map<string, Session>();

  constructor(private readonly options: ServerOptions) {}

  async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const named = request.headers['mcp-session-id'];
    const id = named === undefined ? randomUUID() : String(named);
    if (named === undefined && !this.#makeRoom())
      return refuse(response, 503, `${MAX_SESSIONS} sessions are busy. End some.`);
    const session = named === undefined ? await this.#open(id) : this.#all.get(id);
    if (!session) return refuse(response, 404, 'That session has ended. Initialize another.');

    this.#all.delete(id);
    this.#all.set(id, session);
    session.openRequests += 1;
    response.once('close', () => {
      session.openRequests -= 1;
      session.abandoned.refresh();
    });
    await session.transport.handleRequest(request, response);
    if (!session.transport.sessionId) await session.transport.close();
  }

  #makeRoom(): boolean {
    if (this.#all.size < MAX_SESSIONS) return true;
    const idle = [...this.#all.values()].find(({ openRequests }) => openRequests === 0);
    void idle?.transport.close();
    return idle !== undefined;
  }

  async #open(id: string): Promise<Session> {
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: () => id,
      maxRequestBodySize: MAX_CALL_BYTES,
    });
    const abandoned = setTimeout(() => void (session.openRequests === 0 && transport.close()), ABANDONED_MS);
    const session = { transport, openRequests: 0, abandoned };
    const { closed } = await serveTools(transport, {
      ...this.options,
      onCancelled: (call) => transport.closeSSEStream(call),
    });
    void closed.then(() => {
      clearTimeout(abandoned);
      this.#all.delete(id);
    });
    return session;
  }
}

export async function serveHttp(where: string, options: ServerOptions): Promise<void> {
  const address = parseListenAddress(where, '--http');
  if (!isLoopbackName(address.host)) {
    throw new PortholeError(
      'BLOCKED_BY_POLICY',
      '--http listens on loopback only. For another machine, use "porthole relay".',
    );
  }
  const tokenFile = join(homeFolder(), 'mcp-token');
  const sessions = new Sessions(options);

  async function respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { host = '', origin } = request.headers;
    if (!isLocal(`http://${host}`) || (origin !== undefined && !isLocal(origin)))
      return refuse(response, 403, 'Only programs on this machine are served. Use the address that Porthole printed.');
    if (!bearsToken(request, tokenIn(tokenFile)))
      return refuse(response, 401, 'Send "Authorization: Bearer TOKEN", with the token whose file Porthole named.');
    if (request.url?.split('?')[0] !== '/mcp') return refuse(response, 404, 'There is nothing here. Use /mcp.');
    if (Number(request.headers['content-length']) > MAX_CALL_BYTES) {
      await finished(request.resume());
      return refuse(response, 413, textOf(failure(callTooLarge())));
    }
    await sessions.serve(request, response);
  }

  const server = createServer((request, response) => {
    respond(request, response).catch((error: unknown) => refuse(response, 500, messageOf(error)));
  });
  server.maxConnections = MAX_CONNECTIONS;
  tokenIn(tokenFile);
  await listenAt(server, address);
  console.log(`http://${authorityOfListener(server, address)}/mcp`);
  console.error(`Clients send "Authorization: Bearer TOKEN", with the token in ${tokenFile}`);
}
