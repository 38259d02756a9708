import type { Environment } from '../../protocol/config/home.ts';
import { checkKey, checkValue, nearest, SETTING_KEYS, settingError } from '../../protocol/setting-values.ts';
import type { Settings } from '../../protocol/settings.ts';
import { DEFAULT_TIMINGS, type Timings } from '../../protocol/timings.ts';
import type { Dialer } from '../../protocol/transport/dialer.ts';

export interface HostOptions {
  /** `PORTHOLE_HOME` unless given. A home has one host at a time. */
  home?: string;
  /** Where the `PORTHOLE_` variables are read, instead of `process.env`. */
  env?: Environment;
  /** Overrides for the environment and the settings file. */
  settings?: Partial<Settings>;
  timings?: Partial<Timings>;
  /** How the named workspace reaches the network, if not as this machine does. */
  dialer?: (workspace: string) => Dialer;
  /** In a fleet: how many workspaces this host takes. Defaults to `maxBrowsers`. */
  capacity?: number;
  /** Where to serve `/healthz` and `/metrics`: `PORT`, which is on loopback, or `HOST:PORT`. */
  metrics?: string;
}

/** `setTimeout` takes nothing longer. */
const MAX_DELAY_MS = 2_147_483_647;

const OPTION_NAMES: (keyof HostOptions)[] = ['home', 'env', 'settings', 'timings', 'dialer', 'capacity', 'metrics'];

/** Throws for a key of `given` that is not `known`. A caller in plain JavaScript has no compiler to catch a typo. */
export function checkNames(given: object, known: readonly string[], kind: string, source: string): void {
  const unknown = Object.keys(given).find((name) => !known.includes(name));
  if (unknown === undefined) return;
  throw settingError(source, `${JSON.stringify(unknown)} is not ${kind}. Did you mean "${nearest(unknown, known)}"?`);
}

/** Returns the options without undefined settings and timings, which would hide the saved values and the defaults. */
export function checkHostOptions(options: HostOptions): HostOptions {
  const source = 'createHost';
  const misplaced = Object.keys(options).find((name) => SETTING_KEYS.some((key) => key === name));
  if (misplaced) throw settingError(source, `"${misplaced}" is a setting, not an option. Move it under "settings".`);
  checkNames(options, OPTION_NAMES, 'an option', source);
  const [settings, timings] = [definedIn(options.settings), definedIn(options.timings)];
  for (const [name, value] of Object.entries(settings)) checkValue(checkKey(name, source), value, source);
  checkNames(timings, Object.keys(DEFAULT_TIMINGS), 'a timing', source);
  for (const [name, value] of Object.entries(timings)) {
    if (typeof value !== 'number' || !(value >= 0 && value <= MAX_DELAY_MS))
      throw settingError(source, `${name} cannot be ${String(value)}. Give a number from 0 to ${MAX_DELAY_MS}.`);
  }
  return { ...options, settings, timings };
}

const definedIn = (values: object = {}): Record<string, unknown> =>
  Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));
