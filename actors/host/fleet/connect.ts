// The embedding API on a fleet. Connects to each workspace's host, and forwards its gateway to a local loopback port.
import { createServer } from 'node:net';
import { z } from 'zod';
import manifest from '../../../package.json' with { type: 'json' };
import { ignore, onAbort } from '../../../protocol/abort.ts';
import { problemReply, PROTOCOL, valueReply } from '../../../protocol/control-messages.ts';
import type { HostConnection, HostEvent } from '../../../protocol/embedding.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import { fleetName, type ViewerRequest } from '../../../protocol/fleet.ts';
import { hostApi } from '../../../protocol/host-api.ts';
import type { HostRequest } from '../../../protocol/host-requests.ts';
import { fleetStatus, streamToWorkspace } from '../../../protocol/client/find-in-fleet.ts';
import type { Environment } from '../../../protocol/config/home.ts';
import { jsonLines } from '../../../protocol/transport/framing.ts';
import { listenOnLocalhost } from '../../../protocol/transport/listen.ts';
import { Mux, splice } from '../../../protocol/transport/mux.ts';
import { ownScript } from '../../../protocol/config/own-command.ts';

const MAX_CONNECTIONS = 512;

const eventReply = z.object({ event: z.custom<HostEvent>() });

const hostGone = () =>
  new PortholeError('HOST_UNAVAILABLE', "This connection to a workspace's host has closed. Call connectHost again.");

async function ask(mux: Mux, request: ViewerRequest): Promise<unknown> {
  const channel = mux.open(request);
  const answer = await channel.answer.catch(() => Promise.reject(hostGone())).finally(() => channel.destroy());
  const problem = problemReply.safeParse(answer).data?.problem;
  if (problem) throw new PortholeError(problem.code, problem.message);
  return valueReply.parse(answer).value;
}

async function connectWorkspace(env: Environment, name: string): Promise<Mux> {
  const stream = await streamToWorkspace(env, 'person', name);
  const mux = new Mux(stream, { heartbeat: true, onChannel: (_, channel) => channel.destroy() });
  const newForwarder = () => {
    const forwarder = createServer({ noDelay: true }, (socket) => splice(socket, mux.open({ type: 'connection' })));
    forwarder.maxConnections = MAX_CONNECTIONS;
    void mux.closed.then(() => forwarder.close());
    return forwarder;
  };
  try {
    const port = await listenOnLocalhost(newForwarder(), newForwarder());
    await ask(mux, { type: 'visit', protocol: PROTOCOL, port });
    return mux;
  } catch (error) {
    mux.close();
    throw error;
  }
}

async function follow(mux: Mux, listener: (event: HostEvent) => void, signal: AbortSignal): Promise<void> {
  const events = mux.open({ type: 'events' });
  const stop = onAbort(signal, () => events.destroy());
  for await (const line of jsonLines(events)) listener(eventReply.parse(line).event);
  stop();
}

/** The connection knows only the workspaces that it was asked for, and closes when one of them loses its host. */
export function connectFleet(home: string, env: Environment): HostConnection {
  const connections = new Map<string, Promise<Mux>>();
  const listeners = new Set<(connection: Promise<Mux>) => void>();
  const ended = new AbortController();
  const closed = new Promise<void>((resolve) => onAbort(ended.signal, () => resolve()));

  function connectionTo(name: string): Promise<Mux> {
    if (ended.signal.aborted) throw hostGone();
    const known = connections.get(name);
    if (known) return known;
    const connection = connectWorkspace(env, name);
    connections.set(name, connection);
    const keep = (mux: Mux) => {
      onAbort(ended.signal, () => mux.close());
      void mux.closed.then(() => ended.abort());
    };
    connection.then(keep, () => connections.delete(name));
    for (const subscribe of listeners) subscribe(connection);
    return connection;
  }

  async function serve(request: HostRequest): Promise<unknown> {
    if (request.type === 'workspaces')
      return Promise.all([...connections.keys()].map((workspace) => serve({ type: 'state', workspace })));
    const workspace = fleetName(request.workspace);
    const value = await ask(await connectionTo(workspace), { type: 'ask', request });
    if (request.type !== 'mcpConfig') return value;
    // The agent runs here. It must not get the person's credentials, so the host app adds its own to `env`.
    const args = [ownScript(), 'mcp', `--workspace=${workspace}`, `--session=${request.session}`];
    return {
      command: process.execPath,
      args,
      env: { PORTHOLE_NATS_URL: env.PORTHOLE_NATS_URL?.replace(/[^,/]*@/g, '') },
    };
  }

  return {
    ...hostApi({
      ask: serve,
      listen(listener, signal) {
        const subscribe = (connection: Promise<Mux>) =>
          void connection.then((mux) => follow(mux, listener, signal)).catch(ignore);
        connections.forEach(subscribe);
        listeners.add(subscribe);
        onAbort(signal, () => listeners.delete(subscribe));
      },
    }),
    home,
    closed,
    close() {
      ended.abort();
      return closed;
    },
    async status() {
      const workspaces = (await fleetStatus(env)).flatMap((member) => member.workspaces);
      return { pid: process.pid, version: manifest.version, lanAddress: null, spare: 'none', workspaces };
    },
    journal() {
      throw new PortholeError(
        'INVALID_ARGUMENT',
        'Each host of a fleet has a journal of its own. Run "porthole journal" there.',
      );
    },
  };
}
