import { existsSync, realpathSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Environment } from './home.ts';
import { findOnPath, pathFolders } from './search-path.ts';

/** The absolute path of `dist/porthole.js`. */
export function ownScript(): string {
  // Once bundled, this code is in the same folder as the script; tests run it from its source.
  const relative = import.meta.url.endsWith('.ts') ? '../../dist/porthole.js' : './porthole.js';
  return fileURLToPath(new URL(relative, import.meta.url));
}

/** npm adds its own folders to PATH only while it runs a script. */
const shellFolders = (env: Environment) => pathFolders(env).filter((folder) => !folder.includes('node_modules'));
const findInShell = (name: string, env: Environment) => findOnPath(name, { PATH: shellFolders(env).join(delimiter) });

/** Whether `porthole` in the person's shell is this copy. */
export const isOnPath = (env: Environment = process.env): boolean =>
  isSameFile(findInShell('porthole', env), ownScript());

/** Returns a command that runs this copy of Porthole with `args`, for a person to paste into a shell. */
export function ownCommand(args: string, env: Environment = process.env): string {
  if (isOnPath(env)) return `porthole ${args}`;
  const node = isSameFile(findInShell('node', env), process.execPath) ? 'node' : process.execPath;
  return `${shellLine([node, ownScript()])} ${args}`;
}

/**
 * The path of this Node to save in a file. `execPath` has its links resolved, which under Homebrew leads to a folder
 * that the next upgrade deletes, so a link on PATH is better. fnm's links are not: each lasts for one shell.
 */
export const lastingNode = (env: Environment = process.env): string =>
  shellFolders(env)
    .filter((folder) => !folder.includes('fnm_multishells'))
    .map((folder) => join(folder, basename(process.execPath)))
    .find((path) => existsSync(path) && isSameFile(path, process.execPath)) ?? process.execPath;

export const shellLine = (words: readonly string[]): string => words.map(quote).join(' ');

function quote(word: string): string {
  if (process.platform === 'win32') return /^[\w.:=/\\-]+$/.test(word) ? word : `"${word}"`;
  return /^[\w@+.,:=/-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

const isSameFile = (found: string | undefined, wanted: string): boolean =>
  found !== undefined && existsSync(wanted) && realpathSync(found) === realpathSync(wanted);
