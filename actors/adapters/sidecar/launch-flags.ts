import type { Launch } from './sidecar.ts';
import { chromiumFlags } from './flags.ts';

/** Chromium's whole command line for one launch. */
export const launchFlags = (
  { trustedKey, userAgent }: Launch,
  places: { profile: string; proxyPort: number },
): string[] => [
  ...(trustedKey ? [`--ignore-certificate-errors-spki-list=${trustedKey}`] : []),
  ...(userAgent ? [`--user-agent=${userAgent}`] : []),
  ...chromiumFlags(places),
];
