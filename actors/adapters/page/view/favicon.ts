import type { Tab } from '../tab/tab.ts';

const MAX_ICON_BYTES = 128 * 1024;
const FETCH_TIMEOUT_MS = 10_000;

/** File signatures, in Latin-1. Servers often send icons with the wrong type, or reply with their home page. */
const KINDS: [start: RegExp, type: string][] = [
  [/^.PNG/s, 'image/png'],
  [/^\0\0.\0/s, 'image/x-icon'],
  [/^GIF8/, 'image/gif'],
  [/^\xff\xd8\xff/, 'image/jpeg'],
  [/^RIFF....WEBP/s, 'image/webp'],
  [/^....ftypavi[fs]/s, 'image/avif'],
  [/^BM/, 'image/bmp'],
  [/^(?!.*<html).*<svg/is, 'image/svg+xml'],
];

export function imageTypeOf(bytes: Buffer): string | undefined {
  const start = bytes.toString('latin1', 0, 1_000);
  return KINDS.find(([pattern]) => pattern.test(start))?.[1];
}

/** The icon at this address as a `data:` URL, so that the person's own browser never fetches for a page. */
export async function loadIcon({ browser, frames }: Tab, address: string): Promise<string | undefined> {
  if (address.startsWith('data:')) return address.startsWith('data:image/') ? address : undefined;
  const signal = AbortSignal.any([browser.ended, AbortSignal.timeout(FETCH_TIMEOUT_MS)]);
  const options = { page: frames.main.url, maxBytes: MAX_ICON_BYTES, signal };
  const bytes = Buffer.from(await browser.fetch(address, options));
  const type = imageTypeOf(bytes);
  return type && `data:${type};base64,${bytes.toString('base64')}`;
}
