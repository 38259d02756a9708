import { findOnPath } from '../../../protocol/config/search-path.ts';
import { aptMethods } from './apt.ts';
import type { Machine } from '../programs/machine.ts';
import type { Package } from './requirements.ts';
import { AS_CURRENT_USER, type Privileges } from './privileges.ts';
import { runCommand, type InstallMethod } from './install-method.ts';

interface PackageManager {
  program: string;
  platform: NodeJS.Platform;
  install: string[];
  packages: Partial<Record<Package, string>>;
  /** For one that is not run as root, but asks for rights itself when it needs them. */
  privileges?: Privileges;
}

const LINUX_PACKAGES = { chromium: 'chromium', bubblewrap: 'bubblewrap' };

/** All but apt, which has a file to itself. */
const MANAGERS: PackageManager[] = [
  {
    program: 'dnf',
    platform: 'linux',
    install: ['install', '--assumeyes'],
    packages: { ...LINUX_PACKAGES, fonts: 'liberation-sans-fonts', qemu: 'qemu-kvm-core' },
  },
  {
    program: 'pacman',
    platform: 'linux',
    install: ['--sync', '--needed', '--noconfirm'],
    packages: { ...LINUX_PACKAGES, 'nats-server': 'nats-server', fonts: 'ttf-liberation', qemu: 'qemu-base' },
  },
  {
    program: 'apk',
    platform: 'linux',
    install: ['add', '--no-cache'],
    packages: { ...LINUX_PACKAGES, 'nats-server': 'nats-server', fonts: 'font-liberation' },
  },
  {
    program: 'zypper',
    platform: 'linux',
    install: ['--non-interactive', 'install'],
    packages: { ...LINUX_PACKAGES, fonts: 'liberation-fonts' },
  },
  {
    program: 'brew',
    platform: 'darwin',
    install: ['install'],
    packages: { chromium: 'google-chrome', 'nats-server': 'nats-server', qemu: 'qemu' },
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

/** What the system's package manager offers for `need`. `root` is how to act as root, if there is a way. */
export function packageMethods(requirement: Package, machine: Machine, root: Privileges | undefined): InstallMethod[] {
  const apt = machine.platform === 'linux' && findOnPath('apt-get', machine.env);
  if (apt) return aptMethods(apt, requirement, machine, root);
  for (const { program, platform, install, packages, privileges = root } of MANAGERS) {
    const path = platform === machine.platform && findOnPath(program, machine.env);
    if (!path) continue;
    const name = packages[requirement];
    if (!name || !privileges) return [];
    return [
      {
        description: [...(privileges.viaSudo ? ['sudo'] : []), program, ...install, name].join(' '),
        source: 'package',
        needsPassword: privileges.needsPassword,
        run: (context) => runCommand(privileges.elevate([path, ...install, name]), context),
      },
    ];
  }
  return [];
}
