import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { cleanUpLater } from './clean-up.ts';

/** A folder that goes when the test ends. Its name has a space and an accent, as people's folders do. */
export function scratchFolder(): string {
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'porthole café-')));
  cleanUpLater(() => rm(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

export function putFile(path: string, content: string | Buffer, mode = 0o644): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode });
  return path;
}

export const putProgram = (path: string, script = ''): string =>
  putFile(path, `#!/bin/sh\nPATH=/usr/bin:/bin\n${script}\n`, 0o755);
