import { Option, type Command } from 'commander';
import { BROWSERS } from '../mcp/browsers.ts';
import type { Offer } from '../mcp/server.ts';
import type { SessionOptions } from '../mcp/session.ts';
import { toolSetsIn } from '../mcp/tool-sets.ts';

const WORKSPACE = ['--workspace <name>', 'whose browser to use (default: the project folder)'] as const;
const BROWSER = new Option('--browser <which>', "the browser to drive; desktop needs the person's relay").choices(
  BROWSERS,
);

/** The commands through which an agent uses the browser. */
export function addAgentCommands(program: Command): void {
  program
    .command('mcp')
    .description('Serve one agent over MCP on standard input and output.')
    .option(...WORKSPACE)
    .option('--session <id>', 'a name under which the session keeps its tab from one run to the next')
    .addOption(BROWSER)
    .option('--tools <sets>', 'browser, tasks and web, with commas; or all (default: browser, but tasks for mine)')
    .addOption(new Option('--http [port]', 'serve Streamable HTTP on loopback instead, with a token').preset('17375'))
    .action(async (options: SessionOptions & { tools?: string; http?: string }) => {
      const sets = toolSetsIn(options.tools ?? (options.browser === 'mine' ? 'tasks' : 'browser'));
      const { openSession } = await import('../mcp/session.ts');
      const offer: Offer = { sets, open: (agent) => openSession(options, agent) };
      if (options.http) await (await import('../mcp/http.ts')).serveHttp(options.http, offer);
      else await (await import('../mcp/stdio.ts')).serveStdio(offer);
    });

  program
    .command('call')
    .description('Run one tool, as in: porthole call click --selector "#pay". Without a tool, list them.')
    .argument('[tool]', 'with or without browser_; add --help for its arguments')
    .argument('[arguments...]', '--NAME VALUE, or bare values for the required ones')
    .option(...WORKSPACE)
    .option('--session <id>', 'each session has a tab of its own (default: cli)')
    .addOption(BROWSER)
    .passThroughOptions()
    .action(async (tool: string | undefined, words: string[], options: SessionOptions) => {
      if (!(await (await import('./commands/call.ts')).call(tool, words, options))) process.exitCode = 1;
    });

  program
    .command('demo')
    .description('Watch an MCP client sign up on a bundled page, and find the request that fails.')
    .option('--screenshot <file>', 'where to save the picture', 'porthole-demo.png')
    .option('--open', 'play it in the panel, and stay open (default: at a terminal)')
    .option('--no-open', 'only print it')
    .action(async (options: { screenshot: string; open?: boolean }) => (await import('./demo/demo.ts')).demo(options));
}
