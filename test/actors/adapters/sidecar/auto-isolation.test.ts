// @module-tag linux
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findProgram } from '../../../../actors/adapters/programs/programs.ts';
import { AutoIsolation, probeSandbox } from '../../../../actors/adapters/sidecar/machine/auto-isolation.ts';
import { cacheFolder } from '../../../../protocol/config/home.ts';
import { ownScript } from '../../../../protocol/config/own-command.ts';
import { fakeMachine } from '../../../support/fake-machine.ts';
import { putProgram, scratchFolder } from '../../../support/files.ts';
import { newProject } from '../../../support/host.ts';
import { controlsOf, newPerson } from '../../../support/person.ts';
import { launchSidecar } from '../../../support/sidecar.ts';
import { serve } from '../../../support/site.ts';

const REFUSING = 'echo "bwrap: No permissions to create new namespace" >&2; exit 1';

test.each([
  ['true', 'works'],
  [REFUSING, 'unavailable'],
  ['echo "bwrap: setting up uid map: Permission denied" >&2; exit 1', 'unavailable'],
  ['echo "bwrap: Creating new namespace failed: Cannot allocate memory" >&2; exit 1', 'failed'],
  ['exit 1', 'failed'],
  ['kill -9 $$', 'failed'],
])('a bubblewrap that runs %j is probed as "%s"', async (script, outcome) => {
  const { command, places, machine } = await fakeMachine();
  command('bwrap', script);
  expect(await probeSandbox(places, machine)).toMatchObject({ outcome });
});

test.each([{ outcome: 'slow' }, { outcome: 'failed', reason: 'no memory' }] as const)(
  'a probe that is $outcome never leads to process, and is repeated',
  async (first) => {
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => void vi.useRealTimers());
    const probe = vi.fn().mockResolvedValueOnce(first).mockResolvedValue({ outcome: 'works' });
    const auto = new AutoIsolation(probe, { isSuperuser: false });
    expect(await auto.resolve(true)).toBe('sandbox');
    vi.advanceTimersByTime(60_000);
    await auto.requireSandbox();
    expect(probe).toHaveBeenCalledTimes(2);
  },
);

/** A project on a machine that refuses bubblewrap. A user namespace makes its commands run as `uid`. */
function withoutSandbox(uid: number) {
  const bin = scratchFolder();
  putProgram(join(bin, 'bwrap'), REFUSING);
  const project = newProject({ PATH: `${bin}:${process.env.PATH}`, PORTHOLE_ISOLATION: '' });
  const bwrap = findProgram('bubblewrap', { cache: cacheFolder() });
  const asUser = ['--dev-bind', '/', '/', '--unshare-user', '--uid', String(uid), process.execPath, ownScript()];
  const options = { env: project.env, cwd: project.folder };
  return {
    ...project,
    run: (...args: string[]) => promisify(execFile)(bwrap, [...asUser, ...args], options),
    startHost: () => once(spawn(bwrap, [...asUser, 'host'], options).stdout, 'data'),
  };
}

test('root with no sandbox gets no browser until the command in the error is run', async () => {
  const project = withoutSandbox(0);
  await project.startHost();
  const [site, agent] = [await serve({ '/': 'App' }), await project.agent()];
  await expect(agent.goto(site.url)).rejects.toThrow(/no browser starts.* config set isolation process$/);
  expect(await agent.state()).toBe('absent');
  await project.porthole('config', 'set', 'isolation', 'process');
  expect(await agent.goto(site.url)).not.toContain('Note');
  expect(await agent.json('window', { action: 'status' })).toMatchObject({ isolation: 'process' });
});

test('the demo runs for root with no sandbox, and says so', async () => {
  const { stdout } = await withoutSandbox(0).run('demo', '--no-open');
  expect(stdout).toMatch(/runs with no sandbox.*Welcome, Lighthouse/s);
});

test("another user falls back to Chromium's own sandbox, and the first reply and the panel say so", async () => {
  const project = withoutSandbox(1000);
  await project.startHost();
  const [site, agent] = [await serve({ '/': 'App' }), await project.agent()];
  expect(await agent.goto(site.url)).toMatch(/Note: .*"process" isolation, because .*No permissions/);
  expect(await agent.goto(site.url)).not.toContain('Note');

  const person = await newPerson();
  await person.goto((await project.porthole('open', '--print')).stdout.trim());
  const { button, sees } = controlsOf(person);
  await button('Reduced isolation').click();
  await sees(/Only Chromium’s own sandbox .*No permissions/);
});

test.each(['sandbox', 'process'])("in %s isolation, Chromium does not get the agent's environment", async (name) => {
  vi.stubEnv('SOME_API_KEY', 'planted');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { sidecar } = await launchSidecar(name);
  onTestFinished(() => sidecar.destroy());
  await expect.poll(() => readFileSync(`/proc/${sidecar.pid}/environ`, 'utf8')).toContain('PATH=');
  expect(readFileSync(`/proc/${sidecar.pid}/environ`, 'utf8')).not.toContain('planted');
});
