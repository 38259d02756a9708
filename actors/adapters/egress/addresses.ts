import { networkInterfaces } from 'node:os';
import ipaddr from 'ipaddr.js';

/** `loopback` and `private` are together called local. `never` is always blocked. */
export type AddressScope = 'loopback' | 'private' | 'public' | 'never';

/** Cloud metadata services that are not link-local: those of Alibaba, Azure, and AWS over IPv6. */
const METADATA = ['100.100.100.200', '168.63.129.16', 'fd00:ec2::254'];
const NEVER = ['linkLocal', 'multicast', 'broadcast', 'unspecified'];
const PRIVATE = ['private', 'uniqueLocal', 'carrierGradeNat', 'deprecatedSiteLocal'];
const INTERFACES_FRESH_MS = 2_000;

/** Bridges and tunnels, whose addresses a phone on the same network cannot reach. */
const VIRTUAL_INTERFACE = /^(docker|br-|veth|virbr|vmnet|vboxnet|tun|tap|utun|wg|tailscale|vEthernet)/;

/** Returns the canonical form of an IP address, or undefined for a host name. */
export const literalOf = (host: string): string | undefined =>
  ipaddr.isValid(host) ? ipaddr.process(host.replace(/%.*/, '')).toString() : undefined;

export const isLocalhost = (name: string): boolean => /(^|\.)localhost$/.test(name);

/** Normalizes a URL's host name: no IPv6 brackets, and no trailing dot. */
export const hostOf = (hostname: string): string => hostname.replace(/^\[(.*)\]$/, '$1').replace(/\.$/, '');

export function addressScopeOf(address: string): AddressScope {
  const parsed = unwrapIpv4(ipaddr.process(address));
  const [text, range] = [parsed.toString(), parsed.range()];
  // Dev servers print the unspecified address, and dialling it reaches this machine.
  if (range === 'loopback' || text === '0.0.0.0' || text === '::') return 'loopback';
  if (NEVER.includes(range) || METADATA.includes(text)) return 'never';
  return PRIVATE.includes(range) || isOwnAddress(text) ? 'private' : 'public';
}

/** Returns the IPv4 address embedded in a NAT64 or 6to4 address, which is where its packets are delivered. */
function unwrapIpv4(address: ipaddr.IPv4 | ipaddr.IPv6): ipaddr.IPv4 | ipaddr.IPv6 {
  const range = address.range();
  const at = range === 'rfc6052' || range === 'rfc6145' ? 12 : range === '6to4' ? 2 : undefined;
  if (at === undefined) return address;
  const embedded = ipaddr.fromByteArray(address.toByteArray().slice(at, at + 4));
  // Such a packet goes to a gateway, so an embedded loopback address is not this machine. Block it.
  return ['loopback', 'unspecified'].includes(embedded.range()) ? ipaddr.parse('255.255.255.255') : embedded;
}

let own = { readAt: -Infinity, addresses: new Set<string | undefined>() };

/** Whether this machine has the address. Even a public one then counts as local, since local servers listen on it. */
export function isOwnAddress(address: string): boolean {
  if (performance.now() - own.readAt > INTERFACES_FRESH_MS) {
    const all = Object.values(interfaces()).flatMap((each) => each ?? []);
    own = { readAt: performance.now(), addresses: new Set(all.map((each) => literalOf(each.address))) };
  }
  return own.addresses.has(address);
}

/** The address by which others on this machine's network reach it. */
export function lanAddress(all = interfaces()): string | null {
  const candidates = Object.entries(all)
    .sort(([a], [b]) => Number(VIRTUAL_INTERFACE.test(a)) - Number(VIRTUAL_INTERFACE.test(b)))
    .flatMap(([, addresses]) => addresses ?? [])
    .filter(({ family, address }) => family === 'IPv4' && PRIVATE.includes(ipaddr.parse(address).range()));
  return candidates[0]?.address ?? null;
}

/** Some containers forbid the system call. */
function interfaces(): ReturnType<typeof networkInterfaces> {
  try {
    return networkInterfaces();
  } catch {
    return {};
  }
}
