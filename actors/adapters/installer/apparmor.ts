// Ubuntu 24.04 and later give user namespaces only to programs with an AppArmor profile. From 25.04 /usr/bin/bwrap has
// one, but it denies what Chromium's own sandbox needs. So a copy of bubblewrap gets a profile of its own.
import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { kernelFacts } from '../programs/kernel.ts';
import type { Machine } from '../programs/machine.ts';
import { findProgram } from '../programs/programs.ts';
import { ownBubblewrap } from '../programs/usual-places.ts';
import { inScratch } from './cache.ts';
import { runCommand, type InstallMethod } from './install-method.ts';
import type { Privileges } from './privileges.ts';

const PROFILE_FILE = 'etc/apparmor.d/porthole-bwrap';

/** A container sees its host's restriction, but cannot load a profile. */
export function isRestrictedByAppArmor(machine: Machine): boolean {
  const { apparmorRestrictsUserns, inContainer } = kernelFacts(machine);
  return apparmorRestrictsUserns === '1' && !inContainer;
}

export function appArmorMethod(machine: Machine, root: Privileges): InstallMethod {
  const [copy, profile] = [ownBubblewrap(machine), join(machine.root, PROFILE_FILE)];
  const text = `abi <abi/4.0>,\n\nprofile porthole-bwrap "${dirname(copy)}/bwrap-*" flags=(unconfined) {\n  userns,\n}\n`;
  return {
    description: `${root.viaSudo ? 'with sudo, ' : ''}copy bubblewrap to ${copy}, and let your group make user namespaces with it, in ${profile}`,
    source: 'package',
    needsPassword: root.needsPassword,
    run: (context) =>
      inScratch(context.cache, async (scratch) => {
        const bubblewrap = findProgram('bubblewrap', context, machine);
        if (!bubblewrap) throw new Error('bubblewrap is not installed');
        const draft = join(scratch, 'profile');
        await writeFile(draft, text);
        await runCommand(root.elevate(['install', '-D', '-m', '644', draft, profile]), context);
        await runCommand(root.elevate(['apparmor_parser', '--replace', profile]), context);
        const forGroup = ['-m', '750', '-g', String(process.getgid?.())];
        if (bubblewrap !== copy)
          await runCommand(root.elevate(['install', '-D', ...forGroup, bubblewrap, copy]), context);
      }),
  };
}
