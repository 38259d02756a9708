// Porthole audits its own app. The auditor has a host of its own, as no browser may reach its own host's ports.
import { expect, test } from 'vitest';
import { sharedSetUp } from '../../support/clean-up.ts';
import { newProject } from '../../support/host.ts';
import { calls, scriptedModel } from '../../support/model.ts';
import { newWorkspace } from '../../support/person.ts';
import { reply } from '../../support/page.ts';
import { serve } from '../../support/site.ts';

const shared = sharedSetUp(async () => {
  const model = await scriptedModel();
  const [site, { project, workspace }, auditor] = await Promise.all([
    serve({
      '/': `<title>Shop</title><button onclick="fetch('/missing'); console.error('No stock')">Buy</button><a href="/file">File</a>`,
      '/file': reply(200, 'a', { 'content-disposition': 'attachment; filename=a.txt' }),
    }),
    newWorkspace({ variables: model.env }),
    newProject().agent(),
  ]);
  const agent = await project.agent(['--workspace=shop', '--session=checkout', '--tools=all']);
  await agent.goto(site.url);
  await agent.call('new_tab', { url: site.url, user: 'admin' });
  await agent.call('new_tab', { url: site.url });
  for (const selector of ['button', 'a']) await agent.call('click', { selector });
  await agent.result('click', { selector: '#absent', timeout: 1 });
  await auditor.goto(await workspace.appUrl());
  // An entry that is still fading in has less contrast than it ends with.
  await auditor.call('emulate', { reducedMotion: true });
  return { model, agent, auditor };
});

const click = (name: string) => shared.auditor.call('click', { selector: `button "${name}"` });
const press = (key: string) => shared.auditor.call('press_key', { key });
const inPage = (script: string) => shared.agent.result('evaluate', { expression: `void setTimeout(() => ${script})` });
const escape = () => press('Escape');

/** A page that an agent drives is refused without a card, so the person clicks. */
async function askForLocation() {
  await inPage('(onclick = () => ((onclick = null), navigator.geolocation.getCurrentPosition(() => {})))');
  await shared.auditor.call('click', { selector: 'application "Page"' });
}

async function startTask() {
  shared.model.play(calls('click', { selector: 'button' }));
  await shared.agent.call('run', { task: 'Buy it', mode: 'act' });
}

test.each([
  ['the timeline, and More', () => click('More'), 'Reopen closed tab', escape],
  ['Settings', () => click('Settings'), 'Stay signed in', escape],
  ['Site information', () => click('Site information'), 'cross the internet', escape],
  ['Downloads', () => click('Downloads'), 'a.txt', escape],
  ['the find bar', () => click('More').then(() => click('Find in page')), 'Next match', escape],
  ['a note', () => click('Point and write a note'), 'Send', escape],
  ["a page's prompt", () => inPage("prompt('Your name?')"), 'Your name?', () => click('Cancel')],
  ['a permission card', askForLocation, 'Latitude', () => click('Not now')],
  ["a task's question", startTask, 'Allow once', () => click('Stop task')],
  [
    'a handoff',
    () => void shared.agent.result('window', { action: 'handoff', prompt: 'Sign in' }),
    'Hand back',
    () => click('Hand back'),
  ],
])('the app with %s has no accessibility fault, light or dark', async (_, open, text, close) => {
  const { auditor } = shared;
  await open();
  await expect.poll(() => auditor.call('snapshot')).toContain(text);
  const reports = [];
  for (const colorScheme of ['light', 'dark']) {
    await auditor.call('emulate', { colorScheme });
    reports.push(await auditor.call('audit', { checks: ['accessibility'] }));
  }
  await close();
  for (const report of reports) expect(report).toMatch(/^No problems found/);
});

test.each([380, 900])('the app has no accessibility fault in a window of %i px', async (width) => {
  await shared.auditor.call('emulate', { width, height: 700 });
  expect(await shared.auditor.call('audit', { checks: ['accessibility'] })).toMatch(/^No problems found/);
});
