import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startHost } from '../../../actors/host/host.ts';
import { createHost } from '../../../shim/library/index.ts';
import { requireProgram } from '../../../actors/adapters/programs/programs.ts';
import { subjects } from '../../../protocol/bus.ts';
import { PROTOCOL } from '../../../protocol/control-messages.ts';
import { claimControlSocket } from '../../../protocol/client/control-socket.ts';
import { cacheFolder } from '../../../protocol/config/home.ts';
import { jsonLines, writeJsonLine } from '../../../protocol/transport/framing.ts';
import { connectNats } from '../../../protocol/transport/nats-bus.ts';
import { ownScript } from '../../../protocol/config/own-command.ts';
import manifest from '../../../package.json' with { type: 'json' };
import { realBroker } from '../../support/broker.ts';
import { scratchFolder } from '../../support/files.ts';
import { newProject } from '../../support/host.ts';
import { descendantsOf } from '../../support/processes.ts';

test('shims that start together end up with one host', async () => {
  const project = newProject();
  const names = ['a', 'b', 'c', 'd'];
  const agents = await Promise.all(names.map((name) => project.agent(['--workspace', name])));
  await Promise.all(agents.map((agent) => agent.state()));

  expect((await project.status()).workspaces.map(({ name }) => name).sort()).toEqual(names);
});

test('a home has one host, and closing an embedded one frees it', async () => {
  const { env, porthole } = newProject();
  const first = await createHost({ env });
  await expect(createHost({ env })).rejects.toThrow(/A host already runs/);
  expect((await porthole('host')).stderr).toMatch(/^HOST_UNAVAILABLE: A host already runs/);

  expect((await porthole('stop')).status).toBe(0);
  await first.closed;
  await (await createHost({ env })).close();
});

test('a host that a shim started exits when it has no client and no browser', async () => {
  const { env, status } = newProject();
  const host = await startHost({ env, timings: { idleExitMs: 50 } }, 'onDemand');
  await host.closed;
  expect(await status()).toEqual({ pid: null, workspaces: [] });
});

test("a browser that the person starts has its workspace's own settings", async () => {
  const { env, porthole } = newProject();
  await porthole('config', 'set', 'isolation', 'process', '--workspace', 'plain');
  const host = await createHost({ env: { ...env, PORTHOLE_ISOLATION: '' } });
  onTestFinished(() => host.close());
  await host.workspace('plain').openTab('about:blank');

  await expect
    .poll(async () => (await host.status()).workspaces)
    .toMatchObject([{ state: 'running', isolation: 'process' }]);
});

test('a very long home with spaces and accents works', async () => {
  const project = newProject({ PORTHOLE_HOME: join(scratchFolder(), 'très long '.repeat(15), 'home') });
  expect(await project.porthole('call', 'evaluate', '1 + 1')).toMatchObject({ status: 0, stdout: '2\n' });
});

test('a host is no descendant of the shim that started it', { tags: 'linux' }, async () => {
  const project = newProject();
  const agent = await project.agent();
  await agent.state();
  expect(descendantsOf(agent.pid)).not.toContain((await project.status()).pid);
});

test('a shim says once that the host in use is older', async () => {
  const project = newProject();
  const { version } = manifest;
  manifest.version = '0.0.1';
  onTestFinished(() => void (manifest.version = version));
  const host = await createHost({ home: project.home, env: project.env });
  onTestFinished(() => host.close());
  const agent = await project.agent();
  expect(await agent.call('list_tabs')).toContain('the running host is Porthole 0.0.1');
  expect(await agent.call('list_tabs')).toBe('[]');
});

/** Runs a shell script whose home is a small disk, which exists only inside its mount namespace. `"$@"` is Porthole. */
function onSmallDisk(megabytes: number, script: string): string {
  const project = newProject({ PORTHOLE_ISOLATION: 'process' });
  mkdirSync(project.home);
  const disk = ['--dev-bind', '/', '/', '--size', String(megabytes * 2 ** 20), '--tmpfs', project.home];
  const args = [...disk, 'sh', '-c', `${script}; "$@" stop`, 'sh', process.execPath, ownScript()];
  return execFileSync(requireProgram('bubblewrap', { cache: cacheFolder() }), args, {
    env: project.env,
    cwd: project.folder,
    encoding: 'utf8',
  });
}

const FILL_DISK = 'cat /dev/zero > "$PORTHOLE_HOME/ballast" 2> /dev/null';

test('a host starts on a full disk that has a journal', { tags: 'linux' }, () => {
  const before = '"$@" call window status > /dev/null; "$@" stop > /dev/null';
  const output = onSmallDisk(24, `${before}; ${FILL_DISK}; "$@" call window status; "$@" journal`);
  expect(output).toMatch(/"state":"absent"[^]*session\.joined[^]*has stopped/);
});

test('a disk that fills under a running host loses no call and no page, and status says so', { tags: 'linux' }, () => {
  const counting = 'for n in 1 2 3 4 5 6; do "$@" call evaluate ++window.count; done';
  const output = onSmallDisk(24, `"$@" call evaluate window.count=0; ${FILL_DISK}; ${counting}; "$@" status`);
  expect(output).toMatch(/^0\n1\n2\n3\n4\n5\n6\n[^]*The journal is kept in memory/);
});

/** A host of another version, which knows only how to greet and whether to stop. */
async function otherHost(project, { protocol, idle }) {
  const server = createServer(async (socket) => {
    socket.on('error', () => socket.destroy());
    await writeJsonLine(socket, { protocol, version: '0.0.1', pid: 4242, embedded: false });
    for await (const { type, ifIdle } of jsonLines(socket)) {
      if (type !== 'stop') return socket.end();
      const stopping = idle || !ifIdle;
      await writeJsonLine(socket, { stopping });
      if (!stopping) continue;
      server.close();
      socket.end();
    }
  });
  await claimControlSocket(project.home, server);
  onTestFinished(() => void server.close());
}

test.each([
  ['older and idle', { protocol: PROTOCOL - 1, idle: true }, /"state":"absent"/],
  ['older and in use', { protocol: PROTOCOL - 1 }, /^HOST_UNAVAILABLE: .*pid 4242.*0\.0\.1.*too old.* stop$/m],
  ['newer', { protocol: PROTOCOL + 1 }, /^HOST_UNAVAILABLE: .*too new.*Upgrade this one/],
])('a shim deals with a host that is %s', async (_, host, outcome) => {
  const project = newProject();
  await otherHost(project, host);
  const { stdout, stderr } = await project.porthole('call', 'window', 'status');
  expect(stdout + stderr).toMatch(outcome);
});

test('agents can connect while nats-server reloads for others', async () => {
  const { server } = await realBroker();
  const joining = [];
  for (let n = 0; n < 30; n += 1) joining.push(connectNats(await server.credentialFor('agent', `w${n}`)));
  const joined = await Promise.all(joining);
  expect(joined.filter((nats) => nats.isClosed())).toEqual([]);
  await Promise.all(joined.map((nats) => nats.close()));
});

test('an agent can connect while nats-server is replaced', async () => {
  const { server, replace } = await realBroker();
  const credential = await server.credentialFor('agent', 'mine');
  const [agent] = await Promise.all([connectNats(credential), replace()]);
  expect(agent.isClosed()).toBe(false);
  await agent.close();
});

test('a credential that nobody has held for long is replaced, and one that is held is not', async () => {
  const { server } = await realBroker();
  const [held, dropped] = await Promise.all([
    server.credentialFor('agent', 'held'),
    server.credentialFor('agent', 'dropped', AbortSignal.abort()),
  ]);
  await Promise.all(Array.from({ length: 40 }, (_, n) => server.credentialFor('agent', `w${n}`, AbortSignal.abort())));

  const renewed = await server.credentialFor('agent', 'dropped');
  expect(renewed.password).not.toBe(dropped.password);
  for (const credential of [held, renewed]) await (await connectNats(credential)).close();
});

test("an agent's credential reaches only its own workspace's subjects", async () => {
  const { server } = await realBroker();
  const agent = await connectNats(await server.credentialFor('agent', 'mine'));
  onTestFinished(() => agent.close());
  const refused = [];
  void (async () => {
    for await (const { permissionContext } of agent.status()) refused.push(permissionContext?.subject);
  })();

  const toSend = [
    subjects.calls('agent', 'other'),
    subjects.calls('person', 'mine'),
    subjects.mailbox('h', 'vm.mine'),
    subjects.lifecycle('vm.mine'),
    '$JS.API.STREAM.DELETE.lifecycle',
  ];
  const toHear = [subjects.inbox('agent', 'other', 'k'), subjects.allCalls, '_INBOX.>', '>'];
  agent.publish(subjects.calls('agent', 'mine'));
  agent.subscribe(subjects.inbox('agent', 'mine', 'k'));
  for (const subject of toSend) agent.publish(subject);
  for (const subject of toHear) agent.subscribe(subject, { callback() {} });

  await expect.poll(() => refused).toEqual([...toSend, ...toHear]);
});
