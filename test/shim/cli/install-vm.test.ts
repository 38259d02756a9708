// @module-tag linux
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { planVm, runVmPlan } from '../../../actors/adapters/installer/vm/install-vm.ts';
import { hasFastVm } from '../../../actors/adapters/sidecar/microvm/available.ts';
import { installedImage } from '../../../actors/adapters/sidecar/microvm/image.ts';
import version1 from '../../fixtures/vm-image-v1.json' with { type: 'json' };
import { fakeMachine } from '../../support/fake-machine.ts';
import { putFile, putProgram, scratchFolder } from '../../support/files.ts';
import { newProject } from '../../support/host.ts';
import { serve } from '../../support/site.ts';

const QEMU = `qemu-system-${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}`;
const MANIFEST = { ...version1['image.json'], arch: process.arch };

/** A stand-in for QEMU, whose Chromium answers only with that accelerator. */
const bootsWith = (accelerator) =>
  `case "$*" in *"-accel ${accelerator} "*) printf '{"id":1}\\0' >&3; exec cat <&4 >/dev/null ;; esac
   echo no such accelerator >&2; exit 1`;

function imageFile(manifest = {}, tamper = (_folder) => undefined) {
  const folder = scratchFolder();
  putFile(join(folder, 'image.json'), JSON.stringify({ ...MANIFEST, ...manifest }));
  for (const name of ['kernel', 'initrd', 'root.img', 'extra']) putFile(join(folder, name), name);
  tamper(folder);
  execFileSync('tar', ['-czf', 'image.tgz', ...readdirSync(folder)], { cwd: folder });
  return join(folder, 'image.tgz');
}

function machineWithQemu() {
  const [programs, cache] = [scratchFolder(), scratchFolder()];
  const qemu = (script) => putProgram(join(programs, QEMU), script);
  qemu(bootsWith('tcg'));
  const project = newProject({ PATH: `${programs}:${process.env.PATH}`, PORTHOLE_CACHE: cache });
  const install = (...flags) => project.porthole('install', '--vm', ...flags);
  const kept = () => readdirSync(cache).filter((name) => name !== 'code');
  return { ...project, cache, qemu, install, kept: () => kept().sort() };
}

test('an image is installed only with consent, from a URL too, and can be exported and removed', async () => {
  const { install, cache, kept, agent, folder } = machineWithQemu();
  const site = await serve({ '/i': (_, response) => response.end(readFileSync(imageFile())) });
  const asked = await install('--image', `${site.url}/i`);
  expect([asked.status, asked.stdout, site.requests]).toEqual([1, expect.stringContaining('1.1 GB'), []]);
  const wantsVm = await agent([], { PORTHOLE_ISOLATION: 'vm' });
  await expect(wantsVm.goto('about:blank')).rejects.toThrow(/^BROWSER_NOT_INSTALLED: .*install --vm/);

  expect((await install('--image', `${site.url}/i`, '--yes')).stdout).toContain('can only emulate');
  expect(existsSync(join(cache, 'vm/extra'))).toBe(false);
  expect(await (await agent()).json('window', { action: 'status' })).toMatchObject({ isolation: 'sandbox' });
  await install('--export', 'copy.tgz');
  await install('--remove');
  expect(kept()).toEqual([]);
  expect(await install('--image', join(folder, 'copy.tgz'), '--yes')).toMatchObject({ status: 0 });
});

test('an image that is wrong, does not boot or is interrupted leaves the old one, and nothing else', async () => {
  const { install, kept, qemu, start } = machineWithQemu();
  await install('--image', imageFile(), '--yes');
  const before = kept();
  const refusalOf = async (file) => (await install('--image', file, '--yes')).stderr;
  const linked = (folder) => {
    rmSync(join(folder, 'kernel'));
    symlinkSync('initrd', join(folder, 'kernel'));
  };
  expect(await refusalOf(imageFile({ version: 2 }))).toContain('a newer Porthole made it');
  expect(await refusalOf(imageFile({}, linked))).toContain('kernel is not a plain file');
  qemu(bootsWith('nothing'));
  expect(await refusalOf(imageFile())).toContain('QEMU exited with code 1: no such accelerator');

  qemu('exec cat <&4 >/dev/null');
  const { child, output } = start('install', '--image', imageFile(), '--yes');
  await expect.poll(() => output.stdout).toContain('Booting');
  child.kill('SIGINT');
  await expect.poll(() => output.stderr).toMatch(/^CANCELLED/);
  expect(kept()).toEqual(before);
});

test('two installs at once leave a whole image', async () => {
  const { install, cache } = machineWithQemu();
  const both = await Promise.all(['1', '2'].map((chromium) => install('--image', imageFile({ chromium }), '--yes')));
  expect(both.map(({ status }) => status)).toEqual([0, 0]);
  expect(installedImage(cache).chromium).toMatch(/^[12]$/);
  expect(readdirSync(join(cache, readlinkSync(join(cache, 'vm'))))).toHaveLength(5);
});

test.each([
  ['hvf', true],
  ['tcg', false],
])('where a timed boot works with %s, that auto takes the VM is %s', async (accelerator, isTaken) => {
  const { machine, command, places } = await fakeMachine({ platform: 'darwin', arch: process.arch });
  command(QEMU, bootsWith(accelerator));
  command('tar', 'exec tar "$@"');
  const steps = await planVm(machine, { needsImage: true, source: imageFile(), canAskPassword: false });
  await runVmPlan(steps, {
    ...places,
    machine,
    settings: {},
    signal: new AbortController().signal,
    report: () => undefined,
  });
  expect(hasFastVm(places.cache, machine.env)).toBe(isTaken);
});

test('a machine that cannot build the image is told how to get one', async () => {
  const { machine, at } = await fakeMachine();
  putFile(at('etc/os-release'), 'ID=ubuntu\nID_LIKE=debian\n');
  await expect(planVm(machine, { needsImage: true, canAskPassword: false })).rejects.toThrow(/Only Debian.*--image/);
});

test('an image that version 1 installed still opens', () => {
  const cache = scratchFolder();
  for (const [name, json] of Object.entries({ ...version1, 'image.json': MANIFEST }))
    putFile(join(cache, 'vm', name), JSON.stringify(json));
  expect(installedImage(cache)).toMatchObject({ chromium: '156.0.8078.159', accelerator: 'tcg' });
});
