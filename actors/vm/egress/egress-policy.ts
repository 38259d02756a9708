import ipaddr from 'ipaddr.js';
import type { Network } from '../../../protocol/settings.ts';
import type { Dialer } from './dialer.ts';
import type { Destination } from './socks.ts';

export interface EgressRules {
  network: Network;
  /** The loopback ports on which Porthole itself listens. */
  isOwnPort: (port: number) => boolean;
}

/** Its message is the reason, as the network log gives it. */
export class Refusal extends Error {}

/** Dev servers often bind only one of these. */
const LOOPBACK = ['127.0.0.1', '::1'];

/** Services that Chromium calls by itself whatever its flags say, and that no page needs. */
const CHROMIUM_OWN =
  /^((android\.clients|clients2|mtalk)\.google\.com|(update|safebrowsing|content-autofill|optimizationguide-pa)\.googleapis\.com)$/;

const rangeOf = (address: string) => ipaddr.process(address).range();

/** On Linux and macOS, dialling the unspecified address reaches this machine. */
const isThisMachine = (address: string) => rangeOf(address) === 'loopback' || /^(0\.0\.0\.0|::)$/.test(address);

/** The addresses that a browser may be connected to for this destination. Throws a `Refusal` if there are none. */
export async function allowedAddresses(
  { host, port }: Destination,
  rules: EgressRules,
  dialer: Pick<Dialer, 'resolve'>,
): Promise<string[]> {
  const known = /(^|\.)localhost\.?$/.test(host)
    ? LOOPBACK
    : ipaddr.isValid(host)
      ? [ipaddr.process(host).toString()]
      : [];
  // Judged before any lookup, which would itself leave the machine.
  if (rules.network === 'loopback' && !known.some(isThisMachine)) {
    throw new Refusal('PORTHOLE_NETWORK is loopback, so the browser reaches only this machine');
  }
  if (CHROMIUM_OWN.test(host)) throw new Refusal("it is one of Chromium's background services");

  const addresses = known.length ? known : await dialer.resolve(host);
  if (addresses.some((address) => rangeOf(address) === 'linkLocal')) {
    throw new Refusal('link-local addresses are never reachable');
  }
  if (rules.isOwnPort(port) && addresses.some((address) => ['loopback', 'unspecified'].includes(rangeOf(address)))) {
    throw new Refusal("that port is Porthole's own");
  }
  return addresses;
}
