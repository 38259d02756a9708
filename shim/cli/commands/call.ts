import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Command } from 'commander';
import type { Block } from '../../../protocol/result.ts';
import { toolNamed, toolNames, tools } from '../../../protocol/tools/catalog.ts';
import { argumentsOf } from '../../../protocol/tools/listing.ts';
import { openSession, type SessionOptions } from '../../mcp/session.ts';
import { parseCallArguments } from '../call/arguments.ts';
import { BROWSER_OPTION, FOLDER_OPTION, WORKSPACE_OPTION } from '../common/options.ts';

export function callCommand(program: Command): void {
  program
    .command('call')
    .description('Run one tool, as in: porthole call click --selector "#pay". Without a tool, list the tools.')
    .argument('[tool]', 'its name, with or without browser_; add --help for its arguments')
    .argument('[arguments...]', '--NAME VALUE; required arguments may also be given by position')
    .option(...WORKSPACE_OPTION)
    .option(...FOLDER_OPTION)
    .option('--session <id>', 'the session to use; each has its own tab (default: cli)')
    .addOption(BROWSER_OPTION)
    .passThroughOptions()
    .action(async (tool: string | undefined, words: string[], options: SessionOptions) => {
      if (!(await call(tool, words, options))) process.exitCode = 1;
    });
}

/** Runs one tool and prints its result. Returns whether it succeeded. */
async function call(name: string | undefined, words: string[], options: SessionOptions): Promise<boolean> {
  if (!name) {
    for (const tool of toolNames) console.log(`${tool.padEnd(16)} ${tools[tool].description}`);
    return true;
  }
  const tool = toolNamed(name);
  if (words.length === 1 && /^(-h|--help)$/.test(words.join())) {
    const flags = argumentsOf(tool).map(
      ({ name, type, required }) => `  --${name.padEnd(14)} ${type}${required ? ' (required)' : ''}`,
    );
    console.log([tools[tool].description, '', ...flags].join('\n'));
    return true;
  }

  const {
    args,
    browser = options.browser,
    workspace = options.workspace,
    folder = options.folder,
    session: id = options.session ?? 'cli',
  } = parseCallArguments(tool, words);
  const session = openSession({ browser, workspace, folder, session: id }, { name: () => 'porthole call' });
  const { content, isError = false } = await session.call(tool, args);
  await session.close();
  (isError ? console.error : console.log)(content.map(printable).join('\n'));
  return !isError;
}

/**
 * Saves an image to a file, and replaces control characters, so that a page cannot send escape sequences to the
 * terminal.
 */
function printable(block: Block): string {
  if (block.type === 'text') return block.text.replace(/[^\P{Cc}\n\t]/gu, '\ufffd');
  const path = join(mkdtempSync(join(tmpdir(), 'porthole-image-')), block.mimeType.replace('image/', 'screenshot.'));
  writeFileSync(path, block.data, 'base64');
  return `Image saved to ${path}`;
}
