// @module-tag posix
import { execFileSync, spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { requireProgram } from '../../../actors/adapters/programs/programs.ts';
import { textOf } from '../../../protocol/result.ts';
import { cacheFolder } from '../../../protocol/config/home.ts';
import { ownScript, shellLine } from '../../../protocol/config/own-command.ts';
import { transportFor } from '../../../shim/relay/transports.ts';
import { listenForDesktops } from '../../../shim/relay/web-socket.ts';
import { sharedSetUp } from '../../support/clean-up.ts';
import { putFile, putProgram, scratchFolder } from '../../support/files.ts';
import { newProject } from '../../support/host.ts';
import { openSsh } from '../../support/openssh.mjs';
import { freePort, loopbackCertificate } from '../../support/ports.ts';
import { commandOf, descendantsOf } from '../../support/processes.ts';
import { newRemote, portholeOn, relayedPair, startRelay } from '../../support/relay.ts';
import { serve } from '../../support/site.ts';

const bubblewrap = () => requireProgram('bubblewrap', { cache: cacheFolder() });
const ENDLESS = { expression: 'fetch("/hang")', timeout: 50_000 };

describe('agents that share a relay', () => {
  const shared = sharedSetUp(async () => {
    const file = (_, response) =>
      response.writeHead(200, { 'content-disposition': 'attachment; filename=a.txt' }).end('Hello');
    const site = await serve({ '/hang': () => {}, '/file': file, '*': '<a href="/file">Get</a><input type="file">' });
    const { desktop, remote, agent } = await relayedPair();
    const [one, two, local] = await Promise.all([agent(), agent('--workspace', desktop.folder), desktop.agent()]);
    return { site, desktop, remote, one, two, local };
  });
  beforeEach(async () => {
    for (const each of [shared.one, shared.two, shared.local]) await each.goto(shared.site.url);
  });

  test("have workspaces apart from the desktop's, even under the same name", async () => {
    const { desktop, remote, two, local } = shared;
    await local.evaluate('localStorage.mine = 1');
    expect(await two.evaluate('localStorage.length')).toBe(0);
    expect((await desktop.status()).workspaces.map(({ name }) => name).sort()).toEqual(
      [desktop.folder, `remote:box:${desktop.folder}`, `remote:box:${remote.folder}`].sort(),
    );
  });

  test("are not held up by each other's calls", async () => {
    const cancellation = new AbortController();
    onTestFinished(() => cancellation.abort());
    void shared.one.result('evaluate', ENDLESS, { signal: cancellation.signal }).catch(String);
    await expect.poll(() => shared.site.requests).toContain('GET /hang');
    expect(await shared.two.evaluate('1 + 1')).toBe(2);
  });

  test('save screenshots on the remote', async () => {
    await shared.two.call('screenshot', { path: 'page.png' });
    expect(readFileSync(join(shared.remote.folder, 'page.png')).length).toBeGreaterThan(100);
  });

  test('receive their downloads', async () => {
    await shared.two.call('click', { selector: 'a' });
    expect(readFileSync((await shared.two.json('downloads', { wait: 20_000 }))[0].path, 'utf8')).toBe('Hello');
  });

  test("cannot open the desktop's files", async () => {
    const page = putFile(join(shared.desktop.folder, 'own.html'), 'Mine');
    await expect(shared.two.goto(`file://${page}`)).rejects.toThrow(/^BLOCKED_BY/);
  });

  test('cannot upload', async () => {
    putFile(join(shared.remote.folder, 'a.txt'), 'A');
    await expect(shared.two.call('upload', { selector: 'input', paths: 'a.txt' })).rejects.toThrow(
      /^BROWSER_REMOTE_UPLOAD/,
    );
  });

  test('start no host on the remote', async () => {
    expect((await shared.remote.status()).pid).toBeNull();
  });
});

test('with remote scripts off, every route to one is refused, and all else works', async () => {
  const site = await serve({ '*': '<input><button onclick="document.title = `Pressed`">Press</button>' });
  const { desktop, agent } = await relayedPair();
  const [relayed, local] = await Promise.all([agent(), desktop.agent()]);
  await relayed.goto(site.url);
  await desktop.porthole('config', 'set', 'allowRemoteEvaluate', 'false');

  for (const [tool, args] of [
    ['evaluate', { expression: '1' }],
    ['batch', { steps: [{ tool: 'evaluate', args: { expression: '1' } }] }],
    ['navigate', { url: ' JavaScript:alert(1)' }],
    ['navigate', { url: 'data:text/html,<script>1</script>' }],
    ['new_tab', { url: 'DATA:text/html,a' }],
    ['route', { url: '/app.js', body: '1' }],
    ['storage', { action: 'list' }],
  ]) {
    await expect(relayed.call(tool, args)).rejects.toThrow(/^BROWSER_REMOTE_EVALUATE_BLOCKED/);
  }
  await expect(relayed.call('storage', { action: 'save', path: 'a.json' })).rejects.toThrow(/^BLOCKED_BY_POLICY/);
  await relayed.call('batch', { steps: [{ tool: 'fill', args: { selector: 'input', value: 'a' } }] });
  expect(await relayed.call('click', { selector: 'button' })).toContain('Pressed');
  expect(await local.evaluate('1 + 1')).toBe(2);
});

test(
  'a closed or hung connection fails calls clearly, and each agent has its own tab again afterwards',
  { tags: 'linux' },
  async () => {
    const site = await serve({ '/hang': () => {}, '*': 'Page' });
    const { relay, agent } = await relayedPair();
    const agents = await Promise.all([agent(), agent()]);
    for (const [n, each] of agents.entries()) await each.goto(`${site.url}/${n}`);
    const paths = () => Promise.all(agents.map((each) => each.evaluate('location.pathname').catch(String)));

    const running = agents[0].call('evaluate', ENDLESS).catch(String);
    await expect.poll(() => site.requests).toContain('GET /hang');
    process.kill(
      descendantsOf(relay.child.pid).findLast((pid) => commandOf(pid).endsWith('--stdio')),
      'SIGKILL',
    );
    expect(await running).toMatch(/CLIENT_DISCONNECTED: .*may have happened/);
    await expect.poll(paths).toEqual(['/0', '/1']);

    relay.child.kill('SIGSTOP');
    await expect(agents[1].call('snapshot').finally(() => relay.child.kill('SIGCONT'))).rejects.toThrow(
      /^CLIENT_DISCONNECTED/,
    );
    await expect.poll(paths).toEqual(['/0', '/1']);
  },
);

test('with no desktop, tools are listed and a call says what the person should run', async () => {
  const agent = await newRemote().agent(['--browser', 'desktop']);
  expect((await agent.client.listTools()).tools).not.toEqual([]);
  await expect(agent.call('snapshot')).rejects.toThrow(/^CLIENT_DISCONNECTED: .*nothing was done.*porthole relay/);
});

test(
  "localhost is a dev server in the remote's own network, hot reload included, and never the desktop's",
  { tags: 'linux' },
  async () => {
    const desktopsOwn = await serve({ '*': "The desktop's" });
    const { remote } = await relayedPair();
    const server = putFile(
      join(remote.folder, 'dev.cjs'),
      `const { WebSocketServer } = require(${JSON.stringify(createRequire(import.meta.url).resolve('ws'))});
     const page = '<body><script>new WebSocket("ws://localhost:3000").onmessage = ({ data }) => document.body.append(data)</script>';
     const server = require('http').createServer((_, response) => response.setHeader('content-type', 'text/html').end(page));
     new WebSocketServer({ server }).on('connection', (socket) => socket.send('Reloaded'));
     server.listen(3000, '127.0.0.1', () =>
       require('child_process').spawn(process.execPath, process.argv.slice(2), { stdio: 'inherit' }).on('exit', process.exit));`,
    );
    const apart = ['--dev-bind', '/', '/', '--unshare-net', '--die-with-parent'];
    const args = [...apart, process.execPath, server, ownScript(), 'mcp', '--browser', 'desktop'];
    const client = new Client({ name: 'test', version: '1' });
    await client.connect(
      new StdioClientTransport({ command: bubblewrap(), args, env: remote.env, cwd: remote.folder }),
    );
    onTestFinished(() => client.close());
    const call = async (tool, args) => textOf(await client.callTool({ name: `browser_${tool}`, arguments: args }));

    expect(await call('navigate', { url: 'localhost:3000' })).toContain('Status: 200');
    await expect.poll(() => call('get_text', {})).toContain('Reloaded');
    expect(await call('navigate', { url: desktopsOwn.url })).toMatch(/^NAVIGATION_FAILED/);
    expect(desktopsOwn.requests).toEqual([]);
  },
);

/** An sshd on loopback, for a user who exists only inside its namespace. Returns a folder with an `ssh` that may sign in. */
async function startSshd() {
  const [{ sshd, ssh, keygen, env }, folder, port] = [openSsh(), scratchFolder(), await freePort()];
  const at = (name) => join(folder, name);
  for (const key of ['host', 'user']) execFileSync(keygen, ['-q', '-t', 'ed25519', '-N', '', '-f', at(key)], { env });
  const config = [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey "${at('host')}"`,
    `AuthorizedKeysFile "${at('user.pub')}"`,
  ];
  putFile(at('sshd_config'), [...config, 'StrictModes no', 'UsePAM no', 'PidFile none'].join('\n'));
  putFile(at('passwd'), `dev:x:1000:1000::${folder}:/bin/sh\n`);
  const user = ['--unshare-user', '--uid', '1000', '--gid', '1000', '--ro-bind', at('passwd'), '/etc/passwd'];
  const args = ['--dev-bind', '/', '/', ...user, '--die-with-parent', sshd, '-D', '-e', '-f', at('sshd_config')];
  const daemon = spawn(bubblewrap(), args, { env });
  onTestFinished(() => void daemon.kill('SIGKILL'));
  let log = '';
  daemon.stderr.on('data', (chunk) => (log += chunk));
  await expect.poll(() => log).toContain('Server listening');

  const options = [
    '-F',
    'none',
    '-i',
    at('user'),
    '-o',
    'StrictHostKeyChecking=no',
    '-o',
    'UserKnownHostsFile=/dev/null',
  ];
  const variables = Object.entries(env).map((pair) => pair.join('='));
  putProgram(at('bin/ssh'), `exec ${shellLine(['env', ...variables, ssh, ...options])} "$@"`);
  return { port, bin: at('bin') };
}

test('a relay works over a real sshd, whose shell prints something first', { tags: 'linux' }, async () => {
  const [site, { port, bin }] = await Promise.all([serve({ '/': '<title>Over ssh</title>' }), startSshd()]);
  const [desktop, remote] = [newProject({ PATH: `${bin}:${process.env.PATH}` }), newRemote()];
  await startRelay(desktop, `ssh://dev@127.0.0.1:${port}`, '--remote-command', `echo Welcome; ${portholeOn(remote)}`);

  expect((await remote.porthole('call', 'navigate', site.url, '--browser', 'desktop')).stdout).toContain('Over ssh');
});

test('a relay works over a WebSocket, with TLS and the right token only', async () => {
  const site = await serve({ '/': '<title>Over wss</title>' });
  const [desktop, remote] = [newProject(), newRemote()];
  const { cert, key } = loopbackCertificate(remote.folder);
  const { output } = remote.start('relay', '--listen', '0', '--cert', cert, '--key', key);
  await expect.poll(() => output.stderr).toContain('token in');
  const [address] = /wss:\S+/.exec(output.stderr);
  const token = ['--token-file', join(remote.home, 'relay-token')];
  const wrong = ['--token-file', putFile(join(desktop.folder, 'wrong'), 'guess\n')];

  expect((await desktop.porthole('relay', address, ...token)).stderr).toMatch(/cannot be trusted.*--ca/);
  expect((await desktop.porthole('relay', address, '--ca', cert, ...wrong)).stderr).toMatch(/refuses this token/);
  await startRelay(desktop, address, '--ca', cert, ...token);
  expect(await (await remote.agent(['--browser', 'desktop'])).goto(site.url)).toContain('Over wss');

  const second = newProject().start('relay', address, '--ca', cert, ...token);
  await expect.poll(() => second.output.stderr).toContain('another relay serves that machine');
});

test.each([
  ['http://box.test', /no address for a relay/],
  ['ssh://dev:secret@box.test', /with no password/],
  ['ws://box.test', /Off loopback, a relay needs TLS/],
  ['wss://box.test', /PORTHOLE_RELAY_TOKEN/],
])('%s is refused before anything is dialled', (address, advice) =>
  expect(() => transportFor(address, {})).toThrow(advice),
);

test('a listener without TLS stays on loopback', async () => {
  // No machine has this address, so nothing could listen on it.
  await expect(listenForDesktops({ address: { host: '192.0.2.1', port: 0 } })).rejects.toThrow(/needs TLS/);
});

const OTHER_VERSION = JSON.stringify({ porthole: 'relay', protocol: 99, version: '9.0.0', isTaken: false });

test.each([
  [[], /Give one of ssh:/],
  [['--listen', 'soon'], /Give PORT, or HOST:PORT/],
  [['--exec', 'true', '--name', 'a:b'], /no colon/],
  [['--exec', `echo '${OTHER_VERSION}'; cat`], /has Porthole 9\.0\.0.*cannot work together. Upgrade this one/],
])('relay %j fails, and says what to do', async (args, advice) => {
  expect(await newProject().porthole('relay', ...args)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(advice),
  });
});
