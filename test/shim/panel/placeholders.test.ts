import { zipSync } from 'fflate';
import { expect, onTestFinished, test, vi } from 'vitest';
import * as machines from '../../../actors/adapters/programs/machine.ts';
import { requireProgram } from '../../../actors/adapters/programs/programs.ts';
import { cacheFolder } from '../../../protocol/config/home.ts';
import { CHROME_ZIP, fakeMachine } from '../../support/fake-machine.ts';
import { putFile, putProgram, scratchFolder } from '../../support/files.ts';
import { atPanel, CHROMIUM, controlsOf, newPerson, newWorkspace } from '../../support/person.ts';
import { chromiumsOf, commandOf, descendantsOf } from '../../support/processes.ts';

vi.mock('../../../actors/adapters/programs/machine.ts', { spy: true });

const START_CHROMIUM = `exec '${CHROMIUM}' "$@"`;

/** The person has the app open on a machine without a browser, and an agent has just asked for one. */
async function withoutBrowser() {
  const nats = requireProgram('nats-server', { cache: cacheFolder(), natsServer: process.env.PORTHOLE_NATS_SERVER });
  const fake = await fakeMachine();
  vi.mocked(machines.thisMachine).mockReturnValue(fake.machine);
  onTestFinished(() => void vi.mocked(machines.thisMachine).mockReset());
  fake.files[CHROME_ZIP] = undefined;

  const variables = {
    PORTHOLE_CACHE: fake.places.cache,
    PORTHOLE_NATS_SERVER: nats,
    PORTHOLE_CHROMIUM: '',
    PORTHOLE_ISOLATION: 'process',
  };
  const [{ agent, workspace }, person] = await Promise.all([newWorkspace({ variables }), newPerson()]);
  await person.goto(await workspace.appUrl());
  await expect(agent.goto('about:blank')).rejects.toThrow('BROWSER_NOT_INSTALLED');
  return { ...controlsOf(person), agent, fake };
}

test('a missing browser is offered once', { tags: 'linux' }, async () => {
  const { person, button, sees } = await withoutBrowser();
  await sees('Install the browser?');
  await sees('200 MB');
  expect(await button('Download and install').isEnabled()).toBe(true);
  await button('Not now').click();
  await sees('The browser is not installed');
  await person.reload();
  await sees('The browser is not installed');
});

test(
  'Settings downloads a missing browser with progress, and can retry a failed download',
  { tags: 'linux' },
  async () => {
    const { person, button, sees, agent, fake } = await withoutBrowser();
    const script = Buffer.from(`#!/bin/sh\n${START_CHROMIUM}\n`);
    const zip = zipSync({ 'chrome-linux64/chrome': [script, { os: 3, attrs: 0o100755 * 2 ** 16 }] });
    const half = Math.ceil(zip.length / 2);
    let finish: () => void;
    await button('Not now').click();
    await button('Settings').click();
    await button('Download now').click();
    await sees('HTTP 404');
    fake.files[CHROME_ZIP] = (response) => {
      response.writeHead(200, { 'content-length': zip.length }).write(zip.subarray(0, half));
      finish = () => response.end(zip.subarray(half));
    };
    await button('Try again').click();
    await expect.poll(() => person.getByRole('progressbar').getAttribute('aria-valuenow')).toBe('50');
    expect(await agent.state()).toBe('installing');
    finish();
    await sees('Start browsing');
    expect(await agent.state()).toBe('running');
  },
);

test('a browser that does not start says why, and starts when it is tried again', { tags: 'linux' }, async () => {
  const folder = scratchFolder();
  const program = putProgram(
    `${folder}/browser`,
    `[ -e '${folder}/mended' ] || { echo 'Out of luck' >&2; exit 1; }\n${START_CHROMIUM}`,
  );
  const scene = {
    variables: { PORTHOLE_CHROMIUM: program, PORTHOLE_ISOLATION: 'process' },
    timings: { backoffMs: 50, refillMs: 60_000 },
  };
  const [{ agent, session, workspace }, person] = await Promise.all([newWorkspace(scene), newPerson()]);
  const { button, sees } = controlsOf(person);
  await session.openPanel();
  await person.goto(await workspace.appUrl());
  await sees('Out of luck');
  putFile(`${folder}/mended`, '');
  await button('Try again').click();
  await sees('Start browsing');
  expect(await agent.json('list_tabs')).toHaveLength(1);
});

test(
  'an address that fails, a crashed page, a crashed browser and a host that has gone each say so',
  { tags: 'linux' },
  async () => {
    const { person, host, site, address, button, sees, colourAt } = await atPanel({
      '/': '<body style="background: red">',
      '/drop': (request) => request.destroy(),
    });
    const crash = (kind: RegExp) => {
      const agents = descendantsOf(process.pid).filter((pid) => commandOf(pid).includes('--proxy-server'));
      const own = new Set(agents.flatMap(chromiumsOf).concat(agents));
      for (const pid of own)
        if (/^\S*chrom/i.test(commandOf(pid)) && kind.test(commandOf(pid))) process.kill(pid, 'SIGKILL');
    };
    await address.fill(`${site.url}/drop`);
    await address.press('Enter');
    await sees('Cannot open 127.0.0.1');
    await button('Back').click();
    await expect.poll(colourAt).toBe('100');

    crash(/--type=renderer/);
    await sees('This page crashed');
    await button('Try again').click();
    await person.getByText('This page crashed').waitFor({ state: 'detached' });

    crash(/^(?!.*--type=)/);
    await sees('The browser crashed');
    await sees('Reopen the page');
    await host.close();
    await sees('Reconnecting…');
  },
);

test('staying signed in and forgetting each warn first, and restart the browser', async () => {
  const { person, agent, host, site, button, sees } = await atPanel({ '/': 'Page' });
  const toggle = person.getByRole('switch', { name: 'Stay signed in' });
  const cookies = () => agent.goto(site.url).then(() => agent.evaluate('document.cookie'));
  await agent.evaluate('document.cookie = "who=ada; max-age=600"');
  await button('Settings').click();
  await toggle.click();
  await sees('can then act as you');
  await button('Turn on and restart').click();
  await sees('The browser was restarted for a change to its sign-ins');
  expect(await cookies()).toBe('who=ada');
  await agent.call('window', { action: 'close' });
  expect(await cookies()).toBe('who=ada');

  await button('Settings').click();
  expect(await toggle.isChecked()).toBe(true);
  expect(await button('Copy LAN address').count()).toBe((await host.status()).lanAddress ? 1 : 0);
  await button('Forget sign-ins').click();
  await button('Forget and restart').click();
  await sees('The browser was restarted for a change to its sign-ins');
  expect(await cookies()).toBe('');
});
