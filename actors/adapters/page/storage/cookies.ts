// Converts between CDP's cookies and those of a `storageState` file.
import type { Protocol } from 'devtools-protocol';
import type { Cookie } from '../../../../protocol/storage-state.ts';

export function fromCdp(cookie: Protocol.Network.Cookie): Cookie {
  const { name, value, domain, path, expires, httpOnly, secure, sameSite = 'Lax', partitionKey: key } = cookie;
  const partition = key && { partitionKey: key.topLevelSite, _crHasCrossSiteAncestor: key.hasCrossSiteAncestor };
  return { name, value, domain, path, expires, httpOnly, secure, sameSite, ...partition };
}

export function toCdp(cookie: Cookie): Protocol.Network.CookieParam {
  const { expires, partitionKey: topLevelSite, _crHasCrossSiteAncestor: hasCrossSiteAncestor = true, ...rest } = cookie;
  return {
    ...rest,
    expires: expires < 0 ? undefined : expires,
    partitionKey: topLevelSite === undefined ? undefined : { topLevelSite, hasCrossSiteAncestor },
  };
}

/** Two cookies with the same key replace each other. */
export const keyOf = ({ name, domain, path, partitionKey }: Cookie): string =>
  JSON.stringify([name, domain.toLowerCase(), path, partitionKey]);
