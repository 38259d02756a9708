import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { sharedSetUp } from '../../support/clean-up.ts';
import { putProgram } from '../../support/files.ts';
import { newProject } from '../../support/host.ts';
import { atPanel, controlsOf, newPerson } from '../../support/person.ts';
import { serve } from '../../support/site.ts';

/** A `BROWSER` that only notes the address that it is given. */
function fakeBrowser(project) {
  const file = join(project.folder, 'address');
  project.env.BROWSER = putProgram(
    join(project.folder, 'browser'),
    `echo "$1" > '${file}.new'; mv '${file}.new' '${file}'`,
  );
  return async () => {
    await expect.poll(() => existsSync(file)).toBe(true);
    return readFileSync(file, 'utf8').trim();
  };
}

describe('the app', () => {
  const shared = sharedSetUp(() =>
    atPanel({
      '/': '<body style="background: red">',
      '/blue': '<body style="background: blue">',
    }),
  );
  const select = (name: string) =>
    shared.person
      .getByRole('navigation')
      .getByRole('button', { name: new RegExp(`^${name}`) })
      .click();

  beforeEach(async () => {
    await select('checkout');
    await expect.poll(shared.colourAt).toBe('100');
  });

  test("selecting another workspace shows its browser, and none of the first one's tabs", async () => {
    const { project, person, site } = shared;
    await project.porthole('call', 'navigate', `${site.url}/blue`, '--workspace', 'blog');
    await select('blog');
    await expect.poll(shared.colourAt).toBe('001');
    expect(
      await person
        .getByRole('group', { name: 'Tabs' })
        .getByRole('button', { name: /^Close/ })
        .count(),
    ).toBe(0);
  });

  test('the panel is hidden while its session sleeps', async () => {
    await shared.button('Put checkout to sleep').click();
    await expect.poll(() => shared.view.isVisible()).toBe(false);
    await shared.button('Wake checkout').click();
    await expect.poll(() => shared.view.isVisible()).toBe(true);
  });

  test('creating a session hides the panel, and shows how to connect an agent', async () => {
    const { person, view, button, sees } = shared;
    await person.getByRole('group', { name: 'shop' }).getByRole('button', { name: 'New session' }).click();
    await expect.poll(() => view.isVisible()).toBe(false);
    await person.getByLabel('Session name').fill('review');
    await button('Create').click();
    await sees('--session=review');
  });
});

test(
  'porthole open shows a URL, with an address that works once, and says what to do where there is no screen',
  { tags: 'posix' },
  async () => {
    const project = newProject();
    const [site, person] = await Promise.all([serve({ '/': '<body style="background: red">' }), newPerson()]);
    expect((await project.porthole('open')).stdout).toMatch(/Open this address.*http:\/\/127\.0\.0\.1:\d+\/#.*ssh -L/s);

    const opened = fakeBrowser(project);
    expect((await project.porthole('open', site.url)).stdout).toContain('Opened the panel');
    await person.goto(await opened());
    await expect.poll(controlsOf(person).colourAt).toBe('100');
    expect(person.url()).not.toContain('#');
    await person.reload();
    await expect.poll(controlsOf(person).colourAt).toBe('100');

    const latecomer = await newPerson();
    await latecomer.goto(await opened());
    await latecomer.getByText('This address opens nothing').waitFor();

    Object.assign(project.env, { DISPLAY: ':99', PORTHOLE_CHROMIUM: project.env.BROWSER });
    await project.porthole('open');
    expect(await opened()).toMatch(/^--app=http:\/\/127\.0\.0\.1:\d+\/#./);
  },
);

test('the demo plays in the app, opens its report, and stays until it is interrupted', { tags: 'posix' }, async () => {
  const project = newProject();
  const opened = fakeBrowser(project);
  const { child, output } = project.start('demo', '--open');
  const person = await newPerson();
  await person.goto(await opened());
  await controlsOf(person).sees('Failed request: POST /api/welcome-mail 500');
  await expect.poll(() => output.stdout).toContain('Ctrl+C');
  await person.goto(await opened());
  await person.getByRole('heading', { name: 'Sign up for Harbour' }).waitFor();
  expect(child.exitCode).toBe(null);
  child.kill('SIGINT');
  await expect.poll(() => child.exitCode).toBe(0);
});

test('the example host app shows the browser of the agent that it configures, on an origin of its own', async () => {
  const project = newProject();
  const example = fileURLToPath(new URL('../../../docs/examples/host-app.mjs', import.meta.url));
  const app = spawn(process.execPath, [example], { env: project.env, stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void app.kill());
  let output = '';
  app.stdout.on('data', (chunk) => (output += chunk));
  const pages = {
    '/': `<body style="background: red"><input type="file" style="position: fixed; inset: 0; width: 100%; height: 40%" onchange="document.title = files[0].name">`,
  };
  const [site, person] = await Promise.all([serve(pages), newPerson()]);
  await expect.poll(() => output).toMatch(/server: .*\n/);
  const { args, env } = JSON.parse(/server: (.*)/.exec(output)[1]);
  const agent = await project.agent(args.slice(2), env);
  const { view, button, colourAt } = controlsOf(person);

  await person.goto(/Open (\S+)/.exec(output)[1]);
  await agent.goto(site.url);
  await expect.poll(colourAt).toBe('100');
  await expect.poll(() => output).toContain('first-chat: navigate');
  const [chooser] = await Promise.all([person.waitForEvent('filechooser'), view.click({ position: { x: 20, y: 10 } })]);
  await chooser.setFiles({ name: 'a.json', mimeType: 'application/json', buffer: Buffer.from('{}') });
  await expect.poll(() => agent.evaluate('document.title')).toBe('a.json');

  await button('Settings').click();
  await button('Enter full screen').click();
  await expect.poll(() => person.evaluate(() => document.fullscreenElement?.localName)).toBe('porthole-panel');
  await person.keyboard.press('Control+Alt+b');
  await expect.poll(() => person.evaluate(() => document.fullscreenElement)).toBe(null);
});
