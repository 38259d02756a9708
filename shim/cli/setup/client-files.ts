// Where the clients that have more than one place keep the person's own list of servers.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../../../protocol/config/home.ts';
import { readTextFile } from '../../../protocol/config/text-file.ts';

export interface Account {
  env: Environment;
  /** The person's home folder. */
  home: string;
  platform: NodeJS.Platform;
}

export const xdgConfig = ({ env, home }: Account): string => env.XDG_CONFIG_HOME || join(home, '.config');

/** Electron's `appData`. */
export function appData(account: Account): string {
  const { env, home, platform } = account;
  if (platform === 'win32') return env.APPDATA || join(home, 'AppData', 'Roaming');
  return platform === 'darwin' ? join(home, 'Library', 'Application Support') : xdgConfig(account);
}

/** On Windows the app is an MSIX package, which reads a private copy of `appData`. */
export function claudeDesktopFolder(account: Account): string {
  const packages = join(account.env.LOCALAPPDATA || join(account.home, 'AppData', 'Local'), 'Packages');
  const names = account.platform === 'win32' && existsSync(packages) ? readdirSync(packages) : [];
  const copies = names
    .filter((name) => name.startsWith('Claude_'))
    .map((name) => join(packages, name, 'LocalCache', 'Roaming', 'Claude'));
  return copies.find(existsSync) ?? join(appData(account), 'Claude');
}

/** The folder moved when Windsurf became Devin Desktop. */
export function windsurfFolder(account: Account): string {
  const current = join(account.platform === 'win32' ? appData(account) : xdgConfig(account), 'devin');
  return [current, join(account.home, '.codeium', 'windsurf')].find(existsSync) ?? current;
}

export function lmStudioFolder({ env, home }: Account): string {
  const older = join(home, '.cache', 'lm-studio');
  return (
    env.LMSTUDIO_HOME ||
    readTextFile(join(home, '.lmstudio-home-pointer')).text.trim() ||
    (existsSync(older) ? older : join(home, '.lmstudio'))
  );
}

export function openCodeFile(folder: string): string {
  const json = join(folder, 'opencode.json');
  return existsSync(`${json}c`) ? `${json}c` : json;
}
