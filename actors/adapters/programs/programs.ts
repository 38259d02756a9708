import { basename, join, resolve } from 'node:path';
import { PortholeError } from '../../../protocol/errors.ts';
import { VARIABLES, type OutboundSettings, type Settings } from '../../../protocol/settings.ts';
import { ownCommand } from '../../../protocol/config/own-command.ts';
import { findOnPath } from '../../../protocol/config/search-path.ts';
import { behindLauncher, isSnap } from './launchers.ts';
import { thisMachine, type Machine } from './machine.ts';
import { cachedFile, usualPlaces } from './usual-places.ts';

export type Program = 'chromium' | 'nats-server' | 'bubblewrap';

/** Where to look besides the usual places, and how to reach the places that programs are downloaded from. */
export interface Places extends Pick<Settings, 'chromium' | 'natsServer'>, OutboundSettings {
  cache: string;
}

const SETTING = { chromium: 'chromium', 'nats-server': 'natsServer', bubblewrap: undefined } as const;

/**
 * Returns the path of the real binary, not of its wrapper script. It runs no process, because it is on the startup
 * path. It throws if a setting names a missing program, since a fallback would run something that the person did not
 * choose.
 */
export function findProgram(program: Program, places: Places, machine = thisMachine()): string | undefined {
  const key = SETTING[program];
  const named = key && places[key];
  if (named) return findNamed(key, named, machine);

  const [usual, cached] = [usualPlaces(program, machine), join(places.cache, program, cachedFile(program, machine))];
  const prefersCache = program === 'chromium' && machine.platform === 'darwin';
  let snap: string | undefined;
  for (const place of prefersCache ? [cached, ...usual] : [...usual, cached]) {
    const path = behindLauncher(place, machine);
    if (path && !isSnap(path)) return path;
    snap ??= path;
  }
  return snap;
}

/**
 * macOS tells apps apart by bundle id, so while the person's own browser runs as a sidecar, that takes their Dock icon and
 * the links that they open. Chrome for Testing has an id of its own.
 */
export const isPersonsMacBrowser = (path: string, { platform }: Pick<Machine, 'platform'>): boolean =>
  platform === 'darwin' && !path.includes('for Testing.app/');

export function requireProgram(program: Program, places: Places, machine = thisMachine()): string {
  const path = findProgram(program, places, machine);
  if (path) return path;
  throw new PortholeError('BROWSER_NOT_INSTALLED', `${program} is not installed. Run ${installAdvice(machine)}`);
}

function findNamed(key: 'chromium' | 'natsServer', named: string, machine: Machine): string {
  const onPath = named === basename(named) ? findOnPath(named, machine.env) : undefined;
  const file = /^~[/\\]/.test(named) ? join(machine.userHome, named.slice(2)) : resolve(named);
  const path = behindLauncher(onPath ?? file, machine);
  if (path) return path;
  const variable = VARIABLES[key];
  const setting = machine.env[variable] ? variable : `The setting ${key} (${variable})`;
  const advice = `Correct it, or unset it and run ${installAdvice(machine)}`;
  throw new PortholeError('BROWSER_NOT_INSTALLED', `${setting} is "${named}", which is not a program here. ${advice}`);
}

function installAdvice({ env }: Machine): string {
  const command = ownCommand('install', env);
  return command === 'porthole install' ? `"${command}".` : `"porthole install", which here is: ${command}`;
}
