import { oneLine } from '../../../../protocol/quote.ts';
import { maskAddresses } from '../../../../protocol/redaction/addresses.ts';
import type { Tab } from '../tab/tab.ts';

const MAX_ADDRESS_CHARS = 100;

export const duration = (ms: number): string => (ms < 1_000 ? `${Math.round(ms)} ms` : `${(ms / 1_000).toFixed(2)} s`);

export const size = (bytes: number): string =>
  bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;

/** An address without the page's own origin. It is masked first, since the redactor might miss a secret that is cut. */
export function shortAddress({ frames, browser }: Tab, url: string): string {
  const origin = URL.canParse(frames.main.url) ? new URL(frames.main.url).origin : undefined;
  const masked = maskAddresses(browser.maskSecrets(url));
  return oneLine(origin && masked.startsWith(`${origin}/`) ? masked.slice(origin.length) : masked, MAX_ADDRESS_CHARS);
}
