import type { Command } from 'commander';
import { asksForHelp, parseCallArguments, SHELL_AGENT } from '../../../protocol/client/call-arguments.ts';
import type { SessionOptions } from '../../../protocol/client/session-options.ts';
import { toolNamed, toolNames, tools } from '../../../protocol/tools/catalog.ts';
import { argumentsOf } from '../../../protocol/tools/listing.ts';
import { openSession } from '../../mcp/session.ts';
import { printResult } from '../call/print-result.ts';
import { sentCall } from '../call/sent-call.ts';
import { BROWSER_OPTION, FOLDER_OPTION, WORKSPACE_OPTION } from '../common/options.ts';

export function callCommand(program: Command): void {
  program
    .command('call')
    .summary('Run one tool from a shell, as in: call click "#pay"')
    .description('Run one tool, as in: porthole call click --selector "#pay". Without a tool, list the tools.')
    .argument('[tool]', 'its name, with or without browser_; add --help for its arguments')
    .argument('[arguments...]', '--NAME VALUE; required arguments may also be given by position')
    .option(...WORKSPACE_OPTION)
    .option(...FOLDER_OPTION)
    .option('--session <id>', 'the session to use; each has its own tab (default: cli)')
    .addOption(BROWSER_OPTION)
    .passThroughOptions()
    .action(call);
}

/** The launcher has tried the short way (`call/quick-call.ts`), and may have sent the call already. */
async function call(name: string | undefined, words: string[], options: SessionOptions): Promise<void> {
  if (!name) {
    for (const tool of toolNames) console.log(`${tool.padEnd(16)} ${tools[tool].description}`);
    return;
  }
  const tool = toolNamed(name);
  if (asksForHelp(words)) {
    const flags = argumentsOf(tool).map(
      ({ name, type, required }) => `  --${name.padEnd(14)} ${type}${required ? ' (required)' : ''}`,
    );
    console.log([tools[tool].description, '', ...flags].join('\n'));
    return;
  }

  const leading = Object.entries(options).map(([option, value]) => `--${option}=${String(value)}`);
  const { args, ...chosen } = parseCallArguments(tool, [...leading, ...words]);
  const session = openSession(chosen, { name: () => SHELL_AGENT }, sentCall());
  const result = await session.call(tool, args);
  await session.close();
  printResult(result);
}
