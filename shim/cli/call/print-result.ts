import type { Block, ToolResult } from '../../../protocol/result.ts';
import { saveImage } from './image-files.ts';

/** An error goes to stderr, and fails the command. */
export function printResult({ content, isError }: ToolResult): void {
  (isError ? console.error : console.log)(content.map(printable).join('\n'));
  if (isError) process.exitCode = 1;
}

/**
 * Saves an image to a file, and replaces control characters, so that a page cannot send escape sequences to the
 * terminal.
 */
function printable(block: Block): string {
  if (block.type === 'text') return block.text.replace(/[^\P{Cc}\n\t]/gu, '\ufffd');
  return `Image saved to ${saveImage(block)}`;
}
