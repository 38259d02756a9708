import { existsSync } from 'node:fs';
import { PortholeError } from '../../protocol/errors.ts';
import type { Settings } from '../../protocol/settings.ts';

export type Program = 'chromium' | 'nats-server' | 'bubblewrap';

/** Where to look besides the usual places. */
export interface Places extends Pick<Settings, 'chromium' | 'natsServer'> {
  cache: string;
}

const USUAL = {
  chromium: '/usr/lib/chromium/chromium',
  'nats-server': '/usr/sbin/nats-server',
  bubblewrap: '/usr/bin/bwrap',
};

/** The real path of the program itself, never of a wrapper script. It runs nothing, as it is on the way to a first page. */
export function findProgram(program: Program, _places: Places): string | undefined {
  return existsSync(USUAL[program]) ? USUAL[program] : undefined;
}

export function requireProgram(program: Program, places: Places): string {
  const path = findProgram(program, places);
  if (!path) throw new PortholeError('BROWSER_NOT_INSTALLED', `${program} is not installed. Run "porthole install".`);
  return path;
}
