import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import type { Environment } from './home.ts';

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Relative entries are left out: they would let a project folder supply the programs that we run. */
export const pathFolders = (env: Environment): string[] => (env.PATH ?? '').split(delimiter).filter(isAbsolute);

export function findOnPath(name: string, env: Environment, isProgram = isExecutable): string | undefined {
  return pathFolders(env)
    .map((folder) => join(folder, name))
    .find((path) => isProgram(path));
}
