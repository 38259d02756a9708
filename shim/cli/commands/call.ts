import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Block } from '../../../protocol/result.ts';
import { toolNamed, toolNames, tools } from '../../../protocol/tools/catalog.ts';
import { argumentsOf } from '../../../protocol/tools/listing.ts';
import { openSession, type SessionOptions } from '../../mcp/session.ts';
import { parseCallLine } from '../call/arguments.ts';

/** Runs one tool and prints its result. Gives whether it succeeded. */
export async function call(name: string | undefined, words: string[], options: SessionOptions): Promise<boolean> {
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
    session: id = options.session ?? 'cli',
  } = parseCallLine(tool, words);
  const session = openSession({ browser, workspace, session: id }, () => 'porthole call');
  const { content, isError = false } = await session.call(tool, args);
  await session.close();
  (isError ? console.error : console.log)(content.map(printable).join('\n'));
  return !isError;
}

/** A terminal cannot show an image, so it becomes a file. Nor may a page's text steer the terminal. */
function printable(block: Block): string {
  if (block.type === 'text') return block.text.replace(/[^\P{Cc}\n\t]/gu, '\ufffd');
  const path = join(mkdtempSync(join(tmpdir(), 'porthole-image-')), block.mimeType.replace('image/', 'screenshot.'));
  writeFileSync(path, block.data, 'base64');
  return `Image saved to ${path}`;
}
