import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { serveTools, type ServerOptions } from './server.ts';

/** Serves one agent on standard input and output, until its client disconnects. */
export async function serveStdio(options: ServerOptions): Promise<void> {
  // Nothing but JSON-RPC may reach stdout.
  globalThis.console = new console.Console(process.stderr);

  const transport = new StdioServerTransport();
  const hangUp = () => void transport.close();
  process.stdin.once('end', hangUp).once('close', hangUp);
  process.stdout.on('error', hangUp);
  const { closed } = await serveTools(transport, options);
  await closed;
}
