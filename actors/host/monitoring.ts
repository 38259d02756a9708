import { createServer } from 'node:http';
import { collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import { browserState } from '../../protocol/status.ts';
import { authorityOfListener, listenAt, parseListenAddress } from '../../protocol/transport/listen.ts';
import { portOf } from '../../protocol/transport/port.ts';
import type { Member } from './fleet/member.ts';
import type { Supervisor } from './supervisor/supervisor.ts';

const MAX_CONNECTIONS = 64;
const REQUEST_TIMEOUT_MS = 10_000;

export interface Monitoring {
  url: string;
  port: number;
  close(): void;
}

/** No label holds a name or an address, so the number of series is fixed. */
function metricsOf(supervisor: Supervisor, member: Member | undefined): Registry {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  const gauge = (name: string, help: string, labelNames: string[], collect: (gauge: Gauge) => void) => {
    const made: Gauge = new Gauge({ name, help, labelNames, registers, collect: () => collect(made) });
  };

  gauge('porthole_workspaces', "Workspaces, by their browser's state.", ['state'], (workspaces) => {
    const states = [...supervisor.workspaces.values()].map((workspace) => workspace.browserState);
    for (const state of browserState.options) workspaces.set({ state }, states.filter((each) => each === state).length);
  });
  const calls = new Histogram({
    name: 'porthole_call_seconds',
    help: 'Tool calls, by their error code or "ok".',
    labelNames: ['outcome'],
    buckets: [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60],
    registers,
  });
  supervisor.answers.watch(({ error, tookMs }) => calls.observe({ outcome: error ?? 'ok' }, tookMs / 1000));
  if (!member) return registry;

  gauge('porthole_lease_held', '1 while this host may serve.', [], (held) =>
    held.set(Number(member.state !== 'lapsed')),
  );
  gauge('porthole_placed', 'Workspaces that this host holds.', [], (placed) => placed.set(member.load.placed));
  gauge('porthole_capacity', 'How many it may hold.', [], (capacity) => capacity.set(member.load.capacity));
  return registry;
}

/** Serves `/healthz`, which is 200 while the host takes work, and Prometheus' `/metrics`. */
export async function startMonitoring(where: string, supervisor: Supervisor, member?: Member): Promise<Monitoring> {
  const address = parseListenAddress(where, '--metrics');
  const registry = metricsOf(supervisor, member);
  const server = createServer({ requestTimeout: REQUEST_TIMEOUT_MS }, ({ url = '' }, response) => {
    const send = (status: number, body: string, type = 'text/plain') =>
      void response.writeHead(status, { 'content-type': type }).end(body);
    const [path, state] = [url.split('?')[0], member?.state ?? 'serving'];
    if (path === '/healthz') return send(state === 'serving' ? 200 : 503, `${state}\n`);
    if (path !== '/metrics') return send(404, 'There are /healthz and /metrics.\n');
    registry.metrics().then(
      (text) => send(200, text, registry.contentType),
      () => send(500, 'The metrics cannot be read.\n'),
    );
  });
  server.maxConnections = MAX_CONNECTIONS;
  await listenAt(server, address);
  const url = `http://${authorityOfListener(server, address)}`;
  return { url, port: portOf(server), close: () => server.close().closeAllConnections() };
}
