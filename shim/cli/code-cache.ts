// Saves V8's bytecode for a script, so that the next run skips compiling. Node does this itself only from version 22.
import { closeSync, fstatSync, mkdirSync, openSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';
import { removeFile } from '../../protocol/config/remove-file.ts';

const CHECKSUM_BYTES = 4;

/** A cache is rewritten only if it would grow by this factor, so that rewriting soon stops. */
const MIN_GROWTH = 1.02;

export interface CachedScript {
  script: Script;
  wasCached: boolean;
  /** Saves the bytecode of every function that has run so far. Never throws: a missing cache only slows the start. */
  save: () => void;
}

/** `source` must be ASCII. */
export function compileCached(source: Buffer, filename: string, cacheFile: string): CachedScript {
  // V8 checks only the source's length, so the checksum covers both the source and the cached code.
  const sourceChecksum = crc32(source);
  const cachedData = read(cacheFile, sourceChecksum);
  // Node keeps a large Latin-1 string outside the heap, and need not decode it.
  const script = new Script(source.toString('latin1'), { filename, cachedData });
  const keptBytes = cachedData && !script.cachedDataRejected ? cachedData.length : 0;
  return { script, wasCached: keptBytes > 0, save: saver(script, cacheFile, sourceChecksum, keptBytes) };
}

function read(cacheFile: string, sourceChecksum: number): Buffer | undefined {
  let file: number | undefined;
  try {
    file = openSync(cacheFile, 'r');
    // The cache is executable code, so a file that another user owns is never loaded.
    if (process.getuid && fstatSync(file).uid !== process.getuid()) return undefined;
    const kept = readFileSync(file);
    const code = kept.subarray(CHECKSUM_BYTES);
    return kept.readUInt32BE() === crc32(code, sourceChecksum) ? code : undefined;
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

const saver = (script: Script, cacheFile: string, sourceChecksum: number, keptBytes: number) => () => {
  const code = script.createCachedData();
  if (code.length < keptBytes * MIN_GROWTH) return;
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32BE(crc32(code, sourceChecksum));
  replace(cacheFile, Buffer.concat([checksum, code]));
};

function replace(path: string, bytes: Buffer): boolean {
  const draft = `${path}.${process.pid}`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    try {
      writeFileSync(draft, bytes, { mode: 0o600 });
      renameSync(draft, path);
    } finally {
      removeFile(draft);
    }
    return true;
  } catch {
    return false;
  }
}
