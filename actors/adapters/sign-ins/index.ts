import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { untilAborted, ignore } from '../../../protocol/abort.ts';
import type { Environment } from '../../../protocol/config/home.ts';
import { settingsPath } from '../../../protocol/config/settings-file.ts';
import type { Report } from '../../../protocol/errors.ts';
import type { Launch, Sidecar, Sidecars } from '../sidecar/sidecar.ts';
import type { Vault } from './vault.ts';

/** The person's controls for a workspace's kept sign-ins. */
export interface SignIns {
  /** Saves `keepSignedIn` for the workspace of this name. */
  saveSetting(name: string, keep: boolean): Promise<void>;
  /** Deletes the kept sign-ins of the workspace with this id, and stops the running browser from saving them again. */
  forget(workspace: string): Promise<void>;
  /** As `forget`, for a workspace that does not keep its sign-ins. With no settings file at all, nothing has said so. */
  sweep(workspace: string): Promise<void>;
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
  const open = (workspace: string) => vault().then((kept) => kept.open(workspace));

  async function forget(workspace: string): Promise<void> {
    if (opened ?? existsSync(join(home, 'sign-ins', workspace))) await vault().then((kept) => kept.forget(workspace));
  }

  async function launchDisposable(launch: Launch): Promise<Sidecar> {
    const sidecar = await sidecars.launch(launch);
    return {
      ...sidecar,
      async keepSignInsAs(workspace) {
        const [signIns, { SignInSaver }] = await Promise.all([open(workspace), import('./saver.ts')]);
        await new SignInSaver(sidecar, signIns, launch.isolation, report).close();
      },
    };
  }

  return {
    signIns: {
      forget,
      sweep: (workspace) => (existsSync(settingsPath(home)) ? forget(workspace) : Promise.resolve()),
      async saveSetting(name, keep) {
        const { saveSetting } = await import('../../../protocol/config/settings-edit.ts');
        saveSetting(home, ['workspaces', name, 'keepSignedIn'], keep);
      },
    },
    sidecars: {
      ...sidecars,
      async launch(launch) {
        if (launch.keptProfile === undefined) return launchDisposable(launch);
        const { launchSignedIn } = await import('./signed-in-sidecar.ts');
        const opening = open(launch.keptProfile);
        const signIns = await untilAborted(opening, launch.signal).catch((error: unknown) => {
          opening.then((late) => late.release(), ignore);
          throw error;
        });
        return launchSignedIn(launch, signIns, (each) => sidecars.launch(each), report);
      },
    },
  };
}
