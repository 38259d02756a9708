import type { Duplex } from 'node:stream';
import { greeting } from '../control-messages.ts';
import { PortholeError } from '../errors.ts';
import type { TunnelRequest } from '../remote.ts';
import { requireSameProtocol } from './find-host.ts';
import { takeFirstLine, writeJsonLine } from '../transport/framing.ts';
import type { Environment } from '../config/home.ts';
import { ownCommand } from '../config/own-command.ts';
import { dialOrStart } from './start-host.ts';

const GREETING_TIMEOUT_MS = 15_000;

/**
 * Opens a tunnel to this home's host, starting one if none runs, to be spliced to a remote agent's stream. Nothing that
 * the agent sends through the tunnel is treated as a control request.
 */
export async function tunnelToHost(
  home: string,
  env: Environment,
  options: Omit<TunnelRequest, 'type'> = {},
): Promise<Duplex> {
  const unavailable = (why: string) =>
    new PortholeError('HOST_UNAVAILABLE', `${why}. To see what to fix, run: ${ownCommand('doctor')}`);
  const socket = await dialOrStart(home, env);
  if (typeof socket === 'string') throw unavailable(`The host did not start: ${socket.replace(/\.$/, '')}`);
  const timeout = setTimeout(() => socket.destroy(), GREETING_TIMEOUT_MS);
  try {
    const host = await takeFirstLine(socket, (line) => greeting.safeParse(line).data);
    if (!host) throw unavailable('The host does not answer');
    requireSameProtocol(host);
    await writeJsonLine(socket, { ...options, type: 'carry' } satisfies TunnelRequest);
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  } finally {
    clearTimeout(timeout);
  }
}
