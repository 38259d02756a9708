import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { mkdir, readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf } from '../../../protocol/errors.ts';
import { addToCache, inScratch } from './cache.ts';
import { addFontsToCache } from './cached-fonts.ts';
import { debianFontPackages } from './font-packages.ts';
import { findScriptsWithoutFont, SCRIPTS } from '../programs/fonts.ts';
import { systemFamily, type Machine } from '../programs/machine.ts';
import type { Package } from './requirements.ts';
import type { Privileges } from './privileges.ts';
import { linesOf, ProgramFailure } from './run-program.ts';
import { cachedFile } from '../programs/usual-places.ts';
import { runCommand, type InstallContext, type InstallMethod } from './install-method.ts';

/** apt's exit status for a failure. Any other comes from sudo, where a retry would only ask for the password again. */
const APT_FAILED = 100;
const UNATTENDED = ['--yes', '--no-install-recommends', '-o', 'DPkg::Lock::Timeout=300'];

/** The install methods on Debian and its derivatives, best first. */
export function aptMethods(
  apt: string,
  requirement: Package,
  machine: Machine,
  root: Privileges | undefined,
): InstallMethod[] {
  const install = (name: string) => (root ? [asRoot(apt, root, `install ${name}`, () => ['install', name])] : []);
  switch (requirement) {
    case 'chromium':
      // Ubuntu's package only installs the snap.
      return systemFamily(machine).includes('ubuntu') ? [] : install('chromium');
    case 'libraries':
      return root ? [asRoot(apt, root, "satisfy Chrome's dependencies", chromeDependencies)] : [];
    case 'nats-server': {
      // Under systemd this package starts a server that listens on every interface, which nobody asked for.
      const wouldStartService = existsSync(join(machine.root, 'run/systemd/system'));
      return [...(machine.isSuperuser && !wouldStartService ? install(requirement) : []), unpacked(apt, requirement)];
    }
    case 'bubblewrap':
      return [...install(requirement), unpacked(apt, requirement)];
    case 'qemu':
      return install(machine.arch === 'arm64' ? 'qemu-system-arm' : 'qemu-system-x86');
    case 'e2fsprogs':
      return install(requirement);
    case 'fonts':
      return [...(root ? [asRoot(apt, root, 'install the missing fonts', fontInstall)] : []), unpackedFonts(apt)];
  }
}

function asRoot(
  apt: string,
  root: Privileges,
  action: string,
  argumentsFor: (context: InstallContext) => string[] | Promise<string[]>,
): InstallMethod {
  return {
    description: `${root.viaSudo ? 'sudo ' : ''}apt-get ${action}`,
    source: 'package',
    needsPassword: root.needsPassword,
    async run(context) {
      const args = [...(await argumentsFor(context)), ...UNATTENDED];
      const aptGet = (...words: string[]) => runCommand(root.elevate([apt, ...words]), context);
      if (hasLists(context.machine) && !(await failsInApt(aptGet(...args), context))) return;
      // The package lists are missing, or may be stale. One broken source fails the update, but the others are refreshed.
      await failsInApt(aptGet('update'), context);
      await aptGet(...args);
    },
  };
}

/** Chrome for Testing lists the packages that it needs in a file beside the program. */
function chromeDependencies({ cache }: InstallContext): string[] {
  return ['satisfy', linesOf(readFileSync(join(cache, 'chromium', 'deb.deps'), 'utf8')).join(', ')];
}

/** Unpacks a single-file program from its .deb into the cache. That needs no root, and apt verifies the download. */
function unpacked(apt: string, program: 'nats-server' | 'bubblewrap'): InstallMethod {
  const prepare = async (scratch: string, context: InstallContext) => {
    const files = await unpack(apt, [program], scratch, context);
    const file = cachedFile(program, context.machine);
    const path = ['usr/sbin', 'usr/bin'].map((folder) => join(files, folder, file)).find(existsSync);
    if (!path) throw new Error(`the package ${program} holds no ${file}`);
    return dirname(path);
  };
  return {
    description: `unpack the package ${program} from apt-get download`,
    source: 'package',
    needsPassword: false,
    run: (context) => addToCache(program, context, (scratch) => prepare(scratch, context)),
  };
}

const missingFontPackages = async ({ cache, machine }: InstallContext): Promise<string[]> =>
  debianFontPackages((await findScriptsWithoutFont(cache, machine)) ?? SCRIPTS);

const fontInstall = async (context: InstallContext) => [
  'install',
  ...(await missingFontPackages(context)),
  'fontconfig',
];

function unpackedFonts(apt: string): InstallMethod {
  return {
    description: 'unpack the missing fonts from apt-get download',
    source: 'package',
    needsPassword: false,
    run: (context) =>
      inScratch(context.cache, async (scratch) => {
        await addFontsToCache(await unpack(apt, await missingFontPackages(context), scratch, context), context);
      }),
  };
}

/** Downloads packages without their dependencies, and returns the folder in `scratch` that they are unpacked in. */
async function unpack(apt: string, packages: string[], scratch: string, context: InstallContext): Promise<string> {
  const aptGet = (...words: string[]) => runCommand([apt, ...words], context, scratch);
  if (!hasLists(context.machine) || (await failsInApt(aptGet('download', ...packages), context))) {
    // Only root may refresh the system's package lists, so this fetches lists of its own.
    const ownLists = ['-o', `Dir::State::Lists=${join(scratch, 'lists')}`, '-o', `Dir::Cache=${scratch}`];
    await mkdir(join(scratch, 'lists', 'partial'), { recursive: true });
    await failsInApt(aptGet('update', ...ownLists), context);
    await aptGet('download', ...packages, ...ownLists);
  }
  const debs = (await readdir(scratch)).filter((name) => name.endsWith('.deb'));
  if (debs.length === 0) throw new Error('apt-get downloaded no package');
  for (const deb of debs) await runCommand(['dpkg', '-x', deb, 'files'], context, scratch);
  return join(scratch, 'files');
}

/** Container images ship without package lists. */
function hasLists({ root }: Machine): boolean {
  const folder = join(root, 'var/lib/apt/lists');
  return existsSync(folder) && readdirSync(folder).some((name) => name.includes('_Packages'));
}

export async function failsInApt(command: Promise<void>, { report }: InstallContext): Promise<boolean> {
  try {
    await command;
    return false;
  } catch (error) {
    if (!(error instanceof ProgramFailure && error.status === APT_FAILED)) throw error;
    report({ kind: 'note', text: messageOf(error) });
    return true;
  }
}
