import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { afterEach, describe, expect, test } from 'vitest';
import { sharedSetUp } from '../../support/clean-up.ts';
import { atPanel, newPerson, newWorkspace } from '../../support/person.ts';
import { coloursIn, openReport } from '../../support/report.ts';
import { serve } from '../../support/site.ts';

const HOSTILE = '</script><img src=/stolen onerror=alert(1)> @octocat';

const PAGES = {
  '/': `<title>Shop</title><body style="background: lime"><button onclick="fetch('/pay', { method: 'POST' })">${HOSTILE.replaceAll('<', '&lt;')}</button>
    <a href="/blue" target="_blank">Help</a>`,
  '/pay': (_, response) => response.writeHead(500).end(HOSTILE),
  '/blue': '<body style="background: blue"><button onclick="window.close()">Done</button>',
  // Whatever is red is a secret. Once it is shown, it keeps moving for a while.
  '/reveal': `<body style="background: lime"><input id="key" type="password" style="position: absolute; top: 60px; font-size: 40px; border: 0">
    <button onclick="key.type = 'text'; location.hash = key.value; key.style.background = 'red'; key.animate({ left: ['0', '500px'] }, 500).onfinish = () => this.after('Still')">Show</button>`,
  '/sign-in': `<body style="background: lime; margin: 0"><div style="height: 100vh" onclick="style.background = style.background ? '' : 'red'"></div>`,
};

describe('a recording', () => {
  const shared = sharedSetUp(async () => ({ ...(await atPanel(PAGES)), reader: await newPerson() }));
  const record = (action, args = {}) => shared.agent.call('record', { action, ...args });
  const folder = (name) => join(shared.project.folder, name);
  async function startAt(path) {
    await record('start');
    await shared.agent.goto(shared.site.url + path);
  }
  afterEach(() => shared.session.stopRecording());

  test('without a start is a report of the steps so far', async () => {
    expect(await record('save', { path: 'plain' })).toMatch(/1\. Opened "http.*no pictures or video/s);
    expect(readdirSync(folder('plain'))).not.toContain('video.webm');
    await openReport(shared.reader, folder('plain'));
    expect(await shared.reader.getByRole('region', { name: 'Verdict' }).innerText()).toContain('no errors seen');
  });

  test('asserts what the last snapshot showed, though the save follows it at once', async () => {
    await startAt('/blue');
    await shared.agent.call('snapshot');
    await record('save', { path: 'last-look' });
    expect(readFileSync(join(folder('last-look'), 'flow.spec.ts'), 'utf8')).toMatch(/expect\(.*'Done'.*toBeVisible/);
  });

  test('is a page that requests nothing, shows page text as text, and plays the step that is chosen', async () => {
    const { agent, reader } = shared;
    await startAt('/');
    await agent.call('click', { selector: 'button' });
    await record('save', { path: 'played', title: HOSTILE });

    const seen = [];
    reader.on('request', (request) => /^(data|blob):|report\.html$/.test(request.url()) || seen.push(request.url()));
    reader.on('console', (message) => seen.push(message.text()));
    await openReport(reader, folder('played'));
    expect(await reader.getByRole('heading', { level: 1 }).innerText()).toBe(HOSTILE);
    expect(await reader.getByRole('region', { name: 'Verdict' }).innerText()).toContain('1 failed request');
    const video = reader.locator('video');
    await expect.poll(() => video.evaluate(({ duration }) => duration > 2 && duration < 20)).toBe(true);
    await reader.getByRole('button', { name: HOSTILE }).click();
    expect(await video.evaluate(({ currentTime }) => currentTime)).toBeGreaterThan(1);
    await reader.locator('[aria-current=step]', { hasText: 'POST /pay 500' }).waitFor();
    expect(seen).toEqual([]);
  });

  test('follows the session into a pop-up and back, and its encoder is no tab', async () => {
    const { agent, reader } = shared;
    await startAt('/');
    const [, tab] = /New tab (\w+)/.exec(await agent.call('click', { selector: 'a' }));
    await agent.call('wait_for', { text: 'Done', tab });
    await agent.call('close_tab', { id: tab });
    await agent.call('hover', { selector: 'a' });
    await record('save', { path: 'pop-up' });
    const { pictures } = await coloursIn(reader, folder('pop-up'));
    expect([pictures[0], pictures[2], pictures.at(-1)].map((colours) => colours.at(0))).toEqual(['g', 'b', 'g']);
    expect(await shared.urls()).toEqual(['/']);
  });

  test('covers a revealed password in every frame and picture, while it moves too', async () => {
    const { agent, reader } = shared;
    await startAt('/reveal');
    await agent.call('fill', { selector: '#key', value: 'rope-ladder-88' });
    await agent.call('click', { selector: 'button' });
    await agent.call('wait_for', { text: 'Still' });
    await agent.call('screenshot', { region: { x: 0, y: 40, width: 400, height: 200 } });
    await record('save', { path: 'secret' });
    const { frames, pictures } = await coloursIn(reader, folder('secret'));
    expect(pictures.length).toBeGreaterThanOrEqual(4);
    expect(new Set([...frames, ...pictures])).toEqual(new Set(['g']));
    for (const name of readdirSync(folder('secret')))
      expect(readFileSync(join(folder('secret'), name), 'latin1')).not.toContain('rope-ladder');
  });

  test('has nothing of the time when the person had control, and says so', async () => {
    const { agent, reader, button, view, colourAt } = shared;
    await startAt('/sign-in');
    await button('Take control').click();
    await button('Hand back').waitFor();
    for (const colour of ['100', '010']) {
      await view.click();
      await expect.poll(colourAt).toBe(colour);
    }
    await button('Hand back').click();
    await agent.call('hover', { selector: 'div' });
    expect(await record('save', { path: 'private' })).toMatch(/: 2 steps.*while the person had control/s);
    expect(new Set((await coloursIn(reader, folder('private'))).frames)).toEqual(new Set(['g']));
  });

  test('replaces only its own files, and writes none if it may not replace one', async () => {
    await startAt('/');
    await record('save', { path: 'twice' });
    expect(await record('save', { path: 'twice' })).toContain('Saved');
    mkdirSync(folder('taken'));
    writeFileSync(join(folder('taken'), 'report.html'), 'Mine');
    await expect(record('save', { path: 'taken' })).rejects.toThrow('overwrite');
    expect(readdirSync(folder('taken'))).toEqual(['report.html']);
    expect(await record('save', { path: 'taken', overwrite: true })).toContain('Saved');
    await expect(record('save', { path: '../outside' })).rejects.toThrow('BLOCKED_BY_POLICY');
    expect(existsSync(folder('../outside'))).toBe(false);
  });

  test("is started, stopped and downloaded by the app's buttons", async () => {
    const { agent, person, button } = shared;
    await startAt('/');
    await record('save', { path: 'earlier' });
    await button('Stop recording').click();
    await button('Record').click();
    await button('Stop recording').waitFor();
    await agent.call('hover', { selector: 'a' });
    const [download] = await Promise.all([person.waitForEvent('download'), button('Save report').click()]);
    const files = unzipSync(readFileSync(await download.path()));
    const name = download.suggestedFilename().replace(/\.zip$/, '');
    expect(Object.keys(files)).toEqual(expect.arrayContaining([`${name}/report.html`, `${name}/video.webm`]));
    expect(Buffer.from(files[`${name}/report.md`]).toString()).toContain('1. Hovered over link `Help`');
  });

  test('has a download address that works once', async () => {
    const url = await shared.session.recordingUrl();
    expect([(await fetch(url)).status, (await fetch(url)).status]).toEqual([200, 404]);
  });
});

test('a recording lets an idle browser go, and a save after the browser has ended has every step', async () => {
  const timings = { suspendMs: 200, destroyMs: 2_500 };
  const [site, { agent, project }, reader] = await Promise.all([serve(PAGES), newWorkspace({ timings }), newPerson()]);
  await agent.call('record', { action: 'start' });
  await agent.goto(site.url);
  await expect.poll(agent.state).toBe('absent');
  await agent.goto(`${site.url}/blue`);
  await agent.call('window', { action: 'close' });
  expect(await agent.call('record', { action: 'save', path: 'proof' })).toContain('The browser ended after step 2.');
  expect(await agent.state()).toBe('absent');
  const { frames } = await coloursIn(reader, join(project.folder, 'proof'));
  expect([frames[0].at(0), frames.at(-1)]).toEqual(['g', 'b']);
});
