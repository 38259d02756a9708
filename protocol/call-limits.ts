import { PortholeError } from './errors.ts';

export const MAX_CALL_BYTES = 10 * 2 ** 20;
const MAX_CALL_DEPTH = 100;

export const callTooLarge = (): PortholeError =>
  new PortholeError(
    'LIMIT_REACHED',
    `This call is larger than ${MAX_CALL_BYTES / 2 ** 20} MiB, so nothing was done. Send less at a time, or put the data in a file.`,
  );

/** Walks level by level, as arguments that are nested deeply enough would overflow the stack of any recursive code. */
export function checkCallDepth(args: unknown): void {
  let level = [args];
  for (let depth = 0; level.length > 0; depth += 1) {
    if (depth > MAX_CALL_DEPTH) {
      const problem = `This call's arguments are nested more than ${MAX_CALL_DEPTH} deep, so nothing was done. Flatten them.`;
      throw new PortholeError('LIMIT_REACHED', problem);
    }
    level = level.flatMap((value): unknown[] => (typeof value === 'object' && value ? Object.values(value) : []));
  }
}
