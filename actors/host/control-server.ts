import { createServer, type Socket } from 'node:net';
import manifest from '../../package.json' with { type: 'json' };
import { controlRequest, PROTOCOL, type ControlRequest, type Greeting } from '../../protocol/control-messages.ts';
import { PortholeError, problemOf } from '../../protocol/errors.ts';
import { tunnelRequest, type TunnelRequest } from '../../protocol/remote.ts';
import { claimControlSocket } from '../../protocol/client/control-socket.ts';
import { takeFirstLine, jsonLines, writeJsonLine } from '../../protocol/transport/framing.ts';
import { notePid } from '../../protocol/client/host-pid.ts';

const MAX_CLIENTS = 4_096;

/** One client's connection, as whoever answers it sees it. */
export interface ControlConnection {
  /** Aborts when the client has gone. */
  signal: AbortSignal;
  send(answer: object): Promise<void>;
}

export interface ControlServer {
  /** Lets go of the home, and then of every client. */
  close(): void;
}

/** Opens this home's door, or gives nothing if another host has it. */
export async function openControlServer(
  home: string,
  embedded: boolean,
  answer: (request: ControlRequest, visit: ControlConnection) => Promise<object>,
  carry: (request: TunnelRequest, stream: Socket) => void,
): Promise<ControlServer | undefined> {
  const clients = new Set<Socket>();
  const hello: Greeting = { protocol: PROTOCOL, version: manifest.version, pid: process.pid, embedded };

  async function serve(socket: Socket): Promise<void> {
    const gone = new AbortController();
    clients.add(socket.on('error', () => socket.destroy()));
    socket.on('close', () => {
      clients.delete(socket);
      gone.abort();
    });
    const visit = { signal: gone.signal, send: (value: object) => writeJsonLine(socket, value) };
    await visit.send(hello);
    const carried = await takeFirstLine(socket, (line) => tunnelRequest.safeParse(line).data);
    if (carried) return carry(carried, socket);
    for await (const line of jsonLines(socket)) {
      try {
        const request = controlRequest.safeParse(line).data;
        if (!request)
          throw new PortholeError(
            'INVALID_ARGUMENT',
            'The host does not know that request. Check the names in it, and the versions at both ends.',
          );
        await visit.send(await answer(request, visit));
      } catch (error) {
        await visit.send({ problem: problemOf(error) });
      }
    }
  }

  const server = createServer((socket) => void serve(socket));
  server.maxConnections = MAX_CLIENTS;
  if (!(await claimControlSocket(home, server))) return undefined;
  await notePid(home, embedded ? undefined : process.pid);
  return {
    close() {
      server.close();
      for (const socket of clients) socket.destroy();
    },
  };
}
