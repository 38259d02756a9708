import { existsSync, lstatSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Vault } from '../../../../actors/adapters/sign-ins/vault.ts';
import { idOf } from '../../../../protocol/config/ids.ts';
import { newProject } from '../../../support/host.ts';
import { ISOLATIONS } from '../../../support/platform.ts';
import { SIGN_IN, SIGNED_IN, SIGNED_OUT, signInSite, WHO_AM_I } from '../../../support/sign-ins.ts';

async function keepingProject(variables = {}) {
  const project = newProject(variables);
  await project.porthole('config', 'set', 'keepSignedIn', 'true', '--yes');
  const [site, agent] = [await signInSite(), await project.agent()];
  const whoAmI = () => agent.goto(site.url).then(() => agent.evaluate(WHO_AM_I));
  const signIn = () => agent.goto(site.url).then(() => agent.evaluate(SIGN_IN));
  const id = idOf('w', project.folder);
  return { ...project, site, agent, whoAmI, signIn, id, kept: join(project.home, 'sign-ins', id) };
}

test.each(ISOLATIONS)(
  'in %s isolation, cookies and storage outlive a browser and a host, sealed, and only for their workspace',
  async (PORTHOLE_ISOLATION) => {
    const project = await keepingProject({ PORTHOLE_ISOLATION });
    await project.signIn();
    await project.agent.call('window', { action: 'close' });
    expect(await project.whoAmI()).toEqual(SIGNED_IN);
    await project.porthole('stop');

    const files = readdirSync(project.home, { recursive: true }).map((name) => join(project.home, name));
    const holds = (file) => lstatSync(file).isFile() && readFileSync(file).includes('canary');
    expect(files.filter(holds)).toEqual([]);
    expect(await project.whoAmI()).toEqual(SIGNED_IN);
    const other = await project.porthole('call', '--workspace', 'other', 'navigate', `${project.site.url}/cookies`);
    expect([other.status, project.site.lastCookies()]).toEqual([0, '']);
  },
);

test("a named user's sign-ins are not kept, and none is saved to a file", async () => {
  const { agent, site, signIn, whoAmI } = await keepingProject();
  await agent.call('new_tab', { user: 'admin' });
  await signIn();
  await expect(agent.call('storage', { action: 'save', path: 'a.json' })).rejects.toThrow(/^BLOCKED_BY_POLICY/);
  await agent.call('window', { action: 'close' });
  expect(await whoAmI()).toEqual(SIGNED_OUT);
  await agent.call('new_tab', { user: 'admin', url: site.url });
  expect(await agent.evaluate(WHO_AM_I)).toEqual(SIGNED_OUT);
});

test('a frozen browser saves its sign-ins when it is destroyed for being idle', async () => {
  const project = await keepingProject({ PORTHOLE_SUSPEND_MS: '1', PORTHOLE_DESTROY_MS: '3000' });
  await project.signIn();
  await expect.poll(project.agent.state).toBe('absent');
  expect(await project.whoAmI()).toEqual(SIGNED_IN);
});

test('after kill -9, the cookies that were saved as it ran are there, and so is the earlier storage', async () => {
  const project = await keepingProject();
  await project.signIn();
  await project.agent.call('window', { action: 'close' });
  await project.whoAmI();
  await project.agent.evaluate('document.cookie = "late=1"');
  const saved = async () => (await new Vault(project.home, undefined).open(project.id)).cookies.toString();
  await expect.poll(saved).toContain('"late"');
  process.kill((await project.status()).pid, 'SIGKILL');
  await expect.poll(async () => (await project.status()).pid).toBeNull();
  expect(await project.whoAmI()).toEqual({ ...SIGNED_IN, cookies: ['late=1', ...SIGNED_IN.cookies] });
});

test('a damaged archive is an error and stays as it is, until the sign-ins are forgotten', async () => {
  const project = await keepingProject();
  await project.signIn();
  await project.agent.call('window', { action: 'close' });
  const damaged = readFileSync(join(project.kept, 'storage')).subarray(0, -1);
  writeFileSync(join(project.kept, 'storage'), damaged);

  await expect(project.whoAmI()).rejects.toThrow(/^SIGN_INS_UNREADABLE: .* a file is damaged.* forget-sign-ins/);
  expect(readFileSync(join(project.kept, 'storage'))).toEqual(damaged);
  await project.porthole('forget-sign-ins', '--yes');
  expect(await project.whoAmI()).toEqual(SIGNED_OUT);
});

test('forgetting signs a running browser out, and it does not save them again as it closes', async () => {
  const project = await keepingProject();
  await project.signIn();
  expect((await project.porthole('forget-sign-ins')).stderr).toMatch(/will be deleted.*Nothing was changed/s);
  await project.porthole('forget-sign-ins', '--yes');
  expect(existsSync(project.kept)).toBe(false);
  expect(await project.whoAmI()).toEqual(SIGNED_OUT);
});

test('changing the setting warns, and restarts the browser only once that is confirmed', async () => {
  const { porthole, agent: connect, home } = newProject();
  const [site, agent] = [await signInSite(), await connect()];
  await agent.goto(site.url);
  const unconfirmed = await porthole('config', 'set', 'keepSignedIn', 'true');
  expect(unconfirmed).toMatchObject({ status: 1, stderr: expect.stringContaining('prompt injection') });
  expect([await agent.state(), (await porthole('config', 'get', 'keepSignedIn')).stdout]).toEqual([
    'running',
    'false\n',
  ]);

  await porthole('config', 'set', 'keepSignedIn', 'true', '--yes');
  expect(await agent.goto(site.url)).toContain('restarted because keepSignedIn changed');
  await agent.evaluate(SIGN_IN);
  await expect.poll(() => readdirSync(join(home, 'sign-ins'))).toHaveLength(1);
  await porthole('config', 'set', 'keepSignedIn', 'false', '--yes');
  expect(readdirSync(join(home, 'sign-ins'))).toEqual([]);
  await agent.goto(site.url);
  expect(await agent.evaluate(WHO_AM_I)).toEqual(SIGNED_OUT);
});
