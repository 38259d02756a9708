import * as fs from 'node:fs';
import { dirname, resolve } from 'node:path';
import { messageOf, PortholeError } from '../errors.ts';
import { removeFile } from './remove-file.ts';

const BOM = '\uFEFF';
const MAX_BYTES = 128 * 1024 * 1024;

/** A file that a person edits too, with the encoding and byte order mark that saving must preserve. */
export interface TextFile {
  path: string;
  text: string;
  bom: boolean;
  encoding: 'utf-8' | 'utf-16le';
}

/** A file that does not exist reads as an empty one. */
export function readTextFile(path: string): TextFile {
  try {
    const stats = fs.statSync(path, { throwIfNoEntry: false });
    if (stats && (!stats.isFile() || stats.size > MAX_BYTES)) throw new Error('it is not a file of at most 128 MiB');
    const bytes = stats ? fs.readFileSync(path) : Buffer.alloc(0);
    // Windows PowerShell's `>` writes UTF-16.
    const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8';
    const text = new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes);
    const bom = text.startsWith(BOM);
    return { path, text: bom ? text.slice(1) : text, bom, encoding };
  } catch (cause) {
    const advice = 'Make it a UTF-8 text file that you can read.';
    throw new PortholeError('INVALID_ARGUMENT', `${path} cannot be read: ${messageOf(cause)}. ${advice}`, { cause });
  }
}

/**
 * Replaces the file atomically. A symlink stays a symlink, and the file keeps its owner and, unless `mode` is given,
 * its mode. A new file is private.
 */
export function writeTextFile({ path, text, bom, encoding }: TextFile, mode?: number): void {
  try {
    replace(followLinks(path), Buffer.from(bom ? BOM + text : text, encoding), mode);
  } catch (cause) {
    const advice = 'Check that you may write to it and to its folder.';
    throw new PortholeError('INVALID_ARGUMENT', `${path} cannot be saved: ${messageOf(cause)}. ${advice}`, { cause });
  }
}

function replace(path: string, bytes: Buffer, mode: number | undefined): void {
  const old = fs.statSync(path, { throwIfNoEntry: false });
  const draft = `${path}.${process.pid}.tmp`;
  fs.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    fs.writeFileSync(draft, bytes, { mode: 0o600, flush: true });
    if (old && process.getuid?.() === 0) fs.chownSync(draft, old.uid, old.gid);
    fs.chmodSync(draft, mode ?? old?.mode ?? 0o600);
    fs.renameSync(draft, path);
  } finally {
    removeFile(draft);
  }
}

/** Unlike `realpath`, this also follows a link whose target does not exist yet. A loop of links makes `stat` throw. */
function followLinks(path: string): string {
  if (fs.statSync(path, { throwIfNoEntry: false })) return fs.realpathSync(path);
  if (!fs.lstatSync(path, { throwIfNoEntry: false })) return path;
  return followLinks(resolve(fs.realpathSync(dirname(path)), fs.readlinkSync(path)));
}

/** The number of the line that holds `offset`, counted from 1. */
export const lineAt = (text: string, offset: number): number => text.slice(0, offset).split(/\r\n|\r|\n/).length;

export const lineEndingOf = (text: string): string => (text.includes('\r\n') ? '\r\n' : '\n');
