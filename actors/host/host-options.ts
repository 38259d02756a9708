import { checkNames, checkTimings, definedIn } from '../../protocol/check-options.ts';
import type { Environment } from '../../protocol/config/home.ts';
import { checkKey, checkValue, SETTING_KEYS, settingError } from '../../protocol/setting-values.ts';
import type { Settings } from '../../protocol/settings.ts';
import type { Timings } from '../../protocol/timings.ts';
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

const OPTION_NAMES: (keyof HostOptions)[] = ['home', 'env', 'settings', 'timings', 'dialer', 'capacity', 'metrics'];

/** Returns the options without undefined settings and timings, which would hide the saved values and the defaults. */
export function checkHostOptions(options: HostOptions): HostOptions {
  const source = 'createHost';
  const misplaced = Object.keys(options).find((name) => SETTING_KEYS.some((key) => key === name));
  if (misplaced) throw settingError(source, `"${misplaced}" is a setting, not an option. Move it under "settings".`);
  checkNames(options, OPTION_NAMES, 'an option', source);
  const settings = definedIn(options.settings);
  for (const [name, value] of Object.entries(settings)) checkValue(checkKey(name, source), value, source);
  return { ...options, settings, timings: checkTimings(options.timings, source) };
}
