import { createServer, type Socket } from 'node:net';
import { z } from 'zod';
import manifest from '../../package.json' with { type: 'json' };
import {
  controlRequest,
  PROTOCOL,
  shellCall,
  type ControlRequest,
  type Greeting,
  type ShellCall,
} from '../../protocol/control-messages.ts';
import { PortholeError, problemOf } from '../../protocol/errors.ts';
import { tunnelRequest, type TunnelRequest } from '../../protocol/remote.ts';
import { claimControlSocket } from '../../protocol/client/control-socket.ts';
import { takeFirstLine, jsonLines, writeJsonLine } from '../../protocol/transport/framing.ts';
import { notePid } from '../../protocol/client/host-pid.ts';

const MAX_CLIENTS = 4_096;

/** A first line after which the socket carries something else than requests. */
const takeover = z.discriminatedUnion('type', [tunnelRequest, shellCall]);

/** One client's connection, as the request handler sees it. */
export interface ControlConnection {
  /** Aborts when the client has gone. */
  signal: AbortSignal;
  send(answer: object): Promise<void>;
}

interface ControlServer {
  /** Releases the home's control socket, and then disconnects every client. */
  close(): void;
}

/** Listens on this home's control socket. Returns undefined if another host holds it. */
export async function openControlServer(
  home: string,
  embedded: boolean,
  answer: (request: ControlRequest, connection: ControlConnection) => Promise<object>,
  takeOver: (request: TunnelRequest | ShellCall, stream: Socket) => void,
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
    const connection = { signal: gone.signal, send: (value: object) => writeJsonLine(socket, value) };
    await connection.send(hello);
    const first = await takeFirstLine(socket, (line) => takeover.safeParse(line).data);
    if (first) return takeOver(first, socket);
    for await (const line of jsonLines(socket)) {
      try {
        const request = controlRequest.safeParse(line).data;
        if (!request)
          throw new PortholeError(
            'INVALID_ARGUMENT',
            'The host does not know that request. Check the names in it, and the versions at both ends.',
          );
        await connection.send(await answer(request, connection));
      } catch (error) {
        await connection.send({ problem: problemOf(error) });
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
