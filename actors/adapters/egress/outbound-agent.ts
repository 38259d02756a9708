import { Socket } from 'node:net';
import { Agent } from 'undici';
import { addressScopeOf, literalOf } from './addresses.ts';
import type { Outbound } from './outbound.ts';
import { destinationOf } from './socks.ts';
import { secure } from './tls.ts';
import { tunnelThrough } from './upstream-tunnel.ts';

const CONNECT_TIMEOUT_MS = 30_000;

/** A dispatcher for Porthole's own requests. As for a page, only public traffic goes through the upstream proxy. */
export const outboundAgent = (outbound: Outbound, options: Agent.Options = {}): Agent =>
  new Agent({
    ...options,
    connect({ protocol, host, hostname }, done) {
      connectTo(new URL(`${protocol}//${host ?? hostname}`), outbound).then(
        (socket) => done(null, socket),
        (error: unknown) => done(error instanceof Error ? error : new Error(String(error)), null),
      );
    },
  });

async function connectTo(url: URL, { dialer, upstreamFor, extraRoots }: Outbound): Promise<Socket> {
  const signal = AbortSignal.timeout(CONNECT_TIMEOUT_MS);
  const destination = destinationOf(url);
  const { host, port } = destination;
  const addresses = await (literalOf(host) ? Promise.resolve([host]) : dialer.resolve(host)).catch((error: unknown) => {
    // Behind a company's proxy, often only the proxy can resolve public names.
    if (upstreamFor(destination)) return [];
    throw error;
  });
  const isLocal = addresses.length > 0 && addresses.every((address) => addressScopeOf(address) !== 'public');
  const upstream = isLocal ? undefined : upstreamFor(destination);
  const stream = upstream
    ? await tunnelThrough(upstream, destination, { dialer, extraRoots }, signal)
    : await dialer.dial(addresses, port, signal);
  if (url.protocol === 'https:') return secure(stream, host, { verify: true, extraRoots }, signal);
  if (stream instanceof Socket) return stream;
  stream.destroy();
  throw new Error("the machine's proxy does not tunnel to port 80; use an https address");
}
