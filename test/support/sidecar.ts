import { randomBytes } from 'node:crypto';
import { localDialer } from '../../protocol/transport/dialer.ts';
import { EgressProxy } from '../../actors/adapters/egress/proxy.ts';
import { machineSidecars } from '../../actors/adapters/sidecar/machine/machine-sidecars.ts';
import { cacheFolder } from '../../protocol/config/home.ts';

export const sidecars = machineSidecars({ cache: cacheFolder(), chromium: process.env.PORTHOLE_CHROMIUM });

/** A real Chromium behind a real proxy that reaches only loopback. The caller destroys the sidecar. */
export async function launchSidecar(asked = 'auto') {
  const id = randomBytes(4).toString('hex');
  const proxy = new EgressProxy();
  proxy.route = { network: 'loopback', dialer: localDialer, isOwnPort: () => false };
  const isolation = await sidecars.resolve(asked, true);
  const sidecar = await sidecars.launch({
    id,
    isolation,
    onConnection: proxy.accept,
    trustedKey: proxy.trustedKey,
    signal: AbortSignal.timeout(30_000),
  });
  void sidecar.exited.then(() => proxy.close());
  return { id, sidecar, proxy };
}
