// The MCP server for an agent in a VM or container. It is bundled into one file, and reads its credential from its own
// folder.
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { messageOf } from '../../protocol/errors.ts';
import { GUEST_FILES } from '../../protocol/remote.ts';
import { serveStdio } from '../mcp/stdio.ts';
import { parseToolSets } from '../mcp/tool-sets.ts';
import { openGuestSession } from './session.ts';

const USAGE = `Usage: node ${GUEST_FILES.shim} [options]

Run the MCP server for one agent, on standard input and output. The browser runs on the host that wrote this file.

  --socket <path>   the host's Unix socket (default: ${GUEST_FILES.socket}, beside this file)
  --dial <command>  reach the host through this shell command's standard input and output instead
  --session <id>    name the session, so that it keeps its tab from one run to the next
  --tools <sets>    tool sets, comma-separated: browser (the default), tasks, web or all`;

try {
  const text = { type: 'string' } as const;
  const { values } = parseArgs({
    options: { socket: text, dial: text, session: text, tools: text, help: { type: 'boolean', short: 'h' } },
  });
  const folder = dirname(fileURLToPath(import.meta.url));
  if (values.help) console.log(USAGE);
  else
    await serveStdio({
      openSession: ({ name }) => openGuestSession(folder, values, name),
      sets: parseToolSets(values.tools ?? 'browser'),
    });
} catch (error) {
  console.error(`${messageOf(error)}\n\n${USAGE}`);
  process.exitCode = 1;
}
