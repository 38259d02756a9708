import { untilAborted } from '../../../protocol/abort.ts';
import { resolved, type DialRequest } from '../../../protocol/remote.ts';
import type { Dialer } from '../../../protocol/transport/dialer.ts';
import type { Mux } from '../../../protocol/transport/mux.ts';
import { addressScopeOf } from '../../adapters/egress/addresses.ts';
import { isPrivateName } from '../../adapters/egress/egress-policy.ts';

const RESOLVE_TIMEOUT_MS = 30_000;

/**
 * The dialer of a workspace whose agent is on another machine. Private names, and loopback and private addresses, are tunnelled to that
 * machine through `agent`. With no agent connected they are unreachable.
 */
export function remoteDialer(own: Dialer, agent: () => Mux | undefined): Dialer {
  async function ask(request: DialRequest, signal: AbortSignal) {
    const channel = agent()?.open(request);
    if (!channel) throw new Error("local addresses are on the agent's machine, which is not connected");
    try {
      return { channel, answer: await untilAborted(channel.answer, signal) };
    } catch (error) {
      channel.destroy();
      throw error;
    }
  }

  return {
    hostsOwn: own,

    async resolve(name) {
      if (!isPrivateName(name)) return own.resolve(name);
      const { channel, answer } = await ask({ type: 'resolve', name }, AbortSignal.timeout(RESOLVE_TIMEOUT_MS));
      channel.destroy();
      const addresses = resolved.safeParse(answer).data?.addresses;
      if (!addresses) throw new Error("the agent's machine gave no addresses");
      return addresses;
    },

    async dial(addresses, port, signal) {
      if (addresses.every((address) => addressScopeOf(address) === 'public')) return own.dial(addresses, port, signal);
      return (await ask({ type: 'dial', addresses, port }, signal)).channel;
    },
  };
}
