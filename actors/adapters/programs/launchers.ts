import { readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isExecutable } from '../../../protocol/config/search-path.ts';
import type { Machine } from './machine.ts';

/** The wrapper scripts that browser packages ship, each with the relative path of the real binary. */
const LAUNCHERS: [launcher: RegExp, program: string][] = [
  [/\/bin\/chromium$/, '../lib/chromium/chromium'], // Debian, Arch
  [/\/chromium-browser\.sh$/, 'chromium-browser'], // Fedora
  [/\/chromium-launcher\.sh$/, 'chromium'], // Alpine
  [/\/chrome-wrapper$/, 'chrome'], // openSUSE
  [/\/google-chrome(-\w+)?$/, 'chrome'],
  [/\/microsoft-edge(-\w+)?$/, 'msedge'],
];

const MAX_STUB_BYTES = 16_384;

/** A snap has its own confinement, which cannot start inside our sandbox. */
export const isSnap = (path: string): boolean => /\/snap\/(bin|chromium)\//.test(path);

/** Resolves symlinks and known wrapper scripts to the real binary. Returns undefined if `path` is not executable. */
export function behindLauncher(path: string, machine: Machine): string | undefined {
  if (!isExecutable(path)) return undefined;
  const real = realpathSync(path);
  // Every snap is a link to `snap`, which learns what to run from the name of the link.
  if (basename(real) === 'snap' || isSnapStub(real)) {
    return [join(machine.root, 'snap/bin', basename(path).replace(/-browser$/, ''))].find(isExecutable);
  }
  const behind = LAUNCHERS.filter(([launcher]) => launcher.test(real)).map(([, to]) => join(dirname(real), to));
  return realpathSync(behind.find(isExecutable) ?? real);
}

/** Ubuntu's `chromium-browser` is a script that starts the snap, and it stays when the snap is removed. */
function isSnapStub(path: string): boolean {
  if (basename(path) !== 'chromium-browser' || statSync(path).size > MAX_STUB_BYTES) return false;
  return readFileSync(path, 'utf8').includes('/snap/bin/chromium');
}
