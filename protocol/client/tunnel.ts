import type { Duplex } from 'node:stream';
import { greeting } from '../control-messages.ts';
import { PortholeError } from '../errors.ts';
import type { TunnelRequest } from '../remote.ts';
import { requireSameProtocol } from './find-host.ts';
import { takeFirstLine } from '../transport/first-line.ts';
import type { Environment } from '../config/home.ts';
import { writeJsonLine } from '../transport/framing.ts';
import { ownCommand } from '../config/own-command.ts';
import { dialOrStart } from './start-host.ts';

const GREETING_TIMEOUT_MS = 15_000;

/**
 * A stream to this home's host, which is started if none runs, to be spliced to a far agent's. Nothing that the agent
 * sends on it can reach the door's other requests.
 */
export async function tunnelToHost(
  home: string,
  env: Environment,
  terms: Omit<TunnelRequest, 'type'> = {},
): Promise<Duplex> {
  const unavailable = (why: string) =>
    new PortholeError('HOST_UNAVAILABLE', `${why}. To see what to mend, run: ${ownCommand('doctor')}`);
  const socket = await dialOrStart(home, env);
  if (typeof socket === 'string') throw unavailable(`The host did not start: ${socket.replace(/\.$/, '')}`);
  const patience = setTimeout(() => socket.destroy(), GREETING_TIMEOUT_MS);
  try {
    const host = await takeFirstLine(socket, (line) => greeting.safeParse(line).data);
    if (!host) throw unavailable('The host does not answer');
    requireSameProtocol(host);
    await writeJsonLine(socket, { ...terms, type: 'carry' } satisfies TunnelRequest);
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  } finally {
    clearTimeout(patience);
  }
}
