import { mkdirSync } from 'node:fs';
import { join } from 'node:path';

/** The isolations that this system has without a VM. The tags in vitest.config.mjs mark whole tests by system. */
export const ISOLATIONS = process.platform === 'linux' ? ['sandbox', 'process'] : ['process'];

/** An environment with this home and nothing else of the developer's, but for where their system keeps its programs. */
export function environmentAt(home: string): Record<string, string> {
  const { PATH = '' } = process.env;
  if (process.platform !== 'win32') return { PATH, HOME: home };
  const places = Object.entries(process.env).filter(([name]) => /^(ProgramFiles.*|LOCALAPPDATA|PATHEXT)$/i.test(name));
  // Chromium derives its default profile's folder from USERPROFILE, and allows no debugging if that fails.
  mkdirSync(join(home, 'AppData/Local'), { recursive: true });
  const own = { HOME: home, USERPROFILE: home, APPDATA: join(home, 'AppData/Roaming') };
  return { ...Object.fromEntries(places), PATH, ...own };
}
