import { Option, type Command } from 'commander';
import { homeFolder } from '../../protocol/wire/home.ts';
import { dialOrStart } from '../../protocol/wire/start-host.ts';
import { BROWSERS, whereIs } from '../mcp/browsers.ts';
import type { SessionOptions } from '../mcp/session.ts';
import { toolSetsIn } from '../mcp/tool-sets.ts';

const WORKSPACE = ['--workspace <name>', 'whose browser to use (default: the project folder)'] as const;
const BROWSER = new Option('--browser <which>', "the browser to drive; desktop needs the person's relay").choices(
  BROWSERS,
);

/** Lets the host start while this process loads the rest of itself. A failure is for the first call to meet again. */
function startHostAhead(): void {
  dialOrStart(homeFolder(), process.env).then(
    (door) => typeof door === 'string' || door.destroy(),
    () => undefined,
  );
}

/** The commands through which an agent uses the browser. */
export function addAgentCommands(program: Command): void {
  program
    .command('mcp')
    .description('Serve one agent over MCP on standard input and output.')
    .option(...WORKSPACE)
    .option('--session <id>', 'a name under which the session keeps its tab from one run to the next')
    .addOption(BROWSER)
    .option('--tools <sets>', 'browser, tasks and web, with commas; or all (default: browser, but tasks for mine)')
    .action(async (options: SessionOptions & { tools?: string }) => {
      const sets = toolSetsIn(options.tools ?? (options.browser === 'mine' ? 'tasks' : 'browser'));
      if (whereIs(options.browser) === 'here') startHostAhead();
      const [{ serveTools }, { openSession }] = await Promise.all([
        import('../mcp/server.ts'),
        import('../mcp/session.ts'),
      ]);
      await serveTools((agent) => openSession(options, agent), sets);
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
      if (!(await (await import('./call.ts')).call(tool, words, options))) process.exitCode = 1;
    });

  program
    .command('demo')
    .description('Watch an MCP client sign up on a bundled page, and find the request that fails.')
    .option('--screenshot <file>', 'where to save the picture', 'porthole-demo.png')
    .option('--open', 'play it in the panel, and stay open (default: at a terminal)')
    .option('--no-open', 'only print it')
    .action(async (options: { screenshot: string; open?: boolean }) => (await import('./demo/demo.ts')).demo(options));
}
