import { readFileSync } from 'node:fs';

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
export const rounded = (number, digits = 1) => Number(number.toFixed(digits));

/** How long `work` takes, in milliseconds. */
export async function timed(work): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** The processes' proportional set size, in which shared pages count once. `Pss_Anon` leaves out their programs' files. */
export function memoryMiB(pids: number[], field = 'Pss'): number {
  const sizeOf = (pid) => {
    try {
      return Number(
        new RegExp(`^${field}: +(\\d+)`, 'm').exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1] ?? 0,
      );
    } catch {
      return 0;
    }
  };
  return pids.reduce((sum, pid) => sum + sizeOf(pid), 0) / 1024;
}
