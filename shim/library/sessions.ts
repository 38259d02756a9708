import { ignore } from '../../protocol/abort.ts';
import { checkNames } from '../../protocol/check-options.ts';
import type { AgentSession } from '../../protocol/client/agent-session.ts';
import type * as base from '../../protocol/embedding.ts';
import { invalidArgument, PortholeError } from '../../protocol/errors.ts';
import { sessionIn, type ClientInfo, type SessionContext } from '../mcp/session.ts';
import { parseToolSets } from '../mcp/tool-sets.ts';
import type { CallOptions, McpOptions, McpServerHandle, McpTransport, Session, SessionOptions } from './api.ts';
import { callTool } from './call.ts';
import { sessionFiles, sessionFolder } from './session-folder.ts';

export interface AppContext extends Omit<SessionContext, 'place'> {
  /** The host runs in this process. */
  embedded: boolean;
}

type OpenAgent = (client: ClientInfo) => AgentSession;

/** A host app's sessions. They join the host as `porthole mcp` would with their `mcpConfig()`, so the same rules hold. */
export class Sessions {
  /** The folders that were given, by workspace and session. */
  readonly #folders = new Map<string, string | undefined>();
  readonly #callers = new Map<string, Promise<AgentSession>>();
  readonly #servers = new Set<McpServerHandle>();
  #isClosed = false;

  constructor(private readonly context: AppContext) {}

  get(workspace: string, session: base.Session, options: SessionOptions = {}): Session {
    checkNames(options, ['folder'], 'an option', 'session');
    const key = JSON.stringify([workspace, session.name]);
    if (options.folder !== undefined) this.#folders.set(key, sessionFolder(workspace, options.folder));
    const folder = () => this.#folders.get(key) ?? sessionFolder(workspace, undefined);
    const opener = () => this.#opener(workspace, session, folder);
    return {
      ...session,
      get folder() {
        return folder();
      },
      async mcpConfig() {
        const [config, path] = [await session.mcpConfig(), folder()];
        return path === undefined ? config : { ...config, args: [...config.args, `--folder=${path}`] };
      },
      call: (tool: string, args?: unknown, options?: CallOptions) =>
        callTool(() => this.#caller(key, opener), tool, args, options),
      disconnect: () => this.#disconnect(key),
      serveMcp: (transport, options) => this.#serve(opener, transport, options),
    };
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    const callers = [...this.#callers.keys()].map((key) => this.#disconnect(key));
    await Promise.allSettled([...callers, ...[...this.#servers].map((server) => server.close())]);
  }

  #requireOpen(): void {
    if (this.#isClosed)
      throw new PortholeError(
        'HOST_UNAVAILABLE',
        'This host has closed, so nothing was done. Create or connect to another.',
      );
  }

  async #opener(workspace: string, session: base.Session, folder: () => string | undefined): Promise<OpenAgent> {
    this.#requireOpen();
    const config = await session.mcpConfig();
    this.#requireOpen();
    const { embedded, ...app } = this.context;
    // A fleet's configuration leaves out the credentials in its address.
    const env = { ...app.env, ...config.env, PORTHOLE_NATS_URL: app.env.PORTHOLE_NATS_URL };
    const place = () => Promise.resolve({ workspace, files: sessionFiles(app.home, folder()) });
    return (client) => sessionIn({ ...app, env, place }, session.name, { session: session.name, embedded }, client);
  }

  #caller(key: string, opener: () => Promise<OpenAgent>): Promise<AgentSession> {
    const known = this.#callers.get(key);
    if (known) return known;
    // It has no name, so that the person goes on seeing that of the session's agent.
    const caller = opener().then((open) => open({ name: () => undefined }));
    this.#callers.set(key, caller);
    caller.catch(() => this.#callers.delete(key));
    return caller;
  }

  async #disconnect(key: string): Promise<void> {
    const caller = this.#callers.get(key);
    this.#callers.delete(key);
    await (await caller?.catch(ignore))?.close();
  }

  async #serve(opener: () => Promise<OpenAgent>, transport: McpTransport, options: McpOptions = {}) {
    checkNames(options, ['tools'], 'an option', 'serveMcp');
    const sets = toolSetsIn(options);
    const { serveTools } = await import('../mcp/server.ts');
    const { closed } = await serveTools(transport, { sets, openSession: await opener() });
    const server: McpServerHandle = { closed, close: () => transport.close().then(() => closed) };
    this.#servers.add(server);
    void closed.then(() => this.#servers.delete(server));
    if (this.#isClosed) await server.close();
    return server;
  }
}

function toolSetsIn({ tools = ['browser'] }: McpOptions) {
  try {
    return parseToolSets(String(tools));
  } catch {
    throw invalidArgument(`tools cannot be ${JSON.stringify(tools)}. Give some of "browser", "tasks" and "web".`);
  }
}
