import { lstatSync } from 'node:fs';
import { findOnPath, isExecutable } from '../../../protocol/config/search-path.ts';
import { aptMethods } from './apt.ts';
import { LANGUAGE_OF } from '../programs/fonts.ts';
import type { Machine } from '../programs/machine.ts';
import type { Package } from './requirements.ts';
import { AS_CURRENT_USER, type Privileges } from './privileges.ts';
import { runCommand, type InstallMethod } from './install-method.ts';

interface PackageManager {
  program: string;
  platform: NodeJS.Platform;
  install: string[];
  /** Several names are separated by spaces. */
  packages: Partial<Record<Package, string>>;
  /** Set for a package manager that must not run as root, and that elevates itself when it needs to. */
  privileges?: Privileges;
}

const LINUX_PACKAGES = { chromium: 'chromium', bubblewrap: 'bubblewrap' };
/** An RPM of a font declares the languages that it covers. */
const RPM_FONTS = [...new Set(Object.values(LANGUAGE_OF))].map((language) => `font(:lang=${language})`).join(' ');

/** Every package manager but apt, which is in apt.ts. */
const MANAGERS: PackageManager[] = [
  {
    program: 'dnf',
    platform: 'linux',
    install: ['install', '--assumeyes'],
    packages: { ...LINUX_PACKAGES, fonts: `fontconfig liberation-sans-fonts ${RPM_FONTS}`, qemu: 'qemu-kvm-core' },
  },
  {
    program: 'pacman',
    platform: 'linux',
    install: ['--sync', '--needed', '--noconfirm'],
    packages: {
      ...LINUX_PACKAGES,
      'nats-server': 'nats-server',
      fonts: 'fontconfig ttf-liberation noto-fonts noto-fonts-cjk noto-fonts-emoji',
      qemu: 'qemu-base',
    },
  },
  {
    program: 'apk',
    platform: 'linux',
    install: ['add', '--no-cache'],
    packages: {
      ...LINUX_PACKAGES,
      'nats-server': 'nats-server',
      fonts: 'fontconfig font-liberation font-noto-all font-noto-cjk font-noto-emoji',
    },
  },
  {
    program: 'zypper',
    platform: 'linux',
    install: ['--non-interactive', 'install'],
    packages: { ...LINUX_PACKAGES, fonts: `fontconfig liberation-fonts ${RPM_FONTS}` },
  },
  {
    program: 'brew',
    platform: 'darwin',
    install: ['install'],
    packages: { 'nats-server': 'nats-server', qemu: 'qemu' },
    privileges: AS_CURRENT_USER,
  },
  {
    program: 'winget.exe',
    platform: 'win32',
    install: ['install', '--accept-package-agreements', '--accept-source-agreements', '--exact', '--id'],
    packages: { chromium: 'Google.Chrome' },
    privileges: { ...AS_CURRENT_USER, needsPassword: true },
  },
];

/** winget is an app execution alias, a kind of link that `stat` is denied. */
function isAliasOrProgram(path: string): boolean {
  try {
    return !lstatSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** The install methods of the system's package manager. `root` is undefined if this user cannot become root. */
export function packageMethods(requirement: Package, machine: Machine, root: Privileges | undefined): InstallMethod[] {
  const apt = machine.platform === 'linux' && findOnPath('apt-get', machine.env);
  if (apt) return aptMethods(apt, requirement, machine, root);
  for (const { program, platform, install, packages, privileges = root } of MANAGERS) {
    const path =
      platform === machine.platform &&
      findOnPath(program, machine.env, platform === 'win32' ? isAliasOrProgram : isExecutable);
    if (!path) continue;
    const name = packages[requirement];
    if (!name || !privileges) return [];
    return [
      {
        description: [...(privileges.viaSudo ? ['sudo'] : []), program, ...install, name].join(' '),
        source: 'package',
        needsPassword: privileges.needsPassword,
        run: (context) => runCommand(privileges.elevate([path, ...install, ...name.split(' ')]), context),
      },
    ];
  }
  return [];
}
