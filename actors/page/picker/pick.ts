import type { Block } from '../../../protocol/result.ts';
import type { Call } from '../tab/call.ts';

export function pick(_call: Call): Promise<Block[] | undefined> {
  return Promise.resolve(undefined);
}
