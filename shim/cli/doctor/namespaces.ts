import type { Kernel } from '../../../actors/adapters/programs/kernel.ts';

const switchOn = (assignment: string) =>
  `Run "sudo sysctl -w ${assignment}", and put that assignment in a file in /etc/sysctl.d to keep it.`;

/** The likeliest reason why bubblewrap failed on this kernel. */
export function namespaceCause(kernel: Kernel, installCommand: string): { cause: string; mend: string } {
  // WSL 2 runs a real kernel, whose release has "microsoft" in lower case.
  if (kernel.release.includes('Microsoft')) {
    return { cause: 'WSL 1 has no user namespaces', mend: 'In Windows, run "wsl --set-version DISTRIBUTION 2".' };
  }
  // A container sees its host's sysctls but cannot change them, and its own seccomp filter is the usual obstacle.
  if (kernel.inContainer) {
    return {
      cause: 'this container does not allow user namespaces',
      mend:
        'Let the container be the boundary, with the setting isolation at process. Or loosen it: for Docker, ' +
        '--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined.',
    };
  }
  if (kernel.maxUserNamespaces === '0') {
    return { cause: 'user namespaces are switched off', mend: switchOn('user.max_user_namespaces=15000') };
  }
  if (kernel.unprivilegedUsernsClone === '0') {
    return { cause: 'only root may make user namespaces', mend: switchOn('kernel.unprivileged_userns_clone=1') };
  }
  if (kernel.apparmorRestrictsUserns === '1') {
    return {
      cause: 'AppArmor restricts user namespaces, as it does on Ubuntu 24.04 and later',
      mend: `Run this in a terminal, where sudo can add a profile for bubblewrap: ${installCommand}`,
    };
  }
  return {
    cause: 'the system refused',
    mend: "Look for the refusal in the kernel's log (sudo dmesg).",
  };
}
