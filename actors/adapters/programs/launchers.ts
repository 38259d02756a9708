import { readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isExecutable } from '../../../protocol/config/search-path.ts';
import type { Machine } from './machine.ts';

/** The launchers that browser packages ship, and where the program lies as seen from each. */
const LAUNCHERS: [launcher: RegExp, program: string][] = [
  [/\/bin\/chromium$/, '../lib/chromium/chromium'], // Debian, Arch
  [/\/chromium-browser\.sh$/, 'chromium-browser'], // Fedora
  [/\/chromium-launcher\.sh$/, 'chromium'], // Alpine
  [/\/chrome-wrapper$/, 'chrome'], // openSUSE
  [/\/google-chrome(-\w+)?$/, 'chrome'],
  [/\/microsoft-edge(-\w+)?$/, 'msedge'],
];

const MAX_STUB_BYTES = 16_384;

/** A snap brings its own confinement, which cannot start inside ours. */
export const isSnap = (path: string): boolean => /\/snap\/(bin|chromium)\//.test(path);

/** The program that running `path` comes down to, if there is one. A launcher that we do not know is left as it is. */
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
