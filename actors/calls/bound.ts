import { cutLongest, MIN_LINE_BYTES, sizeOfBlocks } from '../../protocol/paging.ts';
import { text, type Block } from '../../protocol/result.ts';

/** News and notes take only the room that is left, but each may add a line to say that it did not fit. */
const TAIL_BYTES = 650;

const CUT = '\n[Cut to fit the reply, and no offset leads to the rest. Ask for less at a time.]';

/** Cuts a reply that its tool could not page, such as one huge line or error. */
export function withinBound(reply: Block[], maxResultBytes: number): Block[] {
  const size = maxResultBytes - TAIL_BYTES;
  if (sizeOfBlocks(reply) <= size) return reply;
  const texts = reply.flatMap((block) => (block.type === 'text' ? [block.text] : []));
  const kept = cutLongest(texts, size - texts.length * MIN_LINE_BYTES, CUT);
  return reply.map((block) => (block.type === 'text' ? text(kept.shift() ?? '') : block));
}
