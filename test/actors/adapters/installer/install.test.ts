// @module-tag linux
import { readFileSync, statSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { planInstall, runInstall, type Plan } from '../../../../actors/adapters/installer/install.ts';
import type { Machine } from '../../../../actors/adapters/programs/machine.ts';
import { findProgram } from '../../../../actors/adapters/programs/programs.ts';
import { fakeMachine, FC_LIST } from '../../../support/fake-machine.ts';
import { putFile, putProgram } from '../../../support/files.ts';

/** Like apt-get in a fresh container, it knows no package until its lists are updated. */
const APT_GET = `
  [ "$1" = update ] && provide updated && provide var/lib/apt/lists/main_Packages
  [ -e "$ROOT/updated" ] || { echo "E: Unable to locate package $2"; exit 100; }
  [ -e "$ROOT/unavailable/$2" ] && { echo "E: Package '$2' has no installation candidate"; exit 100; }
  case "$1 $2" in
    'install chromium') provide usr/lib/chromium/chromium ;;
    'install nats-server') provide usr/sbin/nats-server ;;
    'install bubblewrap') provide usr/bin/bwrap ;;
    'install fonts-'*) provide usr/share/fonts/All.ttf ;;
    satisfy*) provide libraries ;;
    download*) touch "$2.deb" ;;
  esac`;
const DPKG = `for file in sbin/nats-server bin/bwrap share/fonts/All.ttf; do install -D -m 755 /dev/null "$3/usr/$file"; done`;
const SUDO_WITH_PASSWORD = '[ "$1" = -n ] && exit 1; exec "$@"';

async function debian(traits: Partial<Machine> = {}) {
  const fake = await fakeMachine(traits);
  fake.command('apt-get', APT_GET);
  fake.command('dpkg', DPKG);
  fake.command('fc-list', FC_LIST);
  const plan = (canAskPassword = false) => planInstall(fake.places, { canAskPassword, machine: fake.machine });
  const commandsRun = () => fake.commandsRun().filter((line) => !line.startsWith('fc-list'));
  return { ...fake, plan, commandsRun };
}

const firstMethods = ({ steps }: Plan) =>
  Object.fromEntries(steps.map(({ requirement, methods }) => [requirement, methods[0].description]));

describe('with apt', () => {
  test('root gets every package, after one update of the empty lists', async () => {
    const { plan, commandsRun } = await debian();
    expect(await runInstall(await plan())).toEqual([]);
    expect(commandsRun().map((line) => line.split(' --')[0])).toEqual([
      'apt-get update',
      'apt-get install chromium',
      'apt-get install nats-server',
      'apt-get install bubblewrap',
      expect.stringMatching(/^apt-get install fonts-wqy-microhei fonts-lohit-deva .*fonts-noto-color-emoji/),
    ]);
    expect((await plan()).steps).toEqual([]);
  });

  test('stale lists are updated once an install has failed with them', async () => {
    const { plan, at, commandsRun } = await debian();
    putFile(at('var/lib/apt/lists/main_Packages'), '');
    expect(await runInstall(await plan())).toEqual([]);
    expect(
      commandsRun()
        .slice(0, 3)
        .map((line) => line.split(' ')[1]),
    ).toEqual(['install', 'update', 'install']);
  });

  test('a plan gives sizes, and installs nothing', async () => {
    const { plan, commandsRun } = await debian();
    expect((await plan()).steps.map(({ aboutBytes }) => aboutBytes > 0)).toEqual([true, true, true, true]);
    expect(commandsRun()).toEqual([]);
  });

  test('under systemd nats-server is unpacked, so that no service starts', async () => {
    const { plan, at } = await debian();
    putFile(at('run/systemd/system/unit'), '');
    expect(firstMethods(await plan())['nats-server']).toContain('unpack');
  });

  test('a user without sudo gets working programs and fonts in the cache', async () => {
    const { plan, at, places, machine, commandsRun } = await debian({ isSuperuser: false });
    expect(await runInstall(await plan())).toEqual([]);
    expect(findProgram('bubblewrap', places, machine)).toBe(at('cache/bubblewrap/bwrap'));
    expect(commandsRun()).toContainEqual(expect.stringMatching(/^apt-get update -o Dir::State::Lists=.*cache/));
  });

  test('sudo with a password is planned only when someone can type it', async () => {
    const { plan, command } = await debian({ isSuperuser: false });
    command('sudo', SUDO_WITH_PASSWORD);
    expect(firstMethods(await plan(true)).chromium).toBe('sudo apt-get install chromium');
    expect(firstMethods(await plan(false)).chromium).toContain('download');
    expect(await runInstall(await plan(true))).toEqual([]);
  });

  test('sudo without a password needs no terminal', async () => {
    const { plan, command } = await debian({ isSuperuser: false });
    command('sudo', 'shift; exec "$@"');
    expect(firstMethods(await plan(false)).chromium).toBe('sudo apt-get install chromium');
    expect(await runInstall(await plan(false))).toEqual([]);
  });

  test('Ubuntu gets a download instead of its snap, with the libraries that it lacks', async () => {
    const { plan, at, command, commandsRun } = await debian();
    putFile(at('etc/os-release'), 'NAME="Pop!_OS"\nID=pop\nID_LIKE="ubuntu debian"\n');
    putProgram(at('snap/bin/chromium'));
    command('ldd', '[ -e "$ROOT/libraries" ] || echo "  libnss3.so => not found"');
    expect(await runInstall(await plan())).toEqual([]);
    expect(commandsRun()).toContainEqual(expect.stringContaining('satisfy libnss3 (>= 2:3.35), libgbm1 --yes'));
    expect(commandsRun()).not.toContainEqual(expect.stringContaining('install chromium'));
  });

  test('a package that is not available falls back to the download', async () => {
    const { plan, at, places, machine } = await debian();
    putFile(at('unavailable/nats-server'), '');
    expect(await runInstall(await plan())).toEqual([]);
    expect(findProgram('nats-server', places, machine)).toBe(at('cache/nats-server/nats-server'));
  });

  test("a failure to install bubblewrap is not fatal, and quotes apt's error", async () => {
    const { plan, at } = await debian();
    putFile(at('unavailable/bubblewrap'), '');
    const [shortfall, ...others] = await runInstall(await plan());
    expect(others).toEqual([]);
    expect(shortfall).toMatchObject({ requirement: 'bubblewrap', fatal: false });
    expect(shortfall?.failures[0]).toContain('no installation candidate');
  });

  test('a failure to install fonts is not fatal, and names the scripts that have none', async () => {
    const { plan, at } = await debian();
    putFile(at('unavailable/fonts-wqy-microhei'), '');
    const problem = expect.stringMatching(/^There is no font for Han, .*Sinhala, Thai, Emoji,/);
    expect(await runInstall(await plan())).toMatchObject([{ requirement: 'fonts', fatal: false, problem }]);
  });

  test('cancelling ends the package manager', async () => {
    const { plan, command } = await debian();
    command('apt-get', 'echo working; exec tail -f /dev/null');
    const cancel = new AbortController();
    const run = runInstall(await plan(), {
      signal: cancel.signal,
      onProgress: ({ kind }) => kind === 'output' && cancel.abort(),
    });
    await expect(run).rejects.toMatchObject({ code: 'CANCELLED' });
  });
});

describe('where AppArmor restricts user namespaces', () => {
  /** Only the copy of bubblewrap works, and only once its profile is loaded. */
  async function ubuntu() {
    const fake = await debian({ isSuperuser: false });
    putFile(fake.at('etc/os-release'), 'ID=ubuntu\nID_LIKE=debian\n');
    putFile(fake.at('proc/sys/kernel/apparmor_restrict_unprivileged_userns'), '1\n');
    putProgram(fake.at('snap/bin/chromium'));
    fake.command('apparmor_parser', 'provide loaded');
    fake.command(
      'bwrap',
      `case "$0" in */porthole/bwrap-*) [ -e "$ROOT/loaded" ] && exit;; esac
       echo "bwrap: setting up uid map: Permission denied" >&2; exit 1`,
    );
    return fake;
  }

  test('with sudo, a copy of bubblewrap gets a profile, and a download replaces the snap', async () => {
    const { plan, at, command, places, machine } = await ubuntu();
    command('sudo', 'shift; PATH="$ROOT/usr/bin:$PATH"; exec "$@"');
    expect(await runInstall(await plan())).toEqual([]);
    const copy = findProgram('bubblewrap', places, machine);
    expect([dirname(copy), statSync(copy).mode & 0o777]).toEqual([at('usr/local/lib/porthole'), 0o750]);
    expect(readFileSync(at('etc/apparmor.d/porthole-bwrap'), 'utf8')).toContain(`"${dirname(copy)}/bwrap-*"`);
    expect(findProgram('chromium', places, machine)).toBe(at('cache/chromium/chrome'));
    expect((await plan()).steps).toEqual([]);
  });

  test('without sudo, the snap is kept, since a download could not start', async () => {
    const { plan, at, places, machine } = await ubuntu();
    expect(await runInstall(await plan())).toMatchObject([{ requirement: 'apparmor', fatal: false }]);
    expect(findProgram('chromium', places, machine)).toBe(at('snap/bin/chromium'));
  });
});

test("on macOS, Chrome for Testing is downloaded even beside the person's Chrome", async () => {
  const { machine, places, at, command } = await fakeMachine({ platform: 'darwin' });
  command('brew');
  putProgram(at('Applications/Google Chrome.app/Contents/MacOS/Google Chrome'));
  expect(firstMethods(await planInstall(places, { canAskPassword: true, machine }))).toEqual({
    chromium: expect.stringContaining('download Chrome for Testing'),
    'nats-server': 'brew install nats-server',
  });
});

test('winget is found though it is an alias, which `stat` cannot follow', async () => {
  const { machine, places, at, command } = await fakeMachine({ platform: 'win32' });
  command('other');
  symlinkSync(at('out of reach'), at('usr/bin/winget.exe'));
  expect(firstMethods(await planInstall(places, { canAskPassword: true, machine })).chromium).toContain('winget');
});

test.each([
  ['linux', 'dnf', 'install --assumeyes chromium'],
  ['linux', 'pacman', '--sync --needed --noconfirm chromium'],
  ['linux', 'apk', 'add --no-cache chromium'],
  ['linux', 'zypper', '--non-interactive install chromium'],
  ['win32', 'winget.exe', 'install --accept-package-agreements --accept-source-agreements --exact --id Google.Chrome'],
] as const)('on %s, %s installs the browser', async (platform, manager, args) => {
  const { machine, places, command, commandsRun } = await fakeMachine({ platform });
  command(manager, 'provide usr/bin/chrome; provide usr/bin/chrome.exe');
  const shortfalls = await runInstall(await planInstall(places, { canAskPassword: true, machine }));
  expect(commandsRun()[0]).toBe(`${manager} ${args}`);
  expect(shortfalls.map(({ requirement }) => requirement)).not.toContain('chromium');
});

test('a package manager that succeeds without installing anything counts as failed', async () => {
  const { machine, places, command } = await fakeMachine({ arch: 'riscv64' });
  command('dnf');
  const [shortfall] = await runInstall(await planInstall(places, { canAskPassword: false, machine }));
  expect(shortfall).toMatchObject({
    requirement: 'chromium',
    fatal: true,
    failures: [expect.stringContaining('not there')],
  });
});

test('a downloaded Chrome that lacks libraries is fatal, and they are named', async () => {
  const { machine, places, command } = await fakeMachine();
  command('ldd', 'echo "  libgbm.so.1 => not found"');
  const [shortfall] = await runInstall(await planInstall(places, { canAskPassword: false, machine }));
  expect(shortfall).toMatchObject({ fatal: true, problem: 'Chrome cannot start without libgbm.so.1.' });
});
