// Packs and unpacks the profile files that hold localStorage and IndexedDB. This runs inside the browser's isolation,
// so that the host never walks a tree in which a browser could have planted symlinks. Each entry is the path's length,
// the path, the content's length and the content. Lengths are 32-bit big-endian.
import { lstatSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const MAX_STORAGE_BYTES = 256 * 1024 ** 2;

/** `WebStorage` holds the IndexedDB of third-party frames, and the index of all storage. */
const KEPT = /^(Local Storage|LocalStorage(-wal|-journal)?|IndexedDB|WebStorage)(\/|$)/;
const LEFT_OUT = /\/(CacheStorage|LOCK|LOG|LOG\.old)$|(^|\/)\.{0,2}(\/|$)|[\\:\0]/;

const isKept = (path: string) => KEPT.test(path) && !LEFT_OUT.test(path);

function field(bytes: Buffer): Buffer[] {
  const length = Buffer.alloc(4);
  length.writeUInt32BE(bytes.length);
  return [length, bytes];
}

export function packStorage(profile: string): Buffer {
  const fields: Buffer[] = [];
  let bytes = 0;
  function add(path: string): void {
    const file = join(profile, 'Default', path);
    const stats = lstatSync(file);
    if (stats.isDirectory()) {
      for (const inner of readdirSync(file).map((name) => (path ? `${path}/${name}` : name)))
        if (isKept(inner)) add(inner);
    } else if (stats.isFile()) {
      bytes += 8 + Buffer.byteLength(path) + stats.size;
      if (bytes > MAX_STORAGE_BYTES) throw new RangeError('The storage is too large to keep');
      fields.push(...field(Buffer.from(path)), ...field(readFileSync(file)));
    }
  }
  add('');
  // An empty path marks the end, so that a truncated pack can be detected.
  return Buffer.concat([...fields, ...field(Buffer.alloc(0))]);
}

/** Throws if the pack is truncated, or holds a path that `packStorage` would not have included. */
export function filesIn(pack: Buffer): [path: string, bytes: Buffer][] {
  let at = 0;
  function next(): Buffer {
    const start = at + 4;
    at = start <= pack.length ? start + pack.readUInt32BE(at) : Infinity;
    if (at > pack.length) throw new Error('The storage was cut short');
    return pack.subarray(start, at);
  }
  const files: [string, Buffer][] = [];
  for (let path = next().toString(); path; path = next().toString()) {
    if (!isKept(path)) throw new Error('The storage holds a file that does not belong in it');
    files.push([path, next()]);
  }
  return files;
}

/** An empty buffer means that the workspace has kept nothing yet. */
export function unpackStorage(pack: Buffer, profile: string): void {
  for (const [path, bytes] of pack.length ? filesIn(pack) : []) {
    const file = join(profile, 'Default', path);
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(file, bytes, { mode: 0o600 });
  }
}
