import { existsSync, realpathSync } from 'node:fs';
import { delimiter } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Environment } from './home.ts';
import { findOnPath, pathFolders } from './search-path.ts';

/** The absolute path of `dist/porthole.js`. */
export function ownScript(): string {
  // Once bundled, this code is in the same folder as the script; tests run it from its source.
  const relative = import.meta.url.endsWith('.ts') ? '../../dist/porthole.js' : './porthole.js';
  return fileURLToPath(new URL(relative, import.meta.url));
}

/** Returns a command that runs this copy of Porthole with `args`, for a person to paste into a shell. */
export function ownCommand(args: string, env: Environment = process.env): string {
  // npm adds its own folders to PATH only while it runs a script.
  const permanent = pathFolders(env).filter((folder) => !folder.includes('node_modules'));
  const find = (name: string) => findOnPath(name, { PATH: permanent.join(delimiter) });
  if (isSameFile(find('porthole'), ownScript())) return `porthole ${args}`;
  const node = isSameFile(find('node'), process.execPath) ? 'node' : process.execPath;
  return `${shellLine([node, ownScript()])} ${args}`;
}

export const shellLine = (words: readonly string[]): string => words.map(quote).join(' ');

function quote(word: string): string {
  if (process.platform === 'win32') return /^[\w.:=/\\-]+$/.test(word) ? word : `"${word}"`;
  return /^[\w@+.,:=/-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

const isSameFile = (found: string | undefined, wanted: string): boolean =>
  found !== undefined && existsSync(wanted) && realpathSync(found) === realpathSync(wanted);
