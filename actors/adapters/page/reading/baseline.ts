// Reads the earlier picture of a comparison.
import type { AgentFiles } from '../../../../protocol/agent-files.ts';
import { PortholeError } from '../../../../protocol/errors.ts';
import { quote } from '../../../../protocol/quote.ts';

const MAX_BASELINE_MB = 64;

const PNG_START = '\x89PNG\r\n\x1a\n\0\0\0\rIHDR';
const PNG_HEADER_BYTES = 33;

export const RETAKE = 'Save one with browser_screenshot and a path that ends in .png.';

export interface Baseline {
  /** The path as the agent gave it, in quotes. */
  name: string;
  png: Buffer;
}

export const sizeOfPng = (png: Buffer): string => `${png.readUInt32BE(16)}x${png.readUInt32BE(20)}`;

export async function readBaseline(files: Pick<AgentFiles, 'read'>, path: string): Promise<Baseline> {
  const name = quote(path, 200);
  const chunks = [];
  let length = 0;
  for await (const chunk of (await files.read(path)).bytes) {
    length += chunk.length;
    if (length > MAX_BASELINE_MB * 1024 ** 2)
      throw new PortholeError(
        'LIMIT_REACHED',
        `${name} is over ${MAX_BASELINE_MB} MB, too large for a screenshot. ${RETAKE}`,
      );
    chunks.push(chunk);
  }
  const png = Buffer.concat(chunks);
  const start = png.toString('latin1', 0, PNG_START.length);
  if (start === PNG_START && length >= PNG_HEADER_BYTES) return { name, png };
  const lossy = start.startsWith('\xff\xd8\xff') ? 'JPEG' : /^RIFF.{4}WEBP/s.test(start) && 'WebP';
  const problem = lossy ? `a ${lossy}, whose compression would show as differences` : 'not a PNG picture';
  throw new PortholeError('INVALID_ARGUMENT', `${name} is ${problem}. ${RETAKE}`);
}
