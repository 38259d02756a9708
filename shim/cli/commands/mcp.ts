import { Option, type Command } from 'commander';
import type { ServerOptions } from '../../mcp/server.ts';
import type { SessionOptions } from '../../../protocol/client/session-options.ts';
import { openSession } from '../../mcp/session.ts';
import { parseToolSets } from '../../mcp/tool-sets.ts';
import { BROWSER_OPTION, FOLDER_OPTION, TOOLS_OPTION, WORKSPACE_OPTION } from '../common/options.ts';

export function mcpCommand(program: Command): void {
  program
    .command('mcp')
    .summary("Run the MCP server. An agent's client starts this.")
    .description('Run the MCP server for one agent, on standard input and output.')
    .option(...WORKSPACE_OPTION)
    .option(...FOLDER_OPTION)
    .option('--session <id>', 'name the session, so that it keeps its tab from one run to the next')
    .addOption(BROWSER_OPTION)
    .option(...TOOLS_OPTION)
    .addOption(
      new Option('--http [port]', 'serve Streamable HTTP on loopback instead, with a bearer token').preset('17375'),
    )
    .option('--embedded', 'use only a host that runs inside an app, and never start one')
    .action(async (options: SessionOptions & { tools?: string }) => {
      const sets = parseToolSets(options.tools ?? (options.browser === 'mine' ? 'tasks' : 'browser'));
      // An HTTP client may be confined elsewhere, so it cannot choose a project, with its files and sign-ins, by its roots.
      const server: ServerOptions = {
        sets,
        openSession: (client) => openSession(options, options.http ? { name: client.name } : client),
      };
      if (options.http) await (await import('../../mcp/http.ts')).serveHttp(options.http, server);
      else await (await import('../../mcp/stdio.ts')).serveStdio(server);
    });
}
