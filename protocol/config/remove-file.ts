import { unlinkSync } from 'node:fs';

/** Removes a file, if it is there. On Windows, the `rmSync` of Node 23 to 24.13.0 crashes on a path that is not ASCII. */
export function removeFile(path: string): void {
  try {
    unlinkSync(path);
  } catch (error) {
    if (!(error instanceof Error && 'code' in error && error.code === 'ENOENT')) throw error;
  }
}
