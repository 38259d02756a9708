import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Environment } from '../../../protocol/config/home.ts';

/** What the installer knows of the computer. Tests describe other computers with it. */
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

/** The text of a small file such as `/etc/os-release`, where the machine has it and lets us read it. */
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
