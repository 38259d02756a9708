// @module-tag posix
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { RemoteAgents } from '../../../actors/host/remote/remote-agents.ts';
import { workspaceOfGuest } from '../../../actors/host/remote/guest-registry.ts';
import { textOf } from '../../../protocol/result.ts';
import { tunnelToHost } from '../../../protocol/client/tunnel.ts';
import { localDialer } from '../../../protocol/transport/dialer.ts';
import { Mux } from '../../../protocol/transport/mux.ts';
import { ownScript, shellLine } from '../../../protocol/config/own-command.ts';
import { workspaceFiles } from '../../../shim/mcp/workspace-files.ts';
import version1 from '../../fixtures/guest-v1.json' with { type: 'json' };
import { putFile, scratchFolder } from '../../support/files.ts';
import { remoteAgent, newGuest } from '../../support/guest.ts';
import { newProject } from '../../support/host.ts';
import { serve } from '../../support/site.ts';

/** The single-file shim, with nothing of the host's environment. */
async function shimOf({ mount, work }, ...flags) {
  const args = [join(mount, 'porthole-guest.mjs'), ...flags];
  const client = new Client({ name: 'test', version: '1' });
  const env = { PATH: process.env.PATH, HOME: mount, TMPDIR: work, PORTHOLE_NETWORK: 'loopback' };
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env, cwd: work }));
  onTestFinished(() => client.close());
  const call = async (tool, args = {}) => textOf(await client.callTool({ name: `browser_${tool}`, arguments: args }));
  return { client, call };
}

async function withHost(project) {
  const { output } = project.start('host');
  await expect.poll(() => output.stdout).toContain('host runs');
  return project;
}

test('a guest lists its tools with no host, finds each host that starts, and keeps its files on its own side', async () => {
  const project = newProject();
  const guest = await newGuest(project);
  const { client, call } = await shimOf(guest);
  expect((await client.listTools()).tools.length).toBeGreaterThan(20);
  expect(await call('list_tabs')).toMatch(/^HOST_UNAVAILABLE: .*keeps trying/);

  const connected = async () => (await project.status()).workspaces;
  await withHost(project);
  await expect.poll(connected).toMatchObject([{ name: 'guest:box', sessions: 1 }]);
  const page = putFile(join(guest.work, 'page.html'), '<title>Inside</title><input type=file>');
  expect(await call('navigate', { url: pathToFileURL(page).href })).toContain('Inside');
  expect(await call('upload', { selector: 'input', paths: ['page.html'] })).toContain('Gave');
  await call('screenshot', { path: 'shot.png' });
  expect([guest.work, project.folder].map((folder) => existsSync(join(folder, 'shot.png')))).toEqual([true, false]);

  await project.porthole('stop');
  await withHost(project);
  await expect.poll(connected).toMatchObject([{ name: 'guest:box', sessions: 1 }]);
  expect(await call('get_text')).toMatch(/^BROWSER_RESTARTED/);
});

test('--dial reaches the host through any command, and a command that fails is quoted', async () => {
  const project = newProject();
  const [guest, site] = [await newGuest(project), await serve({ '/': '<title>Dev</title>' })];
  const variables = Object.entries(project.env).map(([name, value]) => `${name}=${value}`);
  const guestLink = shellLine(['env', ...variables, process.execPath, ownScript(), 'guest-link']);
  expect(await (await shimOf(guest, '--dial', guestLink)).call('navigate', { url: site.other })).toContain('Dev');
  const broken = await shimOf(guest, '--dial', 'echo no route >&2; exit 7');
  expect(await broken.call('list_tabs')).toMatch(/^HOST_UNAVAILABLE: .*ended with 7: no route/);
});

test("a guest's localhost is its own and never the host's, and so are its file: pages", async () => {
  const project = await withHost(newProject());
  const guest = await newGuest(project);
  const [hosts, guests] = [await serve({ '*': '<title>Host</title>' }), await serve({ '*': '<title>Guest</title>' })];
  const dialer = { dial: (addresses, _, signal) => localDialer.dial(addresses, guests.port, signal) };
  const files = workspaceFiles({ folder: guest.work, home: guest.mount });
  const remote = remoteAgent(guest.dial, guest.credential, { dialer, files });
  for (const url of [hosts.url, hosts.other]) expect(await remote.call('navigate', { url })).toContain('Guest');

  const secret = putFile(join(project.folder, 'secret.html'), 'canary');
  const local = await project.agent(['--workspace', 'guest:box']);
  await local.state();
  await remote.call('navigate', { url: pathToFileURL(putFile(join(guest.work, 'a.html'), 'A')).href });
  const statusOf = async (path) =>
    (await remote.call('evaluate', { expression: `(await fetch("${path}")).status` })).split('\n')[0];
  putFile(join(guest.work, 'credentials.json'), '{}');
  expect([await statusOf('/secret.html'), await statusOf('/credentials.json')]).toEqual(['404', '403']);
  await expect(local.goto(pathToFileURL(secret).href)).rejects.toThrow(/^BLOCKED_BY_POLICY/);

  await remote.session.close();
  await expect.poll(async () => (await project.status()).workspaces[0].sessions).toBe(1);
  await expect(local.goto(`${hosts.url}/again`)).rejects.toThrow("on the agent's machine, which is not connected");
  expect(hosts.requests).toEqual([]);
});

test(
  'a credential opens one workspace, sets nothing, and stops working when it is revoked',
  { tags: 'linux' },
  async () => {
    const project = await withHost(newProject());
    const [guest, other] = [await newGuest(project), await newGuest(project, 'other')];
    const status = (hello) => remoteAgent(guest.dial, hello).call('window', { action: 'status' });
    for (const wrong of [{ workspace: 'guest:other' }, { workspace: project.folder }, { secret: undefined }])
      expect(await status({ ...guest.credential, ...wrong })).toMatch(/^BLOCKED_BY_POLICY/);
    const settings = { network: 'open', isolation: 'process' };
    const told = JSON.parse(await status({ ...other.credential, loopbackOnly: false, settings }));
    expect(told).toMatchObject({ network: 'loopback', isolation: 'sandbox' });

    const remote = remoteAgent(guest.dial, guest.credential);
    await remote.call('window', { action: 'status' });
    await project.porthole('setup', 'guest', guest.mount, '--remove');
    expect((await project.status()).workspaces).toMatchObject([{ sessions: 1 }, { name: 'guest:box', sessions: 0 }]);
    const tunnelled = () => tunnelToHost(project.home, project.env);
    expect(await remoteAgent(tunnelled, guest.credential).call('list_tabs')).toMatch(/^BLOCKED_BY_POLICY/);
  },
);

test("a remote agent's stream cannot make control requests, and one that is vouched for gets only remote workspaces", async () => {
  const project = await withHost(newProject());
  const guest = await newGuest(project);
  for (const stream of [guest.dial(), await tunnelToHost(project.home, project.env)]) {
    stream.write('{"type":"carry","vouchedAs":"me"}\n{"type":"stop"}\n');
    expect(await text(stream)).toBe('');
  }
  const old = new Mux(guest.dial(), { onChannel: () => undefined });
  const { problem } = await old.open({ protocol: 0, version: '0.0.1' }).answer;
  expect(problem.message).toMatch(/0\.0\.1, which is too old/);
  old.close();

  const vouched = () => tunnelToHost(project.home, project.env, { vouchedAs: 'box' });
  await remoteAgent(vouched, { workspace: project.folder }).call('window', { action: 'status' });
  expect((await project.status()).workspaces).toMatchObject([{ name: `remote:box:${project.folder}` }]);
});

test("of the host's network, a remote workspace gets only public names and addresses", async () => {
  const asked = [];
  const own = { resolve: async (name) => asked.push(name), dial: async (addresses) => asked.push(...addresses) };
  const dialer = new RemoteAgents(() => ({})).dialerFor('guest:box', own);
  const signal = new AbortController().signal;
  const nonPublic = [['127.0.0.1'], ['::1'], ['0.0.0.0'], ['192.168.1.5'], ['93.184.216.34', '10.0.0.1']];
  for (const addresses of nonPublic) await expect(dialer.dial(addresses, 80, signal)).rejects.toThrow('not connected');
  for (const name of ['db', 'printer.local']) await expect(dialer.resolve(name)).rejects.toThrow('not connected');
  await dialer.resolve('example.com');
  await dialer.dial(['93.184.216.34'], 80, signal);
  expect(asked).toEqual(['example.com', '93.184.216.34']);
});

test('a guest that version 1 set up is still admitted', () => {
  const home = scratchFolder();
  putFile(join(home, 'guests/one.json'), JSON.stringify(version1.record));
  putFile(join(home, 'guests/damaged.json'), '{');
  expect(workspaceOfGuest(home, version1.credential)).toBe('guest:fixture');
});
