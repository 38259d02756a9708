import { readdirSync, realpathSync, existsSync } from 'node:fs';
import { join, sep } from 'node:path';
import { findOnPath } from '../../../protocol/config/search-path.ts';
import { isSnap } from '../programs/launchers.ts';
import type { Machine } from '../programs/machine.ts';
import { findProgram, type Places, type Program } from '../programs/programs.ts';
import { runProgram } from './run-program.ts';

/** `libraries` are the shared libraries of a downloaded Chrome. A packaged browser depends on its own. */
export type Requirement = Program | 'libraries' | 'fonts';

/** The last two are only for the VM. */
export type Package = Requirement | 'qemu' | 'e2fsprogs';

/** In install order, since a browser's package often pulls in fonts. */
export const requirementsOf = ({ platform }: Machine): Requirement[] =>
  platform === 'linux' ? ['chromium', 'libraries', 'nats-server', 'bubblewrap', 'fonts'] : ['chromium', 'nats-server'];

export interface Deficiency {
  /** Whether no browser can start until this is fixed. */
  fatal: boolean;
  /** What is wrong, and its consequence. */
  problem: string;
  /** What the person can do, if we cannot install it. */
  manualFix: string;
}

const MISSING: Record<Exclude<Requirement, 'libraries'>, Deficiency> = {
  chromium: {
    fatal: true,
    problem: 'No Chromium, Chrome or Edge is installed.',
    manualFix: 'Install one yourself, or name one in PORTHOLE_CHROMIUM.',
  },
  'nats-server': {
    fatal: true,
    problem: 'nats-server is not installed.',
    manualFix: 'Install it yourself, or name one in PORTHOLE_NATS_SERVER.',
  },
  bubblewrap: {
    fatal: false,
    problem: 'bubblewrap is not installed, so browsers run with process isolation only.',
    manualFix: 'For the sandbox, have the package bubblewrap installed.',
  },
  fonts: {
    fatal: false,
    problem: 'No font is installed, so pages show no text.',
    manualFix: 'Have a font package installed, such as the Liberation fonts.',
  },
};

export const problemWithout = (requirement: keyof typeof MISSING): string => MISSING[requirement].problem;

export const SNAP_PROBLEM = 'This Chromium is a snap, which cannot run in the sandbox.';

export async function checkRequirement(
  requirement: Requirement,
  places: Places,
  machine: Machine,
): Promise<Deficiency | undefined> {
  if (requirement === 'fonts') return hasFonts(machine) ? undefined : MISSING.fonts;
  if (requirement === 'libraries') return checkLibraries(places, machine);
  const path = findProgram(requirement, places, machine);
  if (!path) return MISSING[requirement];
  const isUnwantedSnap = requirement === 'chromium' && isSnap(path) && !places.chromium;
  return isUnwantedSnap ? { ...MISSING.chromium, fatal: false, problem: SNAP_PROBLEM } : undefined;
}

async function checkLibraries(places: Places, machine: Machine): Promise<Deficiency | undefined> {
  const path = findProgram('chromium', places, machine);
  const isDownloaded = path && existsSync(places.cache) && path.startsWith(realpathSync(places.cache) + sep);
  const missing = isDownloaded ? await missingLibraries(path, machine) : [];
  if (missing.length === 0) return undefined;
  const problem = `Chrome cannot start without ${missing.join(', ')}.`;
  return { fatal: true, problem, manualFix: 'Have the packages that hold these libraries installed.' };
}

/** Also empty if the answer is unknown, as for a script or on a machine without `ldd`. */
export async function missingLibraries(path: string, { env }: Machine): Promise<string[]> {
  const ldd = findOnPath('ldd', env);
  if (!ldd) return [];
  const listing = await runProgram([ldd, path], { env: { ...env, LC_ALL: 'C' }, timeoutMs: 10_000 }).catch(() => '');
  return [...new Set(listing.match(/\S+(?= => not found)/g))];
}

/** Only the system's fonts count, as the sandbox does not see the person's home. */
export const hasFonts = ({ root }: Machine): boolean =>
  ['usr/share/fonts', 'usr/local/share/fonts'].some((folder) => holdsFont(join(root, folder)));

function holdsFont(folder: string): boolean {
  try {
    return readdirSync(folder, { withFileTypes: true }).some((entry) =>
      entry.isDirectory() ? holdsFont(join(folder, entry.name)) : /\.(ttf|ttc|otf)$/i.test(entry.name),
    );
  } catch {
    return false;
  }
}
