import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { connect } from 'node:net';
import type { Duplex } from 'node:stream';

/** How a workspace reaches the network. The proxy resolves a name once, checks the addresses, and dials only those. */
export interface Dialer {
  resolve(name: string): Promise<string[]>;
  /** Connects to the first of `addresses` that answers. */
  dial(addresses: string[], port: number, signal: AbortSignal): Promise<Duplex>;
  /** Set if local addresses belong to another machine. Used only to reach the host's own upstream proxy. */
  hostsOwn?: Dialer;
}

/** The network as the host's own machine sees it. */
export const localDialer: Dialer = {
  resolve: async (name) => (await lookup(name, { all: true })).map(({ address }) => address),

  async dial(addresses, port, signal) {
    const checked = addresses.map((address) => ({ address, family: address.includes(':') ? 6 : 4 }));
    // Given every address through `lookup`, Node tries them in turn without waiting long on one that is silent.
    const socket = connect({
      host: 'checked.invalid',
      port,
      lookup: (_name, _options, give) => process.nextTick(give, null, checked),
      autoSelectFamily: true,
      allowHalfOpen: true,
      noDelay: true,
    });
    try {
      await once(socket, 'connect', { signal });
      return socket;
    } catch (error) {
      socket.destroy();
      throw error;
    }
  },
};
