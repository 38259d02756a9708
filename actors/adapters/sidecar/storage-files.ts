// Packs and unpacks the profile files that hold localStorage and IndexedDB. This runs inside the browser's isolation,
// so that the host never walks a tree in which a browser could have planted symlinks. Each entry is the path's length,
// the path, the content's length and the content. Lengths are 32-bit big-endian.
import { createHash } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const MAX_STORAGE_BYTES = 256 * 1024 ** 2;
const STAMP_CHARS = 64;
export const MAX_SNAPSHOT_BYTES = STAMP_CHARS + MAX_STORAGE_BYTES + 4;
const MAX_READ_PASSES = 20;

/** `WebStorage` holds the IndexedDB of third-party frames, and the index of all storage. */
const KEPT = /^(Local Storage|LocalStorage(-wal|-journal)?|IndexedDB|WebStorage)(\/|$)/;
const LEFT_OUT = /\/(CacheStorage|LOCK|LOG|LOG\.old)$|(^|\/)\.{0,2}(\/|$)|[\\:\0]/;

const isKept = (path: string) => KEPT.test(path) && !LEFT_OUT.test(path);

export function field(bytes: Buffer): Buffer[] {
  const length = Buffer.alloc(4);
  length.writeUInt32BE(bytes.length);
  return [length, bytes];
}

/** Returns each kept file's path, and a version that changes whenever the file does. */
function listStorage(profile: string): Map<string, string> {
  const versions = new Map<string, string>();
  let bytes = 0;
  function add(path: string): void {
    const file = join(profile, 'Default', path);
    // Chromium may delete a file at any time, but a missing profile must not read as an empty one.
    const stats = path ? lstatSync(file, { throwIfNoEntry: false }) : lstatSync(file);
    if (stats?.isDirectory()) {
      for (const inner of readdirSync(file).map((name) => (path ? `${path}/${name}` : name)))
        if (isKept(inner)) add(inner);
    } else if (stats?.isFile()) {
      bytes += 8 + Buffer.byteLength(path) + stats.size;
      if (bytes > MAX_STORAGE_BYTES) throw new RangeError('The storage is too large to keep');
      versions.set(path, [stats.ino, stats.size, stats.mtimeMs].join());
    }
  }
  add('');
  return versions;
}

const stampOf = (versions: Map<string, string>): string =>
  createHash('sha256')
    .update(JSON.stringify([...versions]))
    .digest('hex');

/** Returns undefined for a file that Chromium has just deleted. */
function readIfThere(file: string): Buffer | undefined {
  try {
    return readFileSync(file);
  } catch (error) {
    if (existsSync(file)) throw error;
    return undefined;
  }
}

/**
 * Reads files again until none has changed since it was read. The pack is then the profile at one instant, as after a
 * crash, from which LevelDB and SQLite recover.
 */
function readStorage(profile: string): { stamp: string; pack: Buffer } {
  const read = new Map<string, { version: string; bytes: Buffer | undefined }>();
  for (let pass = 0; pass < MAX_READ_PASSES; pass += 1) {
    const versions = listStorage(profile);
    const changed = [...versions].filter(([path, version]) => read.get(path)?.version !== version);
    for (const [path, version] of changed)
      read.set(path, { version, bytes: readIfThere(join(profile, 'Default', path)) });
    if (changed.length > 0) continue;
    const fields = [...versions.keys()].flatMap((path) => {
      const bytes = read.get(path)?.bytes;
      return bytes ? [...field(Buffer.from(path)), ...field(bytes)] : [];
    });
    // An empty path marks the end, so that a truncated pack can be detected.
    return { stamp: stampOf(versions), pack: Buffer.concat([...fields, ...field(Buffer.alloc(0))]) };
  }
  throw new Error('The storage kept changing while it was read');
}

export const packStorage = (profile: string): Buffer => readStorage(profile).pack;

/** Returns a stamp of the storage's present state, followed by its pack unless the stamp is `knownStamp`. */
export function snapshotStorage(profile: string, knownStamp: string): Buffer {
  if (stampOf(listStorage(profile)) === knownStamp) return Buffer.from(knownStamp);
  const { stamp, pack } = readStorage(profile);
  return Buffer.concat([Buffer.from(stamp), pack]);
}

/** Checks a snapshot, which comes from inside the browser's isolation. */
export function parseSnapshot(snapshot: Buffer): { stamp: string; pack?: Buffer } {
  const [stamp, pack] = [snapshot.subarray(0, STAMP_CHARS).toString(), snapshot.subarray(STAMP_CHARS)];
  if (!/^[\da-f]{64}$/.test(stamp)) throw new Error('The storage is too large, or kept changing while it was read');
  if (pack.length === 0) return { stamp };
  filesIn(pack);
  return { stamp, pack };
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
