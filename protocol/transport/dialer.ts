import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { connect } from 'node:net';
import type { Duplex } from 'node:stream';
import { ignore, onAbort } from '../abort.ts';

const ATTEMPT_DELAY_MS = 250;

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
  dial: (addresses, port, signal) => raceAddresses(addresses, (host, stop) => connectTo(host, port, stop), signal),
};

async function connectTo(host: string, port: number, signal: AbortSignal): Promise<Duplex> {
  const socket = connect({ host, port, allowHalfOpen: true, noDelay: true });
  try {
    await once(socket, 'connect', { signal });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

/**
 * Happy Eyeballs (RFC 8305): an attempt starts when the one before it fails or is slow, and the first to connect wins.
 * Node's `autoSelectFamily` ends a slow attempt instead, so a far server fails if its other address has no route.
 */
export async function raceAddresses(
  addresses: string[],
  attempt: (address: string, signal: AbortSignal) => Promise<Duplex>,
  signal: AbortSignal,
): Promise<Duplex> {
  const ended = new AbortController();
  const stopListening = onAbort(signal, (reason) => ended.abort(reason));
  const timers: NodeJS.Timeout[] = [];
  let turn = Promise.resolve();
  const attempts = alternatingFamilies(addresses).map((address) => {
    const mine = turn;
    let passTurn: () => void;
    turn = new Promise((resolve) => (passTurn = resolve));
    return mine.then(async () => {
      try {
        ended.signal.throwIfAborted();
        timers.push(setTimeout(passTurn, ATTEMPT_DELAY_MS));
        return await attempt(address, ended.signal);
      } catch (error) {
        passTurn();
        throw error;
      }
    });
  });
  try {
    const winner = await Promise.any(attempts);
    for (const each of attempts) each.then((socket) => socket === winner || socket.destroy(), ignore);
    return winner;
  } catch (error) {
    // All have failed, and the preferred address has the most telling reason.
    return await (attempts[0] ?? Promise.reject(new Error('there is no address to connect to', { cause: error })));
  } finally {
    stopListening();
    ended.abort();
    timers.forEach(clearTimeout);
  }
}

function alternatingFamilies(addresses: string[]): string[] {
  const preferred = addresses.filter((address) => address.includes(':') === addresses[0]?.includes(':'));
  const others = addresses.filter((address) => !preferred.includes(address));
  return addresses.flatMap((_, index) => [preferred[index] ?? [], others[index] ?? []].flat());
}
