import ipaddr from 'ipaddr.js';
import { parseHostPattern } from '../../../protocol/host-pattern.ts';
import { isLocalhost, literalOf, addressScopeOf } from './addresses.ts';
import type { Destination } from './socks.ts';

/** Returns the first of `patterns` that matches the destination, whose host may be a name or an IP address. */
export const matchingPattern = (patterns: readonly string[], destination: Destination): string | undefined =>
  patterns.find((pattern) => covers(pattern, destination));

function covers(text: string, { host, port }: Destination): boolean {
  const pattern = parseHostPattern(text);
  if (!pattern || (pattern.port !== undefined && pattern.port !== port)) return false;
  if (pattern.host === '*') return true;
  // The pattern `localhost` matches every loopback name and address.
  if (pattern.host === 'localhost')
    return isLocalhost(host) || (ipaddr.isValid(host) && addressScopeOf(host) === 'loopback');
  if (pattern.host.startsWith('*.')) return `.${host}`.endsWith(pattern.host.slice(1));
  if (!ipaddr.isValid(pattern.host) || !ipaddr.isValid(host)) return pattern.host === host;
  if (pattern.prefixBits === undefined) return literalOf(pattern.host) === literalOf(host);
  const [address, network] = [ipaddr.process(host), ipaddr.parse(pattern.host)];
  return address.kind() === network.kind() && address.match(network, pattern.prefixBits);
}
