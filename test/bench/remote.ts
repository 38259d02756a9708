// What a relay and a fleet cost.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { textOf } from '../../protocol/result.ts';
import { sessionSettings } from '../../protocol/settings.ts';
import { AgentSession } from '../../protocol/client/agent-session.ts';
import { connectAgent } from '../../protocol/client/find-host.ts';
import { connectFleetAgent } from '../../protocol/client/find-in-fleet.ts';
import { systemClock } from '../../protocol/transport/system-clock.ts';
import { startCluster } from '../support/cluster.ts';
import { newProject } from '../support/host.ts';
import { median, memoryMiB, rounded, timed } from '../support/measure.ts';
import { descendantsOf } from '../support/processes.ts';
import { relayedPair } from '../support/relay.ts';
import { serve } from '../support/site.ts';

test('a call through a relay, and through a fleet, beside a local one', async () => {
  const [{ desktop, agent }, cluster] = await Promise.all([relayedPair(), startCluster(1)]);
  await cluster.startHost();
  const agents = {
    local: await desktop.agent(),
    relayed: await agent(),
    fleet: await cluster.machine('agent').agent(),
  };
  const times = { local: [], relayed: [], fleet: [] };
  for (let round = 0; round < 500; round += 1) {
    for (const [route, each] of Object.entries(agents)) times[route].push(await timed(() => each.evaluate('1 + 1')));
  }
  expect(await agents.relayed.evaluate('1 + 1')).toBe(2);
  console.table(
    Object.fromEntries(
      Object.entries(times).map(([route, all]) => [`evaluate, ${route} (ms)`, rounded(median(all), 2)]),
    ),
  );
});

/** How much a host and its children grow from one idle workspace to a thousand. */
async function growthOf(pid, connect, { staysConnected }) {
  const settings = sessionSettings.parse({ network: 'loopback' });
  async function add(n) {
    const joinRequest = { workspace: `project ${n}`, session: 'one', durable: false, settings };
    const session = new AgentSession({ clock: systemClock, connect: () => connect(joinRequest) });
    onTestFinished(() => session.close());
    expect(textOf(await session.call('window', { action: 'status' }))).toContain('"absent"');
    if (!staysConnected) await session.close();
  }
  const size = async () => {
    // Node gives memory back only after a while of quiet.
    await sleep(40_000);
    return { host: memoryMiB([pid], 'Pss_Anon'), children: memoryMiB(descendantsOf(pid), 'Pss_Anon') };
  };
  await add(0);
  const one = await size();
  for (let n = 1; n < 1_000; n += 9) await Promise.all(Array.from({ length: 9 }, (_, more) => add(n + more)));
  const thousand = await size();
  return {
    'host, 1 workspace (MiB)': rounded(one.host),
    'host, 1,000 workspaces (MiB)': rounded(thousand.host),
    'growth of its own nats-server (MiB)': rounded(thousand.children - one.children),
  };
}

test.each([false, true])(
  'a thousand idle workspaces on one machine, with their agents connected: %s',
  async (staysConnected) => {
    const project = newProject();
    const { child, output } = project.start('host');
    await expect.poll(() => output.stdout).toContain('host runs');
    console.table(
      await growthOf(child.pid, (joinRequest) => connectAgent(project.home, project.env, joinRequest), {
        staysConnected,
      }),
    );
  },
);

test('a thousand idle workspaces on a host of a fleet, with their agents connected', async () => {
  const cluster = await startCluster(1);
  const { child } = await cluster.startHost(['--capacity', '1000']);
  console.table(
    await growthOf(child.pid, (joinRequest) => connectFleetAgent(cluster.envFor('agent'), joinRequest), {
      staysConnected: true,
    }),
  );
});

test('each further browser on a host, and the move away from a dead host', async () => {
  const [site, cluster] = await Promise.all([serve({ '/': '<h1>Page</h1>' }), startCluster(3)]);
  const { child } = await cluster.startHost();
  const machine = cluster.machine('agent');
  const [agents, sizes] = [[], []];
  for (let n = 0; n < 9; n += 1) {
    agents.push(await machine.agent(['--workspace', `project ${n}`]));
    await agents[n].goto(site.url);
    sizes.push(memoryMiB([child.pid, ...descendantsOf(child.pid)]));
  }
  for (const agent of agents.slice(1)) await agent.client.close();

  await cluster.startHost();
  child.kill('SIGKILL');
  const movedMs = await timed(async () => expect(await agents[0].goto(site.url)).toContain('fresh browser'));
  console.table({
    'each further browser with a small page (MiB)': rounded((sizes[8] - sizes[0]) / 8),
    'from kill -9 of a host to a page on another (s)': rounded(movedMs / 1000),
  });
});
