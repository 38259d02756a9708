// Opens a URL on the person's screen.
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { isSnap } from '../../../actors/adapters/programs/launchers.ts';
import { findProgram } from '../../../actors/adapters/programs/programs.ts';
import { hasDesktop } from '../../../protocol/config/has-desktop.ts';
import { cacheFolder } from '../../../protocol/config/home.ts';
import { loadSettings } from '../../../protocol/config/settings-file.ts';

/** A program that cannot open a window exits at once, so one that is still running after this long has succeeded. */
const STARTUP_GRACE_MS = 1_500;

const WINDOW_FLAGS = [
  '--window-size=1400,900',
  '--no-first-run',
  '--no-default-browser-check',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  // The profile holds no secrets, so Chromium need not prompt for the keychain.
  '--password-store=basic',
  '--use-mock-keychain',
];

type Command = [program: string, ...args: string[]];

/** Tries a Chromium app window, then `$BROWSER`, then the default browser. Returns whether one of them opened. */
export async function openWindow(url: string, home: string): Promise<boolean> {
  const { BROWSER } = process.env;
  const hasScreen = hasDesktop(process.env);
  const commands: (Command | undefined)[] = [
    hasScreen ? appWindow(url, home) : undefined,
    // An editor's remote terminal sets this to a program that opens the address on the person's own machine.
    BROWSER ? [BROWSER, url] : undefined,
    hasScreen ? defaultBrowser(url) : undefined,
  ];
  for (const command of commands) if (command && (await starts(command))) return true;
  return false;
}

export function addressAdvice(url: string): string {
  const { port } = new URL(url);
  return [
    'No window can be opened here. Open this address in a browser, and keep it to yourself:',
    `  ${url}`,
    `From another machine, first forward its port: ssh -L ${port}:127.0.0.1:${port} THIS_MACHINE`,
  ].join('\n');
}

function appWindow(url: string, home: string): Command | undefined {
  const chromium = findProgram('chromium', { ...loadSettings(home), cache: cacheFolder() });
  if (!chromium) return undefined;
  // A snap may not write to a hidden folder, so it uses its own profile.
  const profile = isSnap(chromium) ? [] : [`--user-data-dir=${join(home, 'window')}`, ...WINDOW_FLAGS];
  return [chromium, `--app=${url}`, ...profile];
}

function defaultBrowser(url: string): Command {
  if (process.platform === 'win32') return ['rundll32', 'url.dll,FileProtocolHandler', url];
  return [process.platform === 'darwin' ? 'open' : 'xdg-open', url];
}

function starts([program, ...args]: Command): Promise<boolean> {
  // Some MCP clients drop the locale, and Chromium's storage then crashes on a profile whose path is not ASCII.
  const env = process.platform === 'linux' ? { LANG: 'C.UTF-8', ...process.env } : process.env;
  const child = spawn(program, args, { env, detached: true, stdio: 'ignore' });
  child.unref();
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, STARTUP_GRACE_MS, true);
    const settle = (started: boolean) => {
      clearTimeout(timer);
      resolve(started);
    };
    child.on('error', () => settle(false)).on('exit', (code) => settle(code === 0));
  });
}
