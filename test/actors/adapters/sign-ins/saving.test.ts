import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { idOf } from '../../../../protocol/config/ids.ts';
import { settingsPath } from '../../../../protocol/config/settings-file.ts';
import { putFile } from '../../../support/files.ts';
import { newProject } from '../../../support/host.ts';
import { ISOLATIONS } from '../../../support/platform.ts';
import {
  browserProcess,
  chromiumsOf,
  commandOf,
  descendantsOf,
  isAlive,
  isFrozen,
} from '../../../support/processes.ts';
import { CLEAR_STORAGE, SIGN_IN, SIGNED_IN, SIGNED_OUT, signInSite, WHO_AM_I } from '../../../support/sign-ins.ts';

async function signedIn(keepSignedIn: boolean, variables = {}) {
  const project = newProject(variables);
  const edit = (keep: boolean) =>
    putFile(settingsPath(project.home), JSON.stringify({ workspaces: { [project.folder]: { keepSignedIn: keep } } }));
  edit(keepSignedIn);
  const [site, agent] = [await signInSite(), await project.agent()];
  await agent.goto(site.url);
  await agent.evaluate(SIGN_IN);
  const whoAmI = () => agent.goto(site.url).then(() => agent.evaluate(WHO_AM_I));
  const hostPid = async (): Promise<number | null> => (await project.status()).pid;
  return { ...project, agent, edit, whoAmI, hostPid, kept: join(project.home, 'sign-ins', idOf('w', project.folder)) };
}

/** What the host's Chromium has written to its profile, which in a sandbox is on a file system of its own. */
function localStorageOnDisk(host: number): string {
  const pid = browserProcess(host);
  const [, profile] = /--user-data-dir=(.*?) --/.exec(commandOf(pid));
  const entries = readdirSync(`/proc/${pid}/root${profile}/Default`, { recursive: true, withFileTypes: true });
  const paths = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  return paths
    .filter((path) => /Local ?Storage/.test(path))
    .map((path) => readFileSync(path, 'latin1'))
    .join();
}

test.each(ISOLATIONS)(
  'in %s isolation, suspension saves storage, so a deleted token stays deleted',
  { tags: 'linux' },
  async (name) => {
    const { agent, whoAmI, hostPid } = await signedIn(true, { PORTHOLE_ISOLATION: name, PORTHOLE_SUSPEND_MS: '1' });
    async function killOnceFrozen() {
      const host = await hostPid();
      await expect.poll(() => chromiumsOf(host).some(isFrozen)).toBe(true);
      process.kill(host, 'SIGKILL');
      await expect.poll(hostPid).toBeNull();
    }
    await killOnceFrozen();
    expect(await whoAmI()).toEqual(SIGNED_IN);
    await agent.evaluate(CLEAR_STORAGE);
    await killOnceFrozen();
    expect(await whoAmI()).toEqual({ ...SIGNED_IN, local: null, indexed: null });
  },
);

test.each(ISOLATIONS)(
  'in %s isolation, SIGTERM to the host and all its processes saves storage',
  { tags: 'linux' },
  async (name) => {
    const { whoAmI, hostPid, kept } = await signedIn(true, { PORTHOLE_ISOLATION: name, PORTHOLE_SUSPEND_MS: '600000' });
    const host = await hostPid();
    // The last 2 s of cookies, and the last second of localStorage, may be lost.
    await expect.poll(() => existsSync(join(kept, 'cookies'))).toBe(true);
    await expect.poll(() => localStorageOnDisk(host)).toContain(SIGNED_IN.local);
    for (const pid of [host, ...descendantsOf(host)]) if (isAlive(pid)) process.kill(pid, 'SIGTERM');
    await expect.poll(hostPid).toBeNull();
    expect(await whoAmI()).toEqual(SIGNED_IN);
  },
);

test.each(ISOLATIONS)('in %s isolation, turning it on in the file keeps the present sign-in', async (name) => {
  const { edit, whoAmI, kept } = await signedIn(false, { PORTHOLE_ISOLATION: name });
  edit(true);
  expect(await whoAmI()).toEqual(SIGNED_IN);
  expect(readdirSync(kept).sort()).toEqual(['cookies', 'storage']);
});

test('turning it off in the file signs the browser out, and deletes what was kept', async () => {
  const { edit, whoAmI, kept } = await signedIn(true);
  await expect.poll(() => existsSync(kept)).toBe(true);
  edit(false);
  expect([await whoAmI(), existsSync(kept)]).toEqual([SIGNED_OUT, false]);
});

test('turning it off while no host runs deletes what was kept when the workspace is next used', async () => {
  const { agent, porthole, edit, kept } = await signedIn(true);
  await porthole('stop');
  edit(false);
  expect(existsSync(kept)).toBe(true);
  await agent.state();
  await expect.poll(() => existsSync(kept)).toBe(false);
});

test('an emptied settings file turns nothing off, and the agent is told why once', async () => {
  const { agent, home, whoAmI } = await signedIn(true);
  writeFileSync(settingsPath(home), '');
  expect(await agent.call('snapshot')).toMatch(/last good settings stay in force.*settings\.json: the file is empty/);
  expect(await agent.call('window', { action: 'close' })).not.toContain('last good');
  expect(await whoAmI()).toEqual(SIGNED_IN);
});
