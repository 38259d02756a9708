import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Environment } from '../../../protocol/config/home.ts';

/** The facts about this computer that finding and installing programs depend on. Tests pass in fake ones. */
export interface Machine {
  platform: NodeJS.Platform;
  arch: string;
  env: Environment;
  /** The folder that system paths such as `/usr` and `/proc` are under. */
  root: string;
  userHome: string;
  isSuperuser: boolean;
}

export const thisMachine = (): Machine => ({
  platform: process.platform,
  arch: process.arch,
  env: process.env,
  root: '/',
  userHome: homedir(),
  isSuperuser: process.getuid?.() === 0,
});

/** Reads a small file such as `/etc/os-release`. Returns undefined if it is missing or unreadable. */
export function readSystemFile({ root }: Machine, path: string): string | undefined {
  try {
    return readFileSync(join(root, path), 'utf8').trim();
  } catch {
    return undefined;
  }
}

/** The Linux distribution and those that it derives from, such as `['ubuntu', 'debian']`. */
export function systemFamily(machine: Machine): string[] {
  const lines = readSystemFile(machine, '/etc/os-release')?.match(/(?<=^ID(_LIKE)?=).*/gm) ?? [];
  return lines.join(' ').match(/[\w.-]+/g) ?? [];
}
