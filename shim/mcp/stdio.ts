import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { callTooLarge, MAX_CALL_BYTES } from '../../protocol/call-limits.ts';
import { failure } from '../../protocol/result.ts';
import { boundedLines } from './bounded-lines.ts';
import { serveTools, type ServerOptions } from './server.ts';

/** Serves one agent on standard input and output, until its client disconnects. */
export async function serveStdio(options: ServerOptions): Promise<void> {
  // Nothing but JSON-RPC may reach stdout.
  globalThis.console = new console.Console(process.stderr);

  // The SDK would close the transport on a message that overflows its buffer.
  const input = boundedLines(MAX_CALL_BYTES, (id) => {
    void transport.send({ jsonrpc: '2.0', id, result: { ...failure(callTooLarge()) } });
  });
  const transport = new StdioServerTransport(input, process.stdout, { maxBufferSize: MAX_CALL_BYTES });
  const hangUp = () => {
    process.stdin.destroy();
    void transport.close();
  };
  process.stdin.on('error', hangUp).pipe(input).once('end', hangUp);
  process.stdout.on('error', hangUp);
  const { closed } = await serveTools(transport, options);
  await closed;
}
