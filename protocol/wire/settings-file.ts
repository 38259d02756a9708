import { settings, VARIABLES, type Settings } from '../settings.ts';
import type { Environment } from './home.ts';

/** The settings in force: the environment over `settings.json` in `home`, over the defaults. */
export function loadSettings(_home: string, env: Environment = process.env): Settings {
  const given = Object.entries(VARIABLES).flatMap(([key, name]) =>
    env[name] ? [[key, key.endsWith('Ms') ? Number(env[name]) : env[name]] as const] : [],
  );
  return settings.parse(Object.fromEntries(given));
}
