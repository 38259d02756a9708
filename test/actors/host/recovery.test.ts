// @module-tag linux
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { putProgram } from '../../support/files.ts';
import { newProject } from '../../support/host.ts';
import { browserProcess, chromiumsOf, commandOf, descendantsOf, isAlive, isFrozen } from '../../support/processes.ts';
import { serve } from '../../support/site.ts';

/** An agent on a page with a button. `/hang` is never answered. */
async function onPage(variables = {}) {
  const site = await serve({ '/hang': () => undefined, '*': '<button onclick="fetch(`/pressed`)">Press</button>' });
  const project = newProject(variables);
  const agent = await project.agent();
  await agent.goto(site.url);
  const { pid } = await project.status();
  const family = descendantsOf(pid);
  // Each janitor's last argument is the folder that it would remove.
  const folders = family.flatMap((member) => /janitor \d+ (.*)$/.exec(commandOf(member))?.[1] ?? []);
  return { site, project, agent, host: pid, family, folders };
}

/** A call that is known to be running on the page, and that will not end by itself. */
async function startLongCall({ agent, site }) {
  const ended = agent.call('evaluate', { expression: 'fetch("/hang")', timeout: 50_000 }).catch(String);
  await expect.poll(() => site.requests).toContain('GET /hang');
  return { ended };
}

const kill = (pids) => pids.forEach((pid) => process.kill(pid, 'SIGKILL'));
const allEnd = (pids) => expect.poll(() => pids.filter(isAlive).map(commandOf)).toEqual([]);

describe('after kill -9', () => {
  test('of a renderer, the running call fails and a reload brings the tab back', async () => {
    const world = await onPage();
    const { ended } = await startLongCall(world);
    kill(chromiumsOf(world.host).filter((pid) => commandOf(pid).includes('--type=renderer')));

    expect(await ended).toContain('PAGE_CRASHED');
    await expect(world.agent.call('snapshot')).rejects.toThrow(/^PAGE_CRASHED: .*browser_reload/);
    await world.agent.call('reload');
    expect(await world.agent.call('snapshot')).toContain('button "Press"');
  });

  test.each(['auto', 'process'])('of Chromium (%s), the agent is told once, and old refs are stale', async (asked) => {
    const world = await onPage({ PORTHOLE_ISOLATION: asked });
    const { agent, site, host } = world;
    const [ref] = /@e\d+/.exec(await agent.call('snapshot'));
    const [browser, folder] = [chromiumsOf(host), world.folders.find((path) => !path.includes('-bus-'))];
    const { ended } = await startLongCall(world);
    kill([browserProcess(host)]);

    expect(await ended).toMatch(/BROWSER_RESTARTED: .* crashed\. The action may have happened.*\n.*fresh browser/);
    await allEnd(browser);
    await expect.poll(() => existsSync(folder)).toBe(false);
    await expect(agent.call('snapshot')).rejects.toThrow(/^BROWSER_RESTARTED/);
    expect(await agent.goto(site.url)).not.toContain('fresh browser');
    await agent.call('snapshot');
    await expect(agent.call('click', { selector: ref })).rejects.toThrow(/^STALE_REF/);
  });

  test('of a suspended Chromium, the next navigation works and says what was lost', async () => {
    const { agent, site, host } = await onPage({ PORTHOLE_SUSPEND_MS: '100' });
    await expect.poll(agent.state).toBe('suspended');
    const browser = chromiumsOf(host);
    kill([browserProcess(host)]);

    expect(await agent.goto(site.url)).toMatch(/Status: 200[^]*fresh browser, because the last one crashed/);
    await allEnd(browser);
  });

  test('of nats-server, nothing is lost: not even the call that was running', async () => {
    const { agent, site, family, project } = await onPage();
    const waiting = agent.call('wait_for', { text: 'Later', timeout: 50_000 });
    await agent.evaluate('window.kept = 7');
    kill(family.filter((pid) => /^\S*nats-server/.test(commandOf(pid))));

    await agent.call('click', { selector: 'button' });
    expect(await agent.evaluate('(document.body.append("Later"), window.kept)')).toBe(7);
    expect(await waiting).toContain('Later');
    expect(site.requests.filter((request) => request === 'GET /pressed')).toHaveLength(1);
    expect((await project.porthole('journal')).status).toBe(0);
  });

  test.each([
    ['running', 'auto'],
    ['suspended', 'auto'],
    ['suspended', 'process'],
  ])('of the host, a %s browser (%s) leaves no process and no file', async (state, asked) => {
    const { agent, site, host, family, folders } = await onPage({
      PORTHOLE_ISOLATION: asked,
      PORTHOLE_SUSPEND_MS: state === 'suspended' ? '100' : '600000',
      PORTHOLE_DESTROY_MS: '600000',
    });
    await expect.poll(agent.state).toBe(state);
    expect(folders.filter(existsSync)).toHaveLength(2);
    kill([host]);

    await allEnd(family);
    expect(folders.filter(existsSync)).toEqual([]);
    expect(await agent.goto(site.url)).toMatch(/Status: 200[^]*fresh browser, because the last one ended with/);
  });

  test('of the host, the running call says that it may have happened', async () => {
    const world = await onPage();
    const { ended } = await startLongCall(world);
    kill([world.host]);

    expect(await ended).toMatch(/HOST_UNAVAILABLE: .*may have happened/);
    await expect(world.agent.call('snapshot')).rejects.toThrow(/^BROWSER_RESTARTED/);
    expect(world.site.requests.filter((request) => request === 'GET /hang')).toHaveLength(1);
  });

  test('of the host, a running call that only reads says that it is safe to repeat', async () => {
    const { agent, host } = await onPage();
    const waiting = agent.call('wait_for', { text: 'Never', timeout: 50_000 }).catch(String);
    // Calls reach the host in order, so the wait has arrived once this one is answered.
    await agent.call('list_tabs');
    kill([host]);

    expect(await waiting).toMatch(/HOST_UNAVAILABLE: .* before it answered\. The call only reads/);
  });

  test('of everything at once, as in a power cut, the next host clears up by the journal', async () => {
    const { agent, site, project, host, family, folders } = await onPage();
    await expect.poll(async () => (await project.porthole('journal')).stdout).toContain('use.ended');
    const janitors = family.filter((pid) => commandOf(pid).includes('janitor'));
    const server = family.filter((pid) => /^\S*nats-server/.test(commandOf(pid)));
    process.kill(host, 'SIGSTOP');
    kill([...janitors, ...server, browserProcess(host), host]);
    await allEnd(family);
    expect(folders.filter(existsSync)).toHaveLength(2);

    await agent.goto(site.url);
    expect(folders.filter(existsSync)).toEqual([]);
  });

  test('of a shim, its call is cancelled and the other sessions carry on', async () => {
    const world = await onPage();
    const [tab] = await world.agent.json('list_tabs');
    const other = await world.project.agent();
    const { ended } = await startLongCall(world);
    kill([world.agent.pid]);
    await ended;

    expect(await other.call('snapshot', { tab: tab.id })).toContain('button "Press"');
    expect((await world.project.status()).workspaces).toMatchObject([{ sessions: 1 }]);
  });
});

test('a hung browser is noticed and replaced', async () => {
  const { agent, site, host } = await onPage();
  const hung = browserProcess(host);
  process.kill(hung, 'SIGSTOP');
  await expect.poll(() => isFrozen(hung)).toBe(true);

  expect(await agent.goto(site.url)).toMatch(/Status: 200[^]*stopped answering and was replaced/);
  await allEnd([hung]);
});

test("repeated boot failures back off, and give Chromium's own reason", async () => {
  const project = newProject({ PORTHOLE_ISOLATION: 'process' });
  const starts = join(project.folder, 'starts');
  const script = `[ "$1" = --version ] || echo >> '${starts}'; echo 'libnss3.so: cannot open shared object file' >&2; exit 127`;
  const agent = await project.agent([], { PORTHOLE_CHROMIUM: putProgram(join(project.folder, 'chromium'), script) });

  await expect(agent.goto('about:blank')).rejects.toThrow(/^BROWSER_START_FAILED: .*code 127: libnss3\.so.*doctor/);
  await expect
    .poll(() => agent.goto('about:blank').catch(String))
    .toMatch(/failed 2 times, so Porthole pauses.*libnss3/);
  expect(readFileSync(starts, 'utf8')).toBe('\n\n');
  expect(await agent.state()).toBe('failed');
});

test.each([
  ['every file', () => true],
  ['the messages', (file) => file.endsWith('.blk')],
])('a journal with garbage in %s does not keep the host from starting', async (_, isSpoiled) => {
  const { agent, site, project } = await onPage();
  await project.porthole('stop');
  const entries = readdirSync(join(project.home, 'journal'), { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  expect(files.filter(isSpoiled)).not.toEqual([]);
  for (const file of files.filter(isSpoiled)) writeFileSync(file, Buffer.alloc(4096, 'garbage'));

  expect(await agent.goto(site.url)).toMatch(/Status: 200[^]*fresh browser/);
  expect((await project.porthole('journal')).stdout).toContain('boot.succeeded');
});

test('a journal with damaged bytes is set aside, its readable records are kept, and status and doctor say so', async () => {
  const { agent, site, project } = await onPage();
  await project.porthole('stop');
  const block = join(project.home, 'journal/jetstream/$G/streams/lifecycle/msgs/1.blk');
  const bytes = readFileSync(block);
  const records = bytes.toString('latin1').match(/\{"v":1,"at":\d+,"actor":"vm\.\w+","n":\d+,"type":"\w+"/g);
  const [before, damaged, after] = records.slice(-3);
  bytes[bytes.indexOf(damaged) + '{"v":1,"at":1'.length] ^= 0x01;
  writeFileSync(block, bytes);

  await agent.call('window', { action: 'status' });
  const { stdout: journal } = await project.porthole('journal');
  expect([before, damaged, after].map((record) => journal.includes(record))).toEqual([true, false, true]);
  for (const command of ['status', 'doctor'])
    expect((await project.porthole(command)).stdout).toMatch(/damaged journal was set aside as .*journal\.damaged/);
  expect(await agent.goto(site.url)).toContain('Status: 200');
});

test('a nats-server that is alive but silent is replaced, and the page is as it was', async () => {
  const { agent, family } = await onPage();
  await agent.evaluate('window.kept = 7');
  const servers = family.filter((pid) => /^\S*nats-server/.test(commandOf(pid)));
  for (const pid of servers) process.kill(pid, 'SIGSTOP');

  expect(await agent.evaluate('window.kept')).toBe(7);
  await allEnd(servers);
});
