import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readSystemFile, type Machine } from './machine.ts';

export interface Kernel {
  release: string;
  inContainer: boolean;
  /** The sysctl values. Each is undefined on a kernel that lacks it. */
  unprivilegedUsernsClone?: string;
  maxUserNamespaces?: string;
  apparmorRestrictsUserns?: string;
}

export function kernelFacts(machine: Machine): Kernel {
  const sysctl = (name: string) => readSystemFile(machine, `/proc/sys/${name}`);
  const hasMarker = ['.dockerenv', 'run/.containerenv'].some((file) => existsSync(join(machine.root, file)));
  return {
    release: sysctl('kernel/osrelease') ?? '',
    inContainer: hasMarker || Boolean(machine.env.container ?? machine.env.KUBERNETES_SERVICE_HOST),
    unprivilegedUsernsClone: sysctl('kernel/unprivileged_userns_clone'),
    maxUserNamespaces: sysctl('user/max_user_namespaces'),
    apparmorRestrictsUserns: sysctl('kernel/apparmor_restrict_unprivileged_userns'),
  };
}
