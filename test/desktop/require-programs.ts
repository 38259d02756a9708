import { spawnSync } from 'node:child_process';

/** Each program, and its Debian package. */
const PACKAGES = { Xvfb: 'xvfb', openbox: 'openbox', xdotool: 'xdotool', 'firefox-esr': 'firefox-esr' };

export function setup(): void {
  const isMissing = ([program]: string[]) => spawnSync('sh', ['-c', `command -v ${program}`]).status !== 0;
  const missing = Object.entries(PACKAGES).filter(isMissing);
  if (missing.length === 0) return;
  const command = `sudo apt-get install ${missing.map(([, name]) => name).join(' ')}`;
  throw new Error(
    `These tests need Linux, with ${missing.map(([program]) => program).join(', ')}. On Debian: ${command}`,
  );
}
