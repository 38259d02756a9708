import type { InstallAction } from './actions.ts';
import type { World } from './world.ts';

const BY_OTHER_MEANS = { add: 'installed', remove: 'missing', block: 'blocked' } as const;

/** Returns whether there was anything to act on. */
export function applyInstallAction({ host, programs }: World, action: InstallAction): boolean {
  const installation = host?.isStopping ? undefined : host?.supervisor?.installation;
  switch (action.change) {
    case 'check':
      void installation?.refresh();
      return installation !== undefined;
    case 'decline':
      installation?.decline();
      return installation !== undefined;
    case 'agree':
      if (host) host.installer.next = { takesMs: action.takesMs ?? 1_000, fails: action.fails ?? false };
      void installation?.run();
      return installation !== undefined;
    default:
      programs.browser = BY_OTHER_MEANS[action.change];
      return true;
  }
}
