import { count, oneLine } from '../../../../protocol/quote.ts';
import { text, type Block } from '../../../../protocol/result.ts';
import type { PageOperation } from '../tab/operation.ts';

/** Saves a page's text in the agent's project. The file does not pass the call's redactor, so secrets are masked here. */
export async function saveText(
  operation: PageOperation,
  content: string,
  { path, overwrite }: { path: string; overwrite?: boolean },
): Promise<Block> {
  const bytes = Buffer.from(operation.tab.browser.maskSecrets(content));
  const saved = await operation.wait(operation.files.save(path, [bytes], { overwrite }));
  return text(`Saved ${oneLine(saved, 1_000)} (${count(bytes.length, 'byte')}).`);
}
