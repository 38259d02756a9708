// The whole of Porthole inside a VM or container. It is bundled into one file, and finds its credential beside itself.
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { messageOf } from '../../protocol/errors.ts';
import { GUEST_FILES } from '../../protocol/remote.ts';
import { serveStdio } from '../mcp/stdio.ts';
import { toolSetsIn } from '../mcp/tool-sets.ts';
import { openGuestSession } from './session.ts';

const USAGE = `Usage: node ${GUEST_FILES.shim} [options]

Serve one agent over MCP on standard input and output, with the browser of the host that wrote this file.

  --socket <path>   the host's Unix socket (default: ${GUEST_FILES.socket}, beside this file)
  --dial <command>  reach the host through this shell line's standard input and output instead
  --session <id>    a name under which the session keeps its tab from one run to the next
  --tools <sets>    browser (the default), tasks and web, with commas between them; or all`;

try {
  const text = { type: 'string' } as const;
  const { values } = parseArgs({
    options: { socket: text, dial: text, session: text, tools: text, help: { type: 'boolean', short: 'h' } },
  });
  const folder = dirname(fileURLToPath(import.meta.url));
  if (values.help) console.log(USAGE);
  else
    await serveStdio({
      open: (agent) => openGuestSession(folder, values, agent),
      sets: toolSetsIn(values.tools ?? 'browser'),
    });
} catch (error) {
  console.error(`${messageOf(error)}\n\n${USAGE}`);
  process.exitCode = 1;
}
