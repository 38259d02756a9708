// Keeps what V8 compiled of a script, so that the next run need not. Node does that itself only from version 22 on.
import { isAscii } from 'node:buffer';
import { closeSync, fstatSync, mkdirSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';

const CHECKSUM_BYTES = 4;

/** A cache is replaced only by one that holds this much more, so that it soon stays as it is. */
const MIN_GROWTH = 1.02;

export interface CachedScript {
  script: Script;
  wasCached: boolean;
  /** Keeps the functions that have run so far too. It never throws: without a cache a start is only slower. */
  save: () => void;
}

export function compileCached(source: Buffer, filename: string, cacheFile: string): CachedScript {
  // V8 checks only the source's length, and trusts the rest of a cache.
  const ofSource = crc32(source);
  const cachedData = read(cacheFile, ofSource);
  // Node keeps a large Latin-1 string outside the heap, and need not decode it.
  const script = new Script(source.toString(isAscii(source) ? 'latin1' : 'utf8'), { filename, cachedData });
  const keptBytes = cachedData && !script.cachedDataRejected ? cachedData.length : 0;
  return { script, wasCached: keptBytes > 0, save: saver(script, cacheFile, ofSource, keptBytes) };
}

function read(cacheFile: string, ofSource: number): Buffer | undefined {
  let file: number | undefined;
  try {
    file = openSync(cacheFile, 'r');
    // It is code, so one that another user could have written is never run.
    if (process.getuid && fstatSync(file).uid !== process.getuid()) return undefined;
    const kept = readFileSync(file);
    const code = kept.subarray(CHECKSUM_BYTES);
    return kept.readUInt32BE() === crc32(code, ofSource) ? code : undefined;
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

const saver = (script: Script, cacheFile: string, ofSource: number, keptBytes: number) => () => {
  const code = script.createCachedData();
  if (code.length < keptBytes * MIN_GROWTH) return;
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32BE(crc32(code, ofSource));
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
      rmSync(draft, { force: true });
    }
    return true;
  } catch {
    return false;
  }
}
