import type { TabState } from '../../../protocol/panel-state.ts';

const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });
const DATE_AND_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export const isMac = typeof navigator === 'object' && /^(Mac|iP)/.test(navigator.platform);

export const errorMessageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export function sizeOf(bytes: number): string {
  if (bytes < 1e3) return `${bytes} bytes`;
  const [unit, each] = bytes < 1e6 ? ['kB', 1e3] : bytes < 1e9 ? ['MB', 1e6] : ['GB', 1e9];
  return `${Number((bytes / each).toFixed(bytes < 10 * each ? 1 : 0))} ${unit}`;
}

/** A URL as the unfocused address field shows it. Credentials are dropped, so that they cannot pose as the host. */
export function shortAddress(address: string): string {
  if (address === 'about:blank') return '';
  if (!/^https?:\/\//.test(address) || !URL.canParse(address)) return address;
  const { host, pathname, search, hash } = new URL(address);
  return host + (pathname + search + hash).replace(/^\/$/, '');
}

export const titleOf = ({ title, url }: TabState): string =>
  (title !== 'about:blank' && title) || shortAddress(url) || 'Start page';

/** A time of day, with its date unless that is today. */
export function timeOf(at: number): string {
  const isToday = new Date(at).toDateString() === new Date().toDateString();
  return (isToday ? TIME : DATE_AND_TIME).format(at);
}

export const listOf = (names: string[]): string => new Intl.ListFormat('en').format(new Set(names));
