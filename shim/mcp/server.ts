/* eslint-disable @typescript-eslint/no-deprecated -- McpServer would check arguments itself, and reject what models type. */
import { fileURLToPath } from 'node:url';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  CallToolRequestSchema,
  ErrorCode,
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  ListToolsRequestSchema,
  McpError,
  ReadResourceRequestSchema,
  type RequestId,
} from '@modelcontextprotocol/sdk/types.js';
import manifest from '../../package.json' with { type: 'json' };
import { ignore } from '../../protocol/abort.ts';
import { GUIDE, instructionsFor } from '../../protocol/tools/guide.ts';
import type { ToolSet } from '../../protocol/tools/catalog.ts';
import { listTools } from '../../protocol/tools/listing.ts';
import type { AgentSession } from '../../protocol/client/agent-session.ts';
import { askPermission } from './elicitation.ts';
import type { ClientInfo } from './session.ts';

const PROGRESS_EVERY_MS = 1_000;
const ROOTS_TIMEOUT_MS = 2_000;

const guide = {
  uri: 'porthole://guide',
  name: 'guide',
  description: 'How to work with the browser',
  mimeType: 'text/markdown',
};

export interface ServerOptions {
  openSession: (client: Required<ClientInfo>) => AgentSession;
  sets: readonly ToolSet[];
  /** Called for a call that its client has cancelled, and that will so get no response. */
  onCancelled?: (id: RequestId) => void;
}

/** Returns none for a client that does not declare roots, or that fails to list them in time. */
async function rootsOf(server: Server): Promise<string[]> {
  if (!server.getClientCapabilities()?.roots) return [];
  return server
    .listRoots(undefined, { timeout: ROOTS_TIMEOUT_MS })
    .then(({ roots }) => roots.map(({ uri }) => fileURLToPath(uri)))
    .catch(() => []);
}

/** Serves one agent until its transport closes. The tool list is local, so it works without a host. */
export async function serveTools(
  transport: Transport,
  { openSession, sets, onCancelled }: ServerOptions,
): Promise<{ closed: Promise<void> }> {
  const server = new Server(
    { name: 'porthole', title: 'Porthole', version: manifest.version },
    { capabilities: { tools: {}, resources: {} }, instructions: instructionsFor(sets) },
  );
  const session = openSession({ name: () => server.getClientVersion()?.name, roots: () => rootsOf(server) });
  const openCalls = new Set<RequestId>();
  // Over HTTP, a client may listen on no stream but those of its open calls.
  session.elicit = async (question, signal) =>
    server.getClientCapabilities()?.elicitation &&
    askPermission(
      (form, options) => server.elicitInput(form, { ...options, relatedRequestId: [...openCalls].at(-1) }),
      question,
      signal,
    );
  server.oninitialized = () => session.warmUp();

  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: listTools(sets) }));
  server.setRequestHandler(ListResourcesRequestSchema, () => ({ resources: [guide] }));
  server.setRequestHandler(ListResourceTemplatesRequestSchema, () => ({ resourceTemplates: [] }));
  server.setRequestHandler(ReadResourceRequestSchema, ({ params: { uri } }) => {
    if (uri !== guide.uri) throw new McpError(ErrorCode.InvalidParams, `There is no such resource. Read ${guide.uri}.`);
    return { contents: [{ uri, mimeType: guide.mimeType, text: GUIDE }] };
  });

  // The SDK validates every tools/call and rejects a malformed one as InvalidParams, but only after parsing it with the
  // schema given here, whose failure would be an InternalError. So this schema matches just the method.
  const anyToolCall = CallToolRequestSchema.pick({ method: true }).loose();
  server.setRequestHandler(anyToolCall, async (request, { signal, sendNotification, requestId }) => {
    const { params } = CallToolRequestSchema.parse(request);
    const progressToken = params._meta?.progressToken;
    let seconds = 0;
    const ticker =
      progressToken === undefined
        ? undefined
        : setInterval(() => {
            seconds += PROGRESS_EVERY_MS / 1000;
            const progress = { progressToken, progress: seconds, message: `Waited ${seconds} s` };
            sendNotification({ method: 'notifications/progress', params: progress }).catch(ignore);
          }, PROGRESS_EVERY_MS);
    openCalls.add(requestId);
    return session.call(params.name, params.arguments, signal).finally(() => {
      clearInterval(ticker);
      openCalls.delete(requestId);
      if (signal.aborted) onCancelled?.(requestId);
    });
  });

  const closed = new Promise<void>((resolve) => (server.onclose = resolve)).then(() => session.close());
  await server.connect(transport);
  return { closed };
}
