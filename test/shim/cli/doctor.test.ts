// @module-tag linux
import { rm } from 'node:fs/promises';
import { expect, test } from 'vitest';
import type { Machine } from '../../../actors/adapters/programs/machine.ts';
import { diagnose } from '../../../shim/cli/doctor/doctor.ts';
import { gatherFacts, type Facts } from '../../../shim/cli/doctor/facts.ts';
import { newUser } from '../../support/command.ts';
import { fakeMachine, FC_LIST } from '../../support/fake-machine.ts';
import { putFile, putProgram } from '../../support/files.ts';

const MAC_CHROME = 'cache/chromium/Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing';
const REFUSING_BWRAP = '[ "$1" = --version ] || { echo "bwrap: Operation not permitted" >&2; exit 1; }';

async function healthyMachine(traits: Partial<Machine> = {}) {
  const fake = await fakeMachine({ isSuperuser: false, ...traits });
  fake.command('chromium', 'echo Chromium 150.0.1.2');
  putProgram(fake.at(MAC_CHROME), 'echo Google Chrome for Testing 150.0.1.2');
  fake.command('nats-server', 'echo nats-server: v2.10.1');
  fake.command('bwrap', 'echo bubblewrap 0.8.0');
  fake.command('fc-list', FC_LIST);
  putFile(fake.at('usr/share/fonts/All.ttf'), '');
  const problems = async (facts: Partial<Facts> = {}) =>
    (await diagnose({ ...(await gatherFacts(fake.machine)), ...facts })).flatMap((finding) =>
      finding.status === 'ok' ? [] : [`${finding.status} ${finding.name}: ${finding.detail} ${finding.mend}`],
    );
  return { ...fake, problems };
}

const only = (pattern: RegExp) => [expect.stringMatching(pattern)];

test.each(['linux', 'darwin'] as const)('a healthy %s machine has no problems', async (platform) => {
  expect(await (await healthyMachine({ platform })).problems()).toEqual([]);
});

test('an old Node fails, and missing fonts are a warning', async () => {
  const { problems } = await healthyMachine();
  expect(await problems({ nodeVersion: '20.9.0' })).toEqual(only(/^failure node: .*Install Node 20\.19/));
  for (const nodeVersion of ['21.7.3', '22.2.0'])
    expect(await problems({ nodeVersion })).toEqual(only(/^failure node: .*Install Node 22\.12/));
  for (const nodeVersion of ['20.19.0', '22.12.0', '24.0.0']) expect(await problems({ nodeVersion })).toEqual([]);
  expect(await problems({ scriptsWithoutFont: ['Han', 'Thai'] })).toEqual(
    only(/^warning fonts: .*for Han, Thai, .* install$/),
  );
});

test('a VM image from before the fonts were added is a warning that names the scripts', async () => {
  const { problems } = await healthyMachine();
  const image = { chromium: '150', accelerator: 'kvm', builtAt: new Date().toISOString() };
  expect(await problems({ vm: { qemu: 'qemu', image } })).toEqual(only(/^warning vm: .*no font for Han, .*--refresh$/));
});

test('on an empty machine, each missing program comes with the command that installs it', async () => {
  const findings = await diagnose(await gatherFacts((await fakeMachine({ isSuperuser: false })).machine));
  const mend = expect.stringMatching(/ install$/);
  expect(findings.filter(({ status }) => status !== 'ok')).toMatchObject([
    { name: 'chromium', status: 'failure', mend },
    { name: 'nats-server', status: 'failure', mend },
    { name: 'bubblewrap', status: 'warning', mend },
    { name: 'fonts', status: 'warning', mend },
  ]);
});

test('a Chromium that does not run is quoted, and the libraries that it lacks are named', async () => {
  const { problems, command } = await healthyMachine();
  command('chromium', 'echo Illegal instruction; exit 132');
  expect(await problems()).toEqual(only(/^failure chromium: .*Illegal instruction/));
  command('ldd', 'echo "libnss3.so => not found"; echo "libc.so.6 => /lib/libc.so.6"');
  expect(await problems()).toEqual(only(/^failure chromium: .*cannot start without libnss3\.so\. /));
});

test('a snap Chromium is a warning', async () => {
  const { problems, machine, at } = await healthyMachine();
  machine.env.PORTHOLE_CHROMIUM = putProgram(at('snap/bin/chromium'));
  expect(await problems()).toEqual(only(/^warning chromium: .*snap.*Unset the setting/));
});

test("on macOS, having only the person's own browser is a warning", async () => {
  const { problems, at } = await healthyMachine({ platform: 'darwin' });
  await rm(at(MAC_CHROME));
  expect(await problems()).toEqual(only(/^warning chromium: .*Dock icon.*Chrome for Testing.* install$/));
});

test.each([
  ['cannot run Node', 'echo "sh: 1: /brew/bin/node: not found" >&2; exit 77', /this Node does not run.*nodejs\.org/],
  [
    'may nest a namespace but not write its id maps',
    'case "$*" in *--map-root-user*) echo "unshare: write failed /proc/self/uid_map: Operation not permitted" >&2; exit 1;; esac',
    /^warning namespaces: .*uid_map/,
  ],
])('a sandbox that %s counts as none', async (_, script, diagnosis) => {
  const { problems, command } = await healthyMachine();
  command('bwrap', `[ "$1" = --version ] && exit; ${script}`);
  expect(await problems()).toEqual(only(diagnosis));
});

test('an old nats-server is a warning', async () => {
  const { problems, command } = await healthyMachine();
  command('nats-server', 'echo nats-server: v2.1.9');
  expect(await problems()).toEqual(only(/^warning nats-server: .*2\.1\.9/));
});

test.each([
  ['proc/sys/user/max_user_namespaces', '0', /sysctl -w user\.max_user_namespaces=/],
  ['proc/sys/kernel/unprivileged_userns_clone', '0', /sysctl -w kernel\.unprivileged_userns_clone=1/],
  ['proc/sys/kernel/apparmor_restrict_unprivileged_userns', '1', /AppArmor.*sudo can add a profile.* install$/],
  ['proc/sys/kernel/osrelease', '4.4.0-19041-Microsoft', /wsl --set-version/],
  ['proc/sys/kernel/osrelease', '6.6.87.2-microsoft-standard-WSL2', /Operation not permitted.*dmesg/],
  ['.dockerenv', '', /container.*--security-opt/],
])('%s at "%s" is blamed only when a sandbox really fails', async (file, value, diagnosis) => {
  const { problems, command, at } = await healthyMachine();
  putFile(at(file), `${value}\n`);
  expect(await problems()).toEqual([]);
  command('bwrap', REFUSING_BWRAP);
  expect(await problems()).toEqual(only(diagnosis));
});

test('no sandbox is a failure only when one was asked for by name', async () => {
  const { problems, command, machine } = await healthyMachine();
  command('bwrap', REFUSING_BWRAP);
  expect(await problems()).toEqual(only(/^warning namespaces/));
  machine.env.PORTHOLE_ISOLATION = 'sandbox';
  expect(await problems()).toEqual(only(/^failure namespaces/));
  machine.platform = 'darwin';
  expect(await problems()).toEqual(only(/^failure bubblewrap: .*only on Linux/));
});

test('root with no sandbox is a failure that gives the command, until process is chosen by name', async () => {
  const { problems, command, machine } = await healthyMachine({ isSuperuser: true });
  command('bwrap', REFUSING_BWRAP);
  expect(await problems()).toContainEqual(expect.stringMatching(/^failure isolation: .*config set isolation process$/));
  machine.env.PORTHOLE_ISOLATION = 'process';
  expect(await problems()).toEqual(only(/^warning namespaces/));
});

test('wrong settings fail without stopping the other checks', async () => {
  const { problems, at } = await healthyMachine();
  putFile(at('home/settings.json'), '{"netwrk": "open"}');
  expect(await problems()).toEqual(only(/^failure settings: .*Did you mean "network"/));
});

test('a home that cannot be made fails', async () => {
  const { problems, machine, at } = await healthyMachine();
  machine.env.PORTHOLE_HOME = `${putFile(at('file'), '')}/home`;
  expect(await problems()).toContainEqual(expect.stringMatching(/^failure home: .*is not a folder.*PORTHOLE_HOME/));
});

test('a VM that is asked for needs its image, and an old image is a warning', async () => {
  const { problems, machine } = await healthyMachine();
  const image = { chromium: '150', accelerator: 'kvm', builtAt: '2020-01-01T00:00:00Z' };
  expect(await problems({ vm: { qemu: 'qemu', image } })).toEqual(only(/^warning vm: .*--refresh$/));
  machine.env.PORTHOLE_ISOLATION = 'vm';
  expect(await problems()).toEqual(only(/^failure vm: .* install --vm$/));
});

test('a Chromium that tells its version but shows no page fails, with its own error', () => {
  const { porthole, home } = newUser();
  const PORTHOLE_CHROMIUM = putProgram(
    `${home}/bin/chromium`,
    '[ "$1" = --version ] || { echo no display >&2; exit 3; }',
  );
  expect(porthole(['doctor'], { PORTHOLE_CHROMIUM })).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^failure +page .*no display/m),
  });
});

test('the command passes on this machine, and fails when a check does', () => {
  const { porthole } = newUser();
  expect(porthole(['doctor'])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^ok +chromium +\d+\..*^ok +page +loaded/ms),
  });
  const { status, stdout } = porthole(['doctor', '--json'], { PORTHOLE_CHROMIUM: '/nowhere' });
  expect(status).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({
    ok: false,
    checks: expect.arrayContaining([expect.objectContaining({ name: 'chromium', status: 'failure' })]),
  });
});
