import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Bytes } from '../../protocol/agent-files.ts';

/** A failed transfer leaves the old file intact. */
export async function writeAtomically(
  path: string,
  bytes: Bytes,
  beforeRename?: () => void,
  mode?: number,
): Promise<string> {
  const draft = join(dirname(path), `.${randomUUID()}.part`);
  try {
    await pipeline(bytes, createWriteStream(draft, { flags: 'wx', mode }));
    beforeRename?.();
    await rename(draft, path);
    return path;
  } finally {
    await rm(draft, { force: true });
  }
}
