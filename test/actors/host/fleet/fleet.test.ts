import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { connectHost } from '../../../../shim/library/index.ts';
import { fleetSubjects } from '../../../../protocol/fleet.ts';
import { textOf } from '../../../../protocol/result.ts';
import { clusterOptions, connectCluster } from '../../../../protocol/transport/cluster.ts';
import { fleetIdOf } from '../../../../protocol/config/ids.ts';
import { startCluster } from '../../../support/cluster.ts';
import { newProject } from '../../../support/host.ts';
import { chromiumsOf, isAlive } from '../../../support/processes.ts';
import { sharedSetUp } from '../../../support/clean-up.ts';
import { serve } from '../../../support/site.ts';

const PAGE = '<title>Shop</title><button onclick="fetch(`/pressed`)">Press</button>';
const LONG_POLL = { timeout: 60_000 };

async function hostOf(cluster, hosts, workspace) {
  const { workspaces, fleet } = await cluster.status();
  const { host } = workspaces.find(({ name }) => name === `fleet:${workspace}`) ?? {};
  return hosts.find(({ child }) => child.pid === fleet.find(({ name }) => name === host)?.pid);
}

/** Makes several calls a second until it is stopped. Each leaves its number at the site, and its outcome here. */
function keepBusy(agent, site, name) {
  const outcomes = [];
  let stopped = false;
  const done = (async () => {
    for (; !stopped; await sleep(200)) {
      const result = await agent.result('navigate', { url: `${site.url}/${name}/${outcomes.length}` });
      outcomes.push(
        result.isError ? textOf(result).split(':')[0] : /fresh browser/.test(textOf(result)) ? 'fresh' : 'ok',
      );
    }
  })();
  const goesOn = (from = outcomes.length + 1) => expect.poll(() => outcomes.slice(from), LONG_POLL).toContain('ok');
  return { outcomes, goesOn, stop: () => ((stopped = true), done) };
}

test(
  'under load, a NATS node and then a host are killed, and every call is answered and none is repeated',
  { tags: 'linux', timeout: 240_000 },
  async () => {
    const [site, cluster] = await Promise.all([serve({ '*': PAGE }), startCluster(3)]);
    const hosts = await Promise.all([cluster.startHost(), cluster.startHost()]);
    const machine = cluster.machine('agent');
    const names = ['shop', 'blog'];
    const agents = await Promise.all(names.map((name) => machine.agent(['--workspace', name])));
    const loads = agents.map((agent, n) => keepBusy(agent, site, names[n]));
    await Promise.all(loads.map((load) => load.goesOn()));

    const nats = await connectCluster(cluster.envFor('host'));
    onTestFinished(() => nats.close());
    const { streams } = await nats.jetstreamManager({ timeout: 1_000, checkAPI: false });
    const leases = () => streams.info('KV_porthole-leases');
    const { config, cluster: placed } = await leases();
    expect(config.num_replicas).toBe(3);
    cluster.nodes.find(({ name }) => name === placed.leader).process.kill('SIGKILL');
    await expect.poll(async () => (await leases()).cluster.leader ?? placed.leader, LONG_POLL).not.toBe(placed.leader);
    await Promise.all(loads.map((load) => load.goesOn()));

    await expect.poll(() => hostOf(cluster, hosts, 'shop'), LONG_POLL).toBeDefined();
    const doomed = await hostOf(cluster, hosts, 'shop');
    const [browser, before] = [chromiumsOf(doomed.child.pid), loads[0].outcomes.length];
    doomed.child.kill('SIGKILL');
    await Promise.all(loads.map((load) => load.goesOn()));
    await Promise.all(loads.map((load) => load.stop()));

    expect(loads[0].outcomes.slice(before)).toContain('fresh');
    expect(
      loads.flatMap(({ outcomes }) => outcomes).filter((each) => !/^(ok|fresh|HOST_UNAVAILABLE)$/.test(each)),
    ).toEqual([]);
    const visits = site.requests.filter((request) => /\/(shop|blog)\//.test(request));
    expect(new Set(visits).size).toBe(visits.length);
    expect(browser.filter(isAlive)).toEqual([]);
    expect((await cluster.status()).fleet).toMatchObject([{ state: 'serving', placed: 2 }]);
  },
);

describe('a fleet of one host with room for one workspace', () => {
  let site, cluster, machine, first, shop, withNoHost;
  sharedSetUp(async () => {
    [site, cluster] = await Promise.all([serve({ '*': PAGE }), startCluster(1)]);
    machine = cluster.machine('agent');
    withNoHost = await machine.porthole('call', 'list_tabs');
    first = await cluster.startHost(['--capacity', '1'], { PORTHOLE_SUSPEND_MS: '200' });
    shop = await machine.agent(['--workspace', 'shop']);
    await shop.goto(site.url);
    await shop.call('screenshot', { path: 'page.png' });
  });

  test('refuses calls until the host has joined', () => {
    expect(withNoHost.stderr).toMatch(/^HOST_UNAVAILABLE: No host has joined/);
  });

  test("writes files on the agent's machine", () => {
    expect(readFileSync(join(machine.folder, 'page.png')).length).toBeGreaterThan(100);
  });

  test('refuses a second workspace', async () => {
    expect((await machine.porthole('call', 'list_tabs')).stderr).toMatch(
      /^LIMIT_REACHED: No host of the fleet has room/,
    );
  });

  test('shows the placement in status', async () => {
    expect((await cluster.monitor.porthole('status')).stdout).toMatch(
      /serving, 1 of 1 workspace\..*\nBROWSER .*\n.* fleet:shop/,
    );
  });

  test("journals the host's lease and its browser", async () => {
    expect((await first.porthole('journal')).stdout).toMatch(/renewal\.succeeded[^]*boot\.succeeded/);
  });

  test('counts calls and placements in its metrics', async () => {
    const metrics = await (await fetch(`${first.metrics}/metrics`)).text();
    expect(metrics).toMatch(/^porthole_call_seconds_count\{outcome="ok"\} 2$[^]*^porthole_placed 1$/m);
  });

  // This stops the shared host, so it must come last.
  test('moves the workspace to a new host when the first is drained', async () => {
    const second = await cluster.startHost();
    expect((await first.porthole('fleet', 'drain')).stdout).toContain('has drained');
    await expect(shop.call('snapshot')).rejects.toThrow(/^BROWSER_RESTARTED/);
    expect(await shop.goto(site.url)).toContain('Shop');
    expect(await hostOf(cluster, [first, second], 'shop')).toBe(second);
  });
});

describe("with a fleet's credentials", () => {
  let site, cluster, shopper;
  sharedSetUp(async () => {
    [site, cluster] = await Promise.all([serve({ '*': PAGE }), startCluster(1)]);
    await cluster.startHost();
    shopper = cluster.machine('shopper');
    await (await shopper.agent(['--workspace', 'shop'])).goto(site.url);
  });

  test.each([
    ['call another workspace', ['call', 'list_tabs', '--workspace', 'blog']],
    ['open its panel', ['open', '--print', '--workspace', 'shop']],
    ["read the fleet's status", ['status']],
  ])('the agent of one workspace cannot %s', async (_, args) => {
    expect((await shopper.porthole(...args)).stderr).toMatch(/^BLOCKED_BY_POLICY/);
  });

  test("a person gets a workspace's state and events through connectHost", async () => {
    const host = await connectHost({ env: cluster.machine('person').env });
    onTestFinished(() => host.close());
    const events = [];
    host.subscribe((event) => events.push(event));
    expect(await host.workspace('shop').state()).toMatchObject({ name: 'fleet:shop', tabs: 1 });
    await expect
      .poll(() => events)
      .toContainEqual({ type: 'call', call: expect.objectContaining({ tool: 'navigate' }) });
  });

  test("a person's panel controls the workspace on its host", async () => {
    // Another Porthole's browser stands in for the person's own.
    const { output } = cluster.machine('person').start('open', '--print', '--workspace', 'shop');
    await expect.poll(() => output.stdout).toContain('http');
    const person = await newProject().agent();
    await person.goto(output.stdout.trim());
    const reload = async () => /button "Reload" (@e\d+)$/m.exec(await person.call('snapshot'))?.[1];
    await expect.poll(reload).toBeDefined();
    await person.call('click', { selector: await reload() });
    await expect.poll(() => site.requests.filter((request) => request === 'GET /')).toHaveLength(2);
  });

  test("a host replies only to subjects in the agent's own inbox", async () => {
    const [agent, host] = await Promise.all(['agent', 'host'].map((user) => connectCluster(cluster.envFor(user))));
    onTestFinished(() => Promise.all([agent.close(), host.close()]));
    const [heard, id] = [[], fleetIdOf('fleet:shop')];
    const [elsewhere, own] = ['porthole.elsewhere', `${fleetSubjects.inbox('agent', id)}.own`];
    for (const subject of [elsewhere, own]) host.subscribe(subject, { callback: () => heard.push(subject) });
    await host.flush();

    for (const reply of [elsewhere, own])
      agent.publish(fleetSubjects.place('agent', id), '{"name":"fleet:shop"}', { reply });
    await expect.poll(() => heard).toEqual([own]);
  });
});

test.each([
  [
    { PORTHOLE_NATS_URL: 'a.test:4222, nats://me:p%40ss@b.test' },
    { servers: ['a.test:4222', 'b.test'], user: 'me', pass: 'p@ss' },
  ],
  [{ PORTHOLE_NATS_URL: 'tls://secret@a.test' }, { servers: ['a.test'], token: 'secret', tls: {} }],
])('%j is read', (env, options) => expect(clusterOptions(env)).toEqual(options));

test.each([
  [{ PORTHOLE_NATS_URL: 'http://a.test' }, /PORTHOLE_NATS_URL is not an address/],
  [{ PORTHOLE_NATS_URL: 'a.test', PORTHOLE_NATS_CREDS: '/missing' }, /PORTHOLE_NATS_CREDS cannot be read/],
])('%j says what to fix', (env, advice) => expect(() => clusterOptions(env)).toThrow(advice));

test('a wrong password is reported, and never printed', async () => {
  const env = (await startCluster(1)).envFor('host');
  const PORTHOLE_NATS_URL = env.PORTHOLE_NATS_URL.replace(':host@', ':sesame@');
  const { stderr } = await newProject({ ...env, PORTHOLE_NATS_URL }).porthole('host');
  expect(stderr).toMatch(/^HOST_UNAVAILABLE: .*Authorization Violation.*credentials/);
  expect(stderr).not.toContain('sesame');
});
