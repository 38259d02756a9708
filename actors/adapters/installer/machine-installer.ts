import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ownCommand } from '../../../protocol/config/own-command.ts';
import { findProgram, type Places } from '../programs/programs.ts';
import type { Progress } from './install-method.ts';
import { planInstall, runInstall } from './install.ts';
import type { Installer, InstallProgress } from './installer.ts';
import type { Requirement } from './requirements.ts';

/** A marker file in the cache folder, which every home on the machine shares. */
const DECLINED_FILE = 'install-declined';

const NAMES: Record<string, string> = {
  chromium: 'the browser',
  libraries: 'its libraries',
  bubblewrap: 'the sandbox',
  apparmor: 'the sandbox',
};

/** Installs on this machine, by those methods that need no password. */
export function machineInstaller(places: Places): Installer {
  const marker = join(places.cache, DECLINED_FILE);
  const plan = () => planInstall(places, { canAskPassword: false });
  return {
    async check() {
      // A browser that the settings name is checked at launch instead: no download would fix a wrong path.
      if (places.chromium || findProgram('chromium', places)) return { found: 'installed' };
      const { steps } = await plan();
      if (!steps.some(({ requirement }) => requirement === 'chromium')) {
        const advice = `Run this in a terminal: ${ownCommand('install')}`;
        return { found: 'blocked', problem: `Installing a browser here may take your password. ${advice}` };
      }
      const bytes = steps.reduce((sum, { aboutBytes }) => sum + aboutBytes, 0);
      return { found: existsSync(marker) ? 'declined' : 'missing', bytes };
    },

    async rememberDecline() {
      await mkdir(places.cache, { recursive: true });
      await writeFile(marker, '');
    },

    async install(onProgress, signal) {
      const shortfalls = await runInstall(await plan(), { signal, onProgress: (step) => onProgress(describe(step)) });
      const lack = shortfalls.find(({ fatal }) => fatal);
      if (!lack) return;
      const tried = lack.failures.map((failure) => `Tried ${failure.replace(/\.?$/, '.')}`);
      throw new Error([...tried, lack.manualFix].join('\n'));
    },
  };
}

function describe(progress: Progress & { requirement: Requirement }): InstallProgress {
  const what = NAMES[progress.requirement] ?? progress.requirement;
  if (progress.kind !== 'bytes') return { doing: `Installing ${what}` };
  const { received, total } = progress;
  const fraction = total ? Math.floor((100 * received) / total) / 100 : undefined;
  return { doing: `Downloading ${what}`, fraction };
}
