import type { Frame } from './frames.ts';

/** An address that has no origin goes by its scheme. */
export function originOfAddress(address: string): string {
  if (!URL.canParse(address)) return 'about:';
  const { origin, protocol } = new URL(address);
  return origin === 'null' ? protocol : origin;
}

/** By the address that the frame, or else the frame around it, came from. */
export const originOfFrame = ({ url, parent }: Frame): string =>
  parent && url.startsWith('about:') ? originOfFrame(parent) : originOfAddress(url);
