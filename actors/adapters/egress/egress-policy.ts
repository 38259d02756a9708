import type { X509Certificate } from 'node:crypto';
import type { Network } from '../../../protocol/settings.ts';
import type { Dialer } from '../../../protocol/transport/dialer.ts';
import { hostOf, isLocalhost, isOwnAddress, literalOf, addressScopeOf, type AddressScope } from './addresses.ts';
import { matchingPattern } from './host-list.ts';
import type { OpenedOrigins } from './opened-origins.ts';
import type { Destination } from './socks.ts';

export interface HostLists {
  allowHosts: readonly string[];
  denyHosts: readonly string[];
}

/** How one workspace reaches the network. */
export interface EgressRules {
  network: Network;
  dialer: Dialer;
  /** The ports on which Porthole itself listens. */
  isOwnPort: (port: number) => boolean;
  opened?: OpenedOrigins;
  /** Called for each connection, so that a change to the lists needs no new browser. */
  lists?: () => HostLists;
  /** The upstream proxy (such as `HTTPS_PROXY`) for public traffic to this destination, if there is one. */
  upstreamFor?: (destination: Destination) => URL | undefined;
  /** Authorities to trust besides Node's own. */
  extraRoots?: X509Certificate[];
}

/** The egress policy blocked a connection or request. The message is the reason shown in the network log. */
export class EgressBlocked extends Error {}

/**
 * A destination that passed the policy. Only `addresses` may be dialled. They are empty if only an upstream proxy can
 * resolve the name.
 */
export interface CheckedDestination extends Destination {
  scope: Exclude<AddressScope, 'never'>;
  addresses: string[];
  isAllowListed: boolean;
}

const MAX_PINNED_NAMES = 50_000;
const NO_LISTS: HostLists = { allowHosts: [], denyHosts: [] };

/** Dev servers often bind only one of these. */
const LOOPBACK = ['127.0.0.1', '::1'];

/** Services that Chromium calls by itself whatever its flags say, and that no page needs. */
const CHROMIUM_SERVICES =
  /^((android\.clients|clients2|mtalk)\.google\.com|(update|safebrowsing|content-autofill|optimizationguide-pa)\.googleapis\.com)$/;

/** A new browser asks for this, to show that it uses the proxy. It is refused with no lookup. */
export const PROXY_CHECK_HOST = 'proxy-check.invalid';

/** Names that public DNS does not serve, so an outside attacker cannot point them at this network. */
export const isPrivateName = (name: string): boolean => /^[^.]+$|\.(local|test|internal|home\.arpa)$/.test(name);

/**
 * Runs the checks that need no DNS lookup, and throws `EgressBlocked` if one fails. Returns the addresses of an IP
 * literal or of localhost, and otherwise none.
 */
export function checkBeforeLookup(destination: Destination, rules: EgressRules): string[] {
  const { host, port } = destination;
  const literal = literalOf(host);
  const known = isLocalhost(host) ? LOOPBACK : literal ? [literal] : [];
  if (rules.network === 'loopback' && !known.some((address) => addressScopeOf(address) === 'loopback')) {
    throw new EgressBlocked('PORTHOLE_NETWORK is loopback, so the browser reaches only this machine');
  }
  if (host === PROXY_CHECK_HOST) throw new EgressBlocked('Porthole keeps that name for a check of its own');
  if (CHROMIUM_SERVICES.test(host)) throw new EgressBlocked("it is one of Chromium's background services");
  checkDenied(known, destination, rules);
  checkOwnPort(known, port, rules);
  return known;
}

function checkDenied(addresses: string[], destination: Destination, { lists }: EgressRules): void {
  const { allowHosts, denyHosts } = lists?.() ?? NO_LISTS;
  const denying = denyHosts.filter((pattern) => pattern !== '*' || !matchingPattern(allowHosts, destination));
  for (const host of [destination.host, ...addresses]) {
    const entry = matchingPattern(denying, { host, port: destination.port });
    if (entry) throw new EgressBlocked(`the setting denyHosts has "${entry}"`);
  }
  if (addresses.some((address) => addressScopeOf(address) === 'never')) {
    throw new EgressBlocked('link-local, multicast and cloud metadata addresses are never reachable');
  }
}

function checkOwnPort(addresses: string[], port: number, { dialer, isOwnPort }: EgressRules): void {
  const isThisMachine = (address: string) => addressScopeOf(address) === 'loopback' || isOwnAddress(address);
  if (!dialer.hostsOwn && addresses.some(isThisMachine) && isOwnPort(port))
    throw new EgressBlocked("that port is Porthole's own");
}

/** Decides which destinations one browser may connect to, whichever page asks. */
export class EgressPolicy {
  /** Pins each name as local or public when it is first resolved, which defeats DNS rebinding. */
  readonly #sides = new Map<string, 'local' | 'public'>();

  /** Resolves and checks a destination. Throws `EgressBlocked` if none of its addresses is allowed. */
  async locate(destination: Destination, rules: EgressRules): Promise<CheckedDestination> {
    const { host, port } = destination;
    // These checks come first, because a DNS lookup itself sends data off the machine.
    const known = checkBeforeLookup(destination, rules);
    const isAllowListed = matchingPattern((rules.lists?.() ?? NO_LISTS).allowHosts, destination) !== undefined;
    let addresses = known;
    if (!known.length) {
      const found = await resolve(destination, rules);
      checkDenied(found, destination, rules);
      addresses = this.#pinnedAddresses(host, found, isAllowListed, rules);
      checkOwnPort(addresses, port, rules);
    }
    const scopes = addresses.map(addressScopeOf);
    const scope = scopes.includes('private') ? 'private' : scopes.includes('loopback') ? 'loopback' : 'public';
    return { host, port, scope, addresses, isAllowListed };
  }

  /** Whether this URL, or origin, belongs to a page that came from a loopback or private address. */
  isLocalPage(url: string): boolean {
    const origin = URL.canParse(url) ? new URL(url).origin : 'null';
    if (origin === 'null') return false;
    const host = hostOf(new URL(origin).hostname);
    const literal = literalOf(host);
    if (literal) return ['loopback', 'private'].includes(addressScopeOf(literal));
    return isLocalhost(host) || this.#sides.get(host) === 'local';
  }

  #pinnedAddresses(name: string, found: string[], isAllowListed: boolean, { opened }: EgressRules): string[] {
    const publicAddresses = found.filter((address) => addressScopeOf(address) === 'public');
    const localAddresses = found.filter((address) => !publicAddresses.includes(address));
    // Evicting a name would allow rebinding, so once the map is full every new name counts as public.
    const isFull = this.#sides.size >= MAX_PINNED_NAMES;
    const side =
      this.#sides.get(name) ?? (publicAddresses.length || !localAddresses.length || isFull ? 'public' : 'local');
    if (side === 'public' ? localAddresses.length && !publicAddresses.length : !localAddresses.length) {
      const move = side === 'public' ? 'a public address to a private one' : 'a private address to a public one';
      throw new EgressBlocked(
        `the name has moved from ${move}, as in DNS rebinding; a new browser forgets the old one`,
      );
    }
    if (side === 'local' && !isAllowListed && !isPrivateName(name) && !opened?.hasHost(name)) {
      throw new EgressBlocked(
        'this public name leads to a private address; open it by its address, or add it to allowHosts',
      );
    }
    if (!isFull) this.#sides.set(name, side);
    return side === 'public' ? publicAddresses : localAddresses;
  }
}

async function resolve(destination: Destination, { dialer, upstreamFor }: EgressRules): Promise<string[]> {
  try {
    const addresses = (await dialer.resolve(destination.host)).flatMap((address) => literalOf(address) ?? []);
    if (addresses.length === 0) throw new Error('the name is not known');
    return addresses;
  } catch (error) {
    // Behind a corporate proxy, often only the proxy can resolve public names. But it would resolve a private name on
    // the host's network, which a remote agent must not reach.
    if (upstreamFor?.(destination) && !(dialer.hostsOwn && isPrivateName(destination.host))) return [];
    throw error;
  }
}
