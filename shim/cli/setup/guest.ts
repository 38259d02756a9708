import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { addGuest, removeGuest } from '../../../actors/host/remote/guest-registry.ts';
import { guestSocketIn } from '../../../actors/host/remote/guest-sockets.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import { GUEST_FILES } from '../../../protocol/remote.ts';
import { homeFolder } from '../../../protocol/config/home.ts';
import { ownCommand, ownScript, shellLine } from '../../../protocol/config/own-command.ts';
import { removeFile } from '../../../protocol/config/remove-file.ts';
import { askRunningHost } from '../common/running-host.ts';

const MOUNT = '/mnt/porthole';

interface GuestSetup {
  workspace?: string;
  remove?: boolean;
}

/** Only the guest's configuration goes to stdout, so that it can be piped. */
export async function setupGuest(named: string | undefined, { workspace: name, remove }: GuestSetup): Promise<void> {
  if (!named) throw new PortholeError('INVALID_ARGUMENT', 'Name the folder that the guest mounts: setup guest DIR');
  if (name === '') throw new PortholeError('INVALID_ARGUMENT', '--workspace is empty. Give a name, or leave it out.');
  const home = homeFolder();
  if (remove) return revoke(home, existsSync(named) ? realpathSync.native(named) : resolve(named));

  mkdirSync(named, { recursive: true, mode: 0o700 });
  const folder = realpathSync.native(named);
  if (join(existsSync(home) ? realpathSync.native(home) : home, sep).startsWith(join(folder, sep))) {
    throw new PortholeError('INVALID_ARGUMENT', `${folder} holds Porthole's home, with its keys. Name a new folder.`);
  }
  const workspace = `guest:${(name ?? folder).replace(/^guest:/, '')}`;
  const secret = randomBytes(32).toString('base64url');
  put(join(folder, GUEST_FILES.shim), readFileSync(join(dirname(ownScript()), GUEST_FILES.shim)), 0o644);
  put(join(folder, GUEST_FILES.credential), `${JSON.stringify({ version: 1, workspace, secret })}\n`, 0o600);
  addGuest(home, folder, workspace, secret);
  await askRunningHost(home, { type: 'guests' });

  const porthole = { command: 'node', args: [`${MOUNT}/${GUEST_FILES.shim}`] };
  console.log(JSON.stringify({ mcpServers: { porthole } }, undefined, 2));
  console.error(`Mount ${folder} read-only at ${MOUNT} in the guest, and give its MCP client this configuration.`);
  console.error(`Its workspace is ${shellLine([workspace])}.`);
  console.error(
    guestSocketIn(folder)
      ? `A guest cannot start the host, so keep one running: ${ownCommand('host')}`
      : `No Unix socket can be in that folder, so add --dial with a command that reaches: ${ownCommand('guest-link')}`,
  );
}

async function revoke(home: string, folder: string): Promise<void> {
  if (!removeGuest(home, folder)) {
    throw new PortholeError('INVALID_ARGUMENT', `${folder} is no guest's folder. Name the one that was set up.`);
  }
  await askRunningHost(home, { type: 'guests' });
  for (const name of Object.values(GUEST_FILES)) removeFile(join(folder, name));
  console.error(`The credential in ${folder} no longer works, and its files are gone.`);
}

/** Never writes through a symlink, which a guest could have planted if the folder was ever mounted writable. */
function put(path: string, content: string | Buffer, mode: number): void {
  const draft = `${path}.${randomBytes(6).toString('hex')}`;
  writeFileSync(draft, content, { mode, flag: 'wx' });
  renameSync(draft, path);
}
