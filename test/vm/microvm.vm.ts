import { createHash, randomBytes } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { textOf } from '../../protocol/result.ts';
import { cacheFolder } from '../../protocol/config/home.ts';
import { company } from '../support/company.ts';
import { putFile } from '../support/files.ts';
import { newProject } from '../support/host.ts';
import { agentOn } from '../support/internet.ts';
import { controlsOf, newPerson } from '../support/person.ts';
import { commandOf, cpuTicksOf, descendantsOf, isAlive } from '../support/processes.ts';
import { SIGN_IN, SIGNED_IN, signInSite, WHO_AM_I } from '../support/sign-ins.ts';
import { serve } from '../support/site.ts';
import { NOTHING_IN_REACH, reachFromInside } from '../support/isolation-probe.ts';

const PATIENT = { timeout: 300_000 };

function vmProject(variables = {}) {
  const project = newProject({ PORTHOLE_ISOLATION: 'vm', ...variables });
  async function agent(...flags) {
    const { result, state } = await project.agent(flags, { TMPDIR: project.folder });
    async function call(tool, args) {
      const answer = await result(tool, args, PATIENT);
      if (answer.isError) throw new Error(textOf(answer));
      return answer.content[0].text ?? answer.content[0].data;
    }
    const evaluate = async (expression) => JSON.parse(await call('evaluate', { expression, timeout: 120_000 }));
    return { call, evaluate, state, goto: (url) => call('navigate', { url }) };
  }
  const vms = async () => descendantsOf((await project.status()).pid).filter((pid) => /^\S*qemu/.test(commandOf(pid)));
  return { ...project, agent, vms };
}

const scratchOf = (pid) => /-initrd (.*)\/initrd /.exec(commandOf(pid))[1];

test("from inside the VM, the host's files, ports, processes and network are out of reach", async () => {
  expect(await reachFromInside('vm')).toEqual(NOTHING_IN_REACH);
});

test("a VM encodes a recording's video", async () => {
  const [project, site] = [vmProject(), await serve({ '/': '<h1>Dev</h1>' })];
  const agent = await project.agent();
  await agent.call('record', { action: 'start' });
  await agent.goto(site.other);
  expect(await agent.call('record', { action: 'save', path: 'proof' })).toContain('video.webm');
});

test('a VM shows a dev server, moves files both ways, sleeps, wakes on time, and leaves nothing', async () => {
  const project = vmProject({ PORTHOLE_SUSPEND_MS: '2000' });
  const disk = join(cacheFolder(), 'vm/root.img');
  const [bytes, imageBefore] = [randomBytes(3_000_000), statSync(disk).mtimeMs];
  const site = await serve({
    '/': '<title>Dev</title><input type=file><a href=/file>Get</a>',
    '/file': (_, response) => response.setHeader('content-disposition', 'attachment; filename=a.bin').end(bytes),
  });
  const agent = await project.agent();
  expect(await agent.goto(site.other)).toContain('Dev');
  expect(await agent.evaluate('navigator.onLine')).toBe(true);
  expect(Buffer.from(await agent.call('screenshot'), 'base64').toString('latin1', 1, 4)).toBe('PNG');

  putFile(join(project.folder, 'résumé.bin'), bytes);
  await agent.call('upload', { selector: 'input', paths: ['résumé.bin'], timeout: 60_000 });
  const uploaded = await agent.evaluate(`const [file] = document.querySelector('input').files;
    [file.name, ...new Uint8Array(await crypto.subtle.digest('SHA-256', await file.arrayBuffer()))]`);
  expect(uploaded).toEqual(['résumé.bin', ...createHash('sha256').update(bytes).digest()]);
  await agent.call('click', { selector: 'a', timeout: 60_000 });
  const [{ path }] = JSON.parse(await agent.call('downloads', { wait: 120_000 }));
  expect(readFileSync(path).equals(bytes)).toBe(true);

  const [qemu] = await project.vms();
  await expect.poll(agent.state).toBe('suspended');
  let [ticks, stillPolls] = [0, 0];
  const stillFor = () => (stillPolls = ticks === (ticks = cpuTicksOf(qemu)) ? stillPolls + 1 : 0);
  // This is also long enough to notice if the clock is not corrected on resume.
  await expect.poll(stillFor).toBe(40);
  const woken = Date.now();
  expect(await agent.evaluate('Date.now()')).toBeGreaterThan(woken - 2_000);

  const scratch = scratchOf(qemu);
  await agent.call('window', { action: 'close' });
  expect([isAlive(qemu), existsSync(scratch), statSync(disk).mtimeMs]).toEqual([false, false, imageBefore]);
});

test('a spare VM is a boot of its own, and killing the host ends every VM', async () => {
  const project = vmProject();
  const [first, second] = [await project.agent('--workspace', 'a'), await project.agent('--workspace', 'b')];
  const site = await serve({ '/': 'Page' });
  await second.state();
  await first.goto(site.url);
  const random = await first.evaluate('localStorage.mark = crypto.randomUUID()');
  await expect.poll(async () => (await project.status()).spare).toBe('ready');
  const vms = await project.vms();

  await second.goto(site.url);
  expect(await project.vms()).toEqual(vms);
  expect(await second.evaluate('localStorage.mark')).toBeNull();
  expect(await second.evaluate('crypto.randomUUID()')).not.toBe(random);

  const scratches = vms.map(scratchOf);
  process.kill((await project.status()).pid, 'SIGKILL');
  await expect.poll(() => [...vms.filter(isAlive), ...scratches.filter(existsSync)]).toEqual([]);
});

test("a VM trusts the company's authority", async () => {
  const { internet, authority, proxy } = await company();
  const variables = { PORTHOLE_ISOLATION: 'vm', PORTHOLE_PROXY: proxy, PORTHOLE_EXTRA_CA_CERTS: authority };
  const agent = await agentOn(internet, variables);
  expect(textOf(await agent.result('navigate', { url: 'https://shop.example' }, PATIENT))).toContain('Shop');
});

test('sign-ins outlive a VM', async () => {
  const project = vmProject();
  await project.porthole('config', 'set', 'keepSignedIn', 'true', '--yes');
  const [site, agent] = [await signInSite(), await project.agent()];
  await agent.goto(site.url);
  await agent.evaluate(SIGN_IN);
  await agent.call('window', { action: 'close' });
  await agent.goto(site.url);
  expect(await agent.evaluate(WHO_AM_I)).toEqual(SIGNED_IN);
});

test("the person sees and clicks a VM's page in the panel", async () => {
  const project = vmProject();
  const site = await serve({
    '/': `<body style="background: red; height: 100vh" onclick="this.style.background = 'blue'">`,
  });
  await (await project.agent()).goto(site.url);
  const { person, view, colourAt } = controlsOf(await newPerson());
  person.setDefaultTimeout(PATIENT.timeout);
  await person.goto((await project.porthole('open', '--print')).stdout.trim());
  await expect.poll(colourAt).toBe('100');
  await view.click();
  await expect.poll(colourAt).toBe('001');
});
