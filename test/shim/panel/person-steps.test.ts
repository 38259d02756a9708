import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sharedSetUp } from '../../support/clean-up.ts';
import { atPanel } from '../../support/person.ts';
import { runSpecs } from '../../support/playwright-test.ts';

const SECRET = 'tide-Table-5f3a';
const NAMES = ['name', 'pw', 'size', 'icon', 'remove', 'card', 'bin'] as const;

const shared = sharedSetUp(async () => {
  const scene = await atPanel({
    '/': `<form onsubmit="event.preventDefault(); fetch('/saved'); out.textContent = 'Order saved'">
      <label>Name <input id="name"></label><label>Password <input id="pw" type="password"></label>
      <label>Size <select id="size"><option>Small<option>Large</select></label>
      <button><b id="icon">✓</b> Save</button></form>
      <button id="remove" onclick="if (confirm('Sure?')) out.textContent = 'Removed'">Remove</button>
      <p id="card" draggable="true">Card</p><p id="bin" ondragover="return false" ondrop="out.textContent = 'Binned'">Bin</p>
      <p id="out" role="status"></p>`,
    '/saved': 'Saved',
    '/screen': `<meta name="viewport" content="width=device-width"><h1 id="out"></h1>
      <button style="position: fixed; inset: 0; width: 100%; height: 100%" onclick="out.textContent = 'Width ' + innerWidth + (navigator.maxTouchPoints ? ' by touch' : ' by mouse')">Measure</button>`,
    '/next': '<h1>Next</h1>',
  });
  const points = {};
  for (const name of NAMES) points[name] = await scene.middleOf(`#${name}`);
  return { ...scene, points };
});

const click = (name: (typeof NAMES)[number], options = {}) =>
  shared.person.mouse.click(...shared.points[name], options);
const timeline = () => shared.person.getByRole('log').innerText();
/** Resolves once the timeline's last step has ended with this title. */
const recorded = (title: string) =>
  shared.person.getByRole('article').last().filter({ hasText: title }).getByRole('img', { name: 'Done' }).waitFor();

const sources: string[] = [];

/** Records `work` on a fresh page, and returns the statements of the exported test. */
async function exported(work: () => Promise<unknown>): Promise<string> {
  const { agent, site, project } = shared;
  await agent.goto(site.url);
  await agent.call('record', { action: 'start' });
  await shared.person.getByRole('note').filter({ hasText: 'Recorded' }).waitFor();
  await work();
  const path = `recording-${sources.length}`;
  await agent.call('record', { action: 'stop' });
  await agent.call('record', { action: 'save', path });
  sources.push(readFileSync(join(project.folder, path, 'flow.spec.ts'), 'utf8'));
  return sources.at(-1);
}

test("the person's typing, selects, keys and clicks become a test, with a secret only as a name", async () => {
  const { person } = shared;
  const source = await exported(async () => {
    await click('name');
    await person.keyboard.type('Ann');
    await recorded('Filled textbox "Name"');
    await person.keyboard.type(' Leee');
    await person.keyboard.press('Backspace');
    await person.keyboard.press('Tab');
    await person.keyboard.type(SECRET);
    await click('size');
    await person.getByRole('option', { name: 'Large' }).click();
    await recorded('Selected "Large"');
    await click('icon');
    await recorded('Clicked button "✓ Save"');
  });
  expect(source.match(/\.(click|fill|press|selectOption)\(.*\)/g)).toEqual([
    '.click()',
    ".fill('Ann Lee')",
    ".press('Tab')",
    expect.stringMatching(/^\.fill\(.*PASSWORD/),
    ".selectOption('Large')",
    '.click()',
  ]);
  expect(source).toMatch(/getByRole\('button', \{ name: '✓ Save' }\)\.click\(\)[^]*Order saved/);
  expect(source).not.toContain(SECRET);
  expect(source.match(/await expect.*/g)).toEqual([expect.stringContaining('Order saved')]);
  expect(await timeline()).not.toContain('Ann');
});

test('so do their double clicks, drags, answers to dialogs and navigations', async () => {
  const { person, points, address, site, button } = shared;
  const source = await exported(async () => {
    await person.mouse.dblclick(...points.bin);
    await person.mouse.move(...points.card);
    await person.mouse.down();
    await person.mouse.move(...points.bin, { steps: 5 });
    await person.mouse.up();
    await click('remove');
    await button('OK').click();
    await recorded('Accepted the confirm dialog');
    await address.fill(`${site.url}/next`);
    await address.press('Enter');
    await recorded('Navigated');
    await button('Back').click();
    await recorded('Went back');
  });
  expect(source).toMatch(
    /dblclick\([^]*'Card'[^]*Binned[^]*answerDialogs\(page, true\)[^]*Removed[^]*goto\('\/next'\)[^]*goBack\(\)/,
  );
});

test('the zoom and the device that they choose are in the test', async () => {
  const { person, agent, site, view, button, page } = shared;
  const measure = async (width: number) => {
    await page('innerWidth').toBe(width);
    await view.click();
    await page('out.textContent').toContain(`Width ${width}`);
  };
  const chooseDevice = async (name: string) => {
    await button('More').click();
    await person.getByText(name, { exact: true }).click();
  };
  const source = await exported(async () => {
    await agent.goto(`${site.url}/screen`);
    await measure(640);
    await person.keyboard.press('Control+=');
    await measure(582);
    await person.keyboard.press('Control+0');
    await chooseDevice('Phone');
    await measure(393);
  });
  await chooseDevice('Panel');
  expect(source).toMatch(
    /Width 640 by mouse[^]*setViewportSize\(\{ width: 582[^]*hasTouch: true[^]*Width 393 by touch/,
  );
});

test('those tests pass under the Playwright runner', async () => {
  const results = await runSpecs({ ...sources }, { env: { PASSWORD: SECRET } });
  expect(results, sources.join('\n')).toEqual({ 0: 'passed', 1: 'passed', 2: 'passed' });
});

test('nothing is recorded while the person has control', async () => {
  const { person, button, agent } = shared;
  const source = await exported(async () => {
    await button('Take control').click();
    await button('Hand back').waitFor();
    await click('name');
    await person.keyboard.type('private');
    await button('Hand back').click();
    await agent.call('wait_for', { selector: '#name', value: 'private' });
  });
  expect(source).not.toMatch(/\.(fill|click)\(/);
});
