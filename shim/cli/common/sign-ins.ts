import { confirm } from '@clack/prompts';
import { Vault } from '../../../actors/adapters/sign-ins/vault.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import { FORGET_WARNING, keepSignedInWarning } from '../../../protocol/sign-ins.ts';
import { hostStatus } from '../../../protocol/status.ts';
import { homeFolder } from '../../../protocol/config/home.ts';
import { idOf } from '../../../protocol/config/ids.ts';
import { savedNameOf } from '../../../protocol/config/private-workspace.ts';
import { saveSetting } from '../../../protocol/config/settings-edit.ts';
import { loadSettings } from '../../../protocol/config/settings-file.ts';
import { askRunningHost } from './running-host.ts';

/** `undefined` takes the setting out of the file. */
export async function setKeepSignedIn(workspace: string, value: boolean | undefined, yes: boolean): Promise<void> {
  const [home, keep] = [homeFolder(), value ?? false];
  if (isKept(home, workspace) !== keep) await warn(keepSignedInWarning(keep), yes);
  saveSetting(home, ['workspaces', workspace, 'keepSignedIn'], value);
  await apply(home, workspace, keep ? 'keep' : 'stopKeeping');
  console.error(`The workspace ${workspace} ${keep ? 'keeps its sign-ins' : 'keeps nothing'}.`);
}

export async function forgetSignIns(workspace: string, yes: boolean): Promise<void> {
  await warn(FORGET_WARNING, yes);
  const home = homeFolder();
  const running = hostStatus.optional().parse(await askRunningHost(home, { type: 'status' }))?.workspaces ?? [];
  const privateOnes = running.map(({ name }) => name).filter((name) => savedNameOf(name) === workspace);
  for (const name of new Set([workspace, ...privateOnes])) await apply(home, name, 'forget');
  console.error(`The workspace ${workspace} is signed in nowhere.`);
}

/** Returns undefined if the settings file is invalid: this very change may be about to fix it. */
function isKept(home: string, workspace: string): boolean | undefined {
  try {
    return loadSettings(home, {}, workspace).keepSignedIn;
  } catch {
    return undefined;
  }
}

async function warn(warning: string, yes: boolean): Promise<void> {
  console.error(`Warning: ${warning}`);
  const atTerminal = process.stdin.isTTY && process.stdout.isTTY;
  if (yes || (atTerminal && (await confirm({ message: 'Go ahead?', initialValue: false })) === true)) return;
  throw new PortholeError('CANCELLED', 'Nothing was changed. To go ahead without being asked, add --yes.');
}

async function apply(home: string, workspace: string, change: 'keep' | 'stopKeeping' | 'forget'): Promise<void> {
  const answer = await askRunningHost(home, { type: 'signIns', workspace, change });
  if (answer === undefined && change !== 'keep') await new Vault(home, undefined).forget(idOf('w', workspace));
}
