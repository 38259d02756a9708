import { realpathSync, existsSync } from 'node:fs';
import { sep } from 'node:path';
import { findOnPath } from '../../../protocol/config/search-path.ts';
import { findScriptsWithoutFont, type Script } from '../programs/fonts.ts';
import { isSnap } from '../programs/launchers.ts';
import type { Machine } from '../programs/machine.ts';
import { findProgram, isPersonsMacBrowser, type Places, type Program } from '../programs/programs.ts';
import { probeBubblewrap } from '../sidecar/machine/auto-isolation.ts';
import { isRestrictedByAppArmor } from './apparmor.ts';
import { runProgram } from './run-program.ts';

/** `libraries` are the shared libraries of a downloaded Chrome. A packaged browser depends on its own. */
export type Requirement = Program | 'libraries' | 'fonts' | 'apparmor';

/** The last two are only for the VM. */
export type Package = Exclude<Requirement, 'apparmor'> | 'qemu' | 'e2fsprogs';

/** In install order, since a browser's package often pulls in fonts, and AppArmor decides which browsers can start. */
export function requirementsOf(machine: Machine): Requirement[] {
  if (machine.platform !== 'linux') return ['chromium', 'nats-server'];
  return isRestrictedByAppArmor(machine)
    ? ['bubblewrap', 'apparmor', 'chromium', 'libraries', 'nats-server', 'fonts']
    : ['chromium', 'libraries', 'nats-server', 'bubblewrap', 'fonts'];
}

export interface Deficiency {
  /** Whether no browser can start until this is fixed. */
  fatal: boolean;
  /** What is wrong, and its consequence. */
  problem: string;
  /** What the person can do, if we cannot install it. */
  manualFix: string;
}

const MISSING: Record<Program, Deficiency> = {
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
    problem: 'bubblewrap is not installed, so there is no sandbox.',
    manualFix: 'For the sandbox, have the package bubblewrap installed.',
  },
};

export const problemWithout = (requirement: keyof typeof MISSING): string => MISSING[requirement].problem;

/** `scripts` is undefined if fontconfig could not be asked. */
export const fontProblem = (scripts: Script[] | undefined): string =>
  scripts
    ? `There is no font for ${scripts.join(', ')}, so such text is drawn as empty boxes.`
    : "Which scripts have a font is unknown, as fontconfig's fc-list does not run.";

export const SNAP_PROBLEM = 'This Chromium is a snap, which cannot run in the sandbox.';
export const MAC_BROWSER_PROBLEM =
  'This is your own browser: while an agent uses it, its Dock icon may open nothing, and links that you click may open where the agent is.';

export async function checkRequirement(
  requirement: Requirement,
  places: Places,
  machine: Machine,
): Promise<Deficiency | undefined> {
  if (requirement === 'fonts') return checkFonts(places, machine);
  if (requirement === 'libraries') return checkLibraries(places, machine);
  if (requirement === 'apparmor') return checkAppArmor(places, machine);
  const path = findProgram(requirement, places, machine);
  if (!path) return MISSING[requirement];
  if (requirement !== 'chromium' || places.chromium) return undefined;
  if (isPersonsMacBrowser(path, machine))
    return { fatal: false, problem: MAC_BROWSER_PROBLEM, manualFix: 'Name a Chrome for Testing in PORTHOLE_CHROMIUM.' };
  // A downloaded Chrome would be preferred to the snap, and AppArmor would not let it start.
  const isUnwantedSnap = isSnap(path) && !(await checkAppArmor(places, machine));
  return isUnwantedSnap ? { ...MISSING.chromium, fatal: false, problem: SNAP_PROBLEM } : undefined;
}

async function checkAppArmor(places: Places, machine: Machine): Promise<Deficiency | undefined> {
  if (!isRestrictedByAppArmor(machine)) return undefined;
  const bubblewrap = findProgram('bubblewrap', places, machine);
  if (bubblewrap && (await probeBubblewrap(bubblewrap)).outcome !== 'unavailable') return undefined;
  return {
    fatal: false,
    problem: 'AppArmor restricts user namespaces, so there is no sandbox, and a downloaded Chrome cannot start.',
    manualFix: "Run this again in a terminal where you may use sudo. Or have Google Chrome's own package installed.",
  };
}

async function checkFonts({ cache }: Places, machine: Machine): Promise<Deficiency | undefined> {
  const scripts = await findScriptsWithoutFont(cache, machine);
  if (scripts?.length === 0) return undefined;
  return { fatal: false, problem: fontProblem(scripts), manualFix: 'Have fontconfig and the Noto fonts installed.' };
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
