import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { cacheFolder } from '../../protocol/config/home.ts';
import { ownScript } from '../../protocol/config/own-command.ts';
import { scratchFolder } from './files.ts';
import { environmentAt } from './platform.ts';

/** Someone with an empty home folder, who runs the built command there. */
export function newUser() {
  const home = scratchFolder();
  const portholeHome = join(home, 'porthole');
  const porthole = (args: string[], variables: Record<string, string> = {}) => {
    const env = {
      ...environmentAt(home),
      PORTHOLE_HOME: portholeHome,
      PORTHOLE_CACHE: cacheFolder(),
      PORTHOLE_NETWORK: 'loopback',
      PORTHOLE_OPEN_WINDOW: 'never',
    };
    const options = { cwd: home, env: { ...env, ...variables }, encoding: 'utf8', timeout: 50_000 } as const;
    const { status, stdout, stderr } = spawnSync(process.execPath, [ownScript(), ...args], options);
    return { status, stdout, stderr };
  };
  return { home, portholeHome, porthole };
}
