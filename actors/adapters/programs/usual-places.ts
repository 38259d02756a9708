import { join } from 'node:path';
import { pathFolders } from '../../../protocol/config/search-path.ts';
import type { Machine } from './machine.ts';
import type { Program } from './programs.ts';

const COMMANDS: Record<Program, string[]> = {
  chromium: ['chromium', 'chromium-browser', 'google-chrome-stable', 'google-chrome', 'chrome', 'microsoft-edge'],
  'nats-server': ['nats-server'],
  bubblewrap: ['bwrap'],
};

/** An MCP client may start us with a bare PATH, and a user's PATH has no `/usr/sbin`. */
const SYSTEM_FOLDERS = [
  '/usr/local/bin',
  '/usr/bin',
  '/usr/local/sbin',
  '/usr/sbin',
  '/opt/homebrew/bin',
  '/home/linuxbrew/.linuxbrew/bin',
  '/snap/bin',
];

const LINUX_BROWSERS = [
  '/usr/lib/chromium/chromium',
  '/usr/lib64/chromium-browser/chromium-browser',
  '/opt/google/chrome/chrome',
  '/opt/microsoft/msedge/msedge',
];
const MAC_BROWSERS = ['Chromium', 'Google Chrome', 'Microsoft Edge'];
const WINDOWS_BROWSERS = [
  'Chromium/Application/chrome.exe',
  'Google/Chrome/Application/chrome.exe',
  'Microsoft/Edge/Application/msedge.exe',
];

const macApp = (name: string) => `${name}.app/Contents/MacOS/${name}`;
const executable = (name: string, { platform }: Machine) => (platform === 'win32' ? `${name}.exe` : name);

/** Where `install` puts the copy of bubblewrap that AppArmor lets this user's group make sandboxes with. */
export const ownBubblewrap = ({ root }: Machine): string =>
  join(root, 'usr/local/lib/porthole', `bwrap-${process.getgid?.() ?? 0}`);

/** The paths at which `program` may be installed, most likely first. */
export function usualPlaces(program: Program, machine: Machine): string[] {
  const system = machine.platform === 'win32' ? [] : SYSTEM_FOLDERS.map((folder) => join(machine.root, folder));
  const folders = [...pathFolders(machine.env), ...system];
  const commands = COMMANDS[program].flatMap((name) => folders.map((at) => join(at, executable(name, machine))));
  if (program === 'chromium') return [...browserPlaces(machine), ...commands];
  return program === 'bubblewrap' ? [ownBubblewrap(machine), ...commands] : commands;
}

function browserPlaces({ platform, env, root, userHome }: Machine): string[] {
  switch (platform) {
    case 'darwin':
      return MAC_BROWSERS.flatMap((name) => [root, userHome].map((at) => join(at, 'Applications', macApp(name))));
    case 'win32': {
      // Edge is in the second of these, whose variable the MCP SDK does not pass on.
      const x86 = env['PROGRAMFILES(X86)'] ?? (env.SYSTEMDRIVE && `${env.SYSTEMDRIVE}/Program Files (x86)`);
      const folders = [env.PROGRAMFILES, x86, env.LOCALAPPDATA];
      return WINDOWS_BROWSERS.flatMap((path) => folders.flatMap((at) => (at ? [join(at, path)] : [])));
    }
    default:
      return LINUX_BROWSERS.map((path) => join(root, path));
  }
}

/** The executable's path, relative to the program's folder in the cache. */
export function cachedFile(program: Program, machine: Machine): string {
  if (program === 'chromium' && machine.platform === 'darwin') return macApp('Google Chrome for Testing');
  return executable({ chromium: 'chrome', 'nats-server': 'nats-server', bubblewrap: 'bwrap' }[program], machine);
}
