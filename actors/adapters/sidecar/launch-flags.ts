import type { Launch } from './sidecar.ts';
import { chromiumFlags } from './flags.ts';

/** Chromium's whole command line for one launch. */
export const launchFlags = (
  { trustedKey, userAgent, storage }: Launch,
  places: { profile: string; proxyPort: number },
): string[] => [
  ...(trustedKey ? [`--ignore-certificate-errors-spki-list=${trustedKey}`] : []),
  ...(userAgent ? [`--user-agent=${userAgent}`] : []),
  // Commits localStorage after 1 s. The default is 5 s, and minutes for a page that writes often.
  ...(storage ? ['--enable-aggressive-domstorage-flushing'] : []),
  ...chromiumFlags(places),
];
