import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { assert, vi } from 'vitest';
import { natsProgram } from './broker.ts';
import { putFile, scratchFolder } from './files.ts';
import { newProject } from './host.ts';
import { freePort, loopbackCertificate } from './ports.ts';
import { cleanUpLater } from './clean-up.ts';

/** For `vi.waitFor`, which unlike `expect.poll` also works in a `beforeAll` hook. */
const STARTUP = { timeout: 45_000, interval: 25 };

/**
 * Real nats-servers on loopback, with TLS and with just the permissions that Porthole prints. Each kind of user has its
 * name for a password, and `shopper` is an agent for the workspace `shop` alone.
 */
export async function startCluster(size) {
  const [folder, { porthole }] = [scratchFolder(), newProject()];
  const { cert, key } = loopbackCertificate(folder);
  const shopper = JSON.parse((await porthole('fleet', 'permissions', '--workspace', 'shop', '--json')).stdout).agent;
  const users = ['host', 'agent', 'person', 'monitor'].map(
    (user) => `{ user: ${user}, password: ${user}, permissions: $PORTHOLE_${user.toUpperCase()} }`,
  );
  const authorization = `authorization {
    timeout: 10
    ${(await porthole('fleet', 'permissions')).stdout}
    users: [${users.join(', ')}, { user: shopper, password: shopper, permissions: ${JSON.stringify(shopper)} }]
  }`;

  const nodes = [];
  for (let n = 0; n < size; n += 1)
    nodes.push({ name: `n${n}`, port: await freePort(), route: await freePort(), log: '' });
  const routes = JSON.stringify(nodes.map(({ route }) => `nats://127.0.0.1:${route}`));
  for (const node of nodes) {
    const config = [
      `server_name: ${node.name}`,
      `listen: "127.0.0.1:${node.port}"`,
      `jetstream { store_dir: "${join(folder, node.name)}", max_file_store: 4G, max_memory_store: 1G }`,
      `tls { cert_file: "${cert}", key_file: "${key}", timeout: 10 }`,
      size > 1 ? `cluster { name: fleet, listen: "127.0.0.1:${node.route}", routes: ${routes} }` : '',
      authorization,
    ];
    node.process = spawn(natsProgram(), ['--config', putFile(join(folder, `${node.name}.conf`), config.join('\n'))]);
    node.process.stderr.on('data', (chunk) => (node.log += chunk));
    cleanUpLater(() => void node.process.kill('SIGKILL'));
  }
  for (const node of nodes) await vi.waitFor(() => assert.include(node.log, 'Server is ready'), STARTUP);

  const envFor = (user) => ({
    PORTHOLE_NATS_URL: nodes.map(({ port }) => `tls://${user}:${user}@localhost:${port}`).join(),
    PORTHOLE_NATS_CA: cert,
  });
  /** A machine with a home of its own and this user's credentials. */
  const machine = (user, variables = {}) => newProject({ ...envFor(user), ...variables });
  const monitor = machine('monitor');

  async function startHost(flags = [], variables = {}) {
    const project = machine('host', { PORTHOLE_NATS_SERVER: '/missing', ...variables });
    const { child, output } = project.start('host', '--metrics', '0', ...flags);
    await vi.waitFor(() => assert.include(output.stdout + output.stderr, '/metrics at'), STARTUP);
    const [metrics] = /http:\S+/.exec(output.stdout);
    await vi.waitFor(async () => assert.equal((await fetch(`${metrics}/healthz`)).status, 200), STARTUP);
    return { ...project, child, metrics };
  }
  return { nodes, envFor, machine, startHost, status: monitor.status, monitor };
}
