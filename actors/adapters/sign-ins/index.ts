import { untilAborted, ignore } from '../../../protocol/abort.ts';
import type { Environment } from '../../../protocol/config/home.ts';
import type { Report } from '../../../protocol/errors.ts';
import type { Sidecars } from '../sidecar/sidecar.ts';
import type { Vault } from './vault.ts';

/** The person's controls for a workspace's kept sign-ins. */
export interface SignIns {
  /** Saves the `keepSignedIn` setting. Turning it off also deletes the kept sign-ins. */
  setKept(workspace: { id: string; name: string }, keep: boolean): Promise<void>;
  /** Deletes the kept sign-ins, and stops the running browser from saving them again. */
  forget(workspace: string): Promise<void>;
}

/** Adds `keepSignedIn` support to `sidecars`. Most workspaces keep nothing, so that code is loaded on first use. */
export function withKeptSignIns(
  sidecars: Sidecars,
  { home, env, report }: { home: string; env: Environment; report: Report },
): { sidecars: Sidecars; signIns: SignIns } {
  let opened: Promise<Vault> | undefined;
  const vault = () =>
    (opened ??= Promise.all([import('./vault.ts'), import('./keychain.ts')]).then(
      ([{ Vault }, { systemKeychain }]) => new Vault(home, systemKeychain(process.platform, env)),
    ));
  const forget = (workspace: string) => vault().then((kept) => kept.forget(workspace));

  return {
    signIns: {
      forget,
      async setKept({ id, name }, keep) {
        if (!keep) await forget(id);
        const { saveSetting } = await import('../../../protocol/config/settings-edit.ts');
        saveSetting(home, ['workspaces', name, 'keepSignedIn'], keep);
      },
    },
    sidecars: {
      ...sidecars,
      async launch(launch) {
        if (launch.keptProfile === undefined) return sidecars.launch(launch);
        const [kept, { launchSignedIn }] = await Promise.all([vault(), import('./signed-in-sidecar.ts')]);
        const opening = kept.open(launch.keptProfile);
        const signIns = await untilAborted(opening, launch.signal).catch((error: unknown) => {
          opening.then((late) => late.release(), ignore);
          throw error;
        });
        return launchSignedIn(launch, signIns, (each) => sidecars.launch(each), report);
      },
    },
  };
}
