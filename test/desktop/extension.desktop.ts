// The extension in a real window, with Chromium's own debugging banner.
import { expect, test } from 'vitest';
import { sharedSetUp } from '../support/clean-up.ts';
import { newProject } from '../support/host.ts';
import { calls, scriptedModel } from '../support/model.ts';
import { personsBrowser } from '../support/own-browser.ts';
import { freePort } from '../support/ports.ts';
import { serve } from '../support/site.ts';
import { newScreen, until } from './screen.ts';

const shared = sharedSetUp(async () => {
  const screen = await newScreen();
  const [site, model, port] = await Promise.all([
    serve({ '/': '<input aria-label="Why">' }),
    scriptedModel(),
    freePort(),
  ]);
  const person = await personsBrowser({ display: screen.DISPLAY });
  const project = newProject({ ...model.env, PORTHOLE_BRIDGE_PORT: String(port) });
  const agent = await project.agent(['--browser', 'mine']);
  await person.pair(port, (await project.porthole('pairing-key')).stdout.trim());
  await until(async () => /Connected/.test(await person.status()));
  await person.open(site.url);
  model.play(calls('fill', { selector: 'input', value: 'Paid twice' }), 'Done.');
  const { run_id } = await agent.json('run', { task: 'Refund it', mode: 'act' });
  return { screen, person, agent, run_id };
});

test("a click on a waiting question's notification opens the side panel", async () => {
  const { screen, person } = shared;
  const panels = () =>
    person.settings.evaluate(() => globalThis.chrome.runtime.getContexts({ contextTypes: ['SIDE_PANEL'] }));
  // With no notification service, Chromium draws its own in the screen's lower right corner, beside its window.
  const windowAt = async (x: number, y: number) =>
    (await screen.xdotool('mousemove', x, y, 'getmouselocation')).split('window:')[1];
  const background = await windowAt(1430, 10);
  await expect.poll(() => windowAt(1250, 910)).not.toBe(background);
  expect(await panels()).toEqual([]);
  await screen.clickAt([1250, 910]);
  await expect.poll(panels).toMatchObject([{ documentUrl: expect.stringMatching(/side-panel/) }]);
});

test('Cancel on the debugging banner stops the run', async () => {
  const { screen, agent, run_id } = shared;
  // This shortcut gives the focus to the banner.
  await screen.xdotool('mousemove', 300, 500, 'click', 1);
  await screen.press('alt+shift+a', 'space');
  await expect
    .poll(() => agent.json('status', { run_id }))
    .toMatchObject({ status: 'aborted', next: expect.stringMatching(/person stopped/) });
});
