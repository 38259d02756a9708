import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createHost, replayJournal } from '../../../shim/library/index.ts';
import { newProject } from '../../support/host.ts';
import { chromiumsOf, commandOf, descendantsOf, isAlive, isFrozen } from '../../support/processes.ts';
import { serve } from '../../support/site.ts';

const PAGE = '<title>Secret title</title><input><button onclick="confirm(`Secret question`)">Ask</button>';

test(
  'a browser starts when needed, is frozen and woken with its page, and then leaves nothing',
  { tags: 'linux' },
  async () => {
    const site = await serve({ '/': PAGE });
    const project = newProject({ PORTHOLE_SUSPEND_MS: '100' });
    const agent = await project.agent();
    expect(await agent.state()).toBe('absent');
    const { pid } = await project.status();
    expect(chromiumsOf(pid)).toEqual([]);

    await agent.goto(site.url);
    await agent.evaluate('window.kept = 7');
    // Chromium's crash reporters leave its process group, and only ever wait for a crash.
    const running = () =>
      chromiumsOf(pid).filter((each) => !isFrozen(each) && !commandOf(each).includes('crashpad_handler'));
    await expect.poll(() => running().map(commandOf)).toEqual([]);
    expect(await agent.state()).toBe('suspended');
    expect(await agent.evaluate('window.kept')).toBe(7);

    const family = descendantsOf(pid);
    const folders = family.flatMap((member) => /janitor \d+ (.*)$/.exec(commandOf(member))?.[1] ?? []);
    expect((await project.porthole('stop')).status).toBe(0);
    expect([pid, ...family].filter(isAlive).map(commandOf)).toEqual([]);
    expect(folders.filter(existsSync)).toEqual([]);
  },
);

test('an idle browser is destroyed, and its session is told once', { tags: 'linux' }, async () => {
  const site = await serve({ '/': PAGE });
  const project = newProject({ PORTHOLE_SUSPEND_MS: '100', PORTHOLE_DESTROY_MS: '300' });
  const agent = await project.agent();
  await agent.goto(site.url);
  await expect.poll(agent.state).toBe('absent');
  expect(chromiumsOf((await project.status()).pid)).toEqual([]);

  await expect(agent.call('snapshot')).rejects.toThrow(/^BROWSER_RESTARTED[^]*fresh browser/);
  expect(await agent.goto(site.url)).not.toContain('fresh browser');
});

test('a second workspace takes the frozen spare, and shares nothing with the first', async () => {
  const site = await serve({ '/': PAGE });
  const project = newProject();
  const [first, second] = await Promise.all(['a', 'b'].map((name) => project.agent(['--workspace', name])));
  await first.goto(site.url);
  await first.evaluate('document.cookie = localStorage.who = "who=first"');
  await expect.poll(async () => (await project.status()).spare).toBe('ready');

  await second.goto(site.url);
  expect(await second.evaluate('[document.cookie, localStorage.length]')).toEqual(['', 0]);
  expect((await project.porthole('journal')).stdout).toContain('spare.given');
});

test("a real run's journal replays to the live states, and holds no page data", async () => {
  const site = await serve({ '*': PAGE });
  const project = newProject();
  const host = await createHost({ env: project.env, timings: { suspendMs: 100 } });
  onTestFinished(() => host.close());
  const agent = await project.agent();
  await agent.goto(`${site.url}/secret-path`);
  await agent.call('fill', { selector: 'input', value: 'Secret words' });
  await agent.call('click', { selector: 'button' });
  await agent.call('dialog', { accept: true });
  await agent.call('new_tab');
  await expect.poll(agent.state).toBe('suspended');

  const living = (states) => Object.entries(states).filter(([, { ended }]) => !ended);
  const replayed = async () => Object.fromEntries(living(await replayJournal(host.journal())));
  // The bus's watchdog moves on by itself, so each try compares with the states as they are then.
  await vi.waitFor(async () => expect(await replayed()).toMatchObject(host.states()), { timeout: 20_000 });
  expect(Object.keys(await replayed()).sort()).toEqual(Object.keys(host.states()).sort());

  const { stdout } = await project.porthole('journal');
  expect(stdout).not.toMatch(/secret|127\.0\.0\.1|café/i);
  writeFileSync(join(project.folder, 'run.jsonl'), stdout);
  expect((await project.porthole('replay', 'run.jsonl')).stdout).toMatch(/^vm\.\w+ +running\.idle\.suspended$/m);
  expect((await project.porthole('journal', '--activity')).stdout).toMatch(/secret-path(?![^]*Secret words)/);
});

test('the journal can be followed', async () => {
  const project = newProject();
  const { output } = project.start('journal', '--follow');
  await expect.poll(() => output.stdout).toContain('host.main');
  await project.porthole('call', 'window', 'status');
  await expect.poll(() => output.stdout).toContain('session.left');
});
