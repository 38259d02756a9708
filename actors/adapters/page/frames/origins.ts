import type { Frame } from './frames.ts';

/** Returns the scheme for an address with an opaque origin. */
export function originOfAddress(address: string): string {
  if (!URL.canParse(address)) return 'about:';
  const { origin, protocol } = new URL(address);
  return origin === 'null' ? protocol : origin;
}

/** Returns the origin of the frame's address. An `about:` frame inherits its parent's. */
export const originOfFrame = ({ url, parent }: Frame): string =>
  parent && url.startsWith('about:') ? originOfFrame(parent) : originOfAddress(url);

/** Without the public suffix list this joins some sites, such as those under `co.uk`, which is the safe side for its callers. */
export function siteOf(frame: Frame): string {
  const origin = originOfFrame(frame);
  const host = URL.canParse(origin) ? new URL(origin).hostname : '';
  return !host ? origin : /^[\d.]+$/.test(host) ? host : host.split('.').slice(-2).join('.');
}
