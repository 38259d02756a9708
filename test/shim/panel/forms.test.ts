import { mkdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { reply } from '../../support/page.ts';
import { atPanel } from '../../support/person.ts';

const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==',
  'base64',
);

test('the person is asked before a form is sent again, and before a tab with a draft closes', async () => {
  const { person, site, page, clickOn, button, sees, urls } = await atPanel({
    '/': '<form method="post" action="/order"><button>Buy</button></form>',
    '/order': '<textarea oninput="onbeforeunload = () => true"></textarea>',
  });
  const orders = () => site.requests.filter((request) => request === 'POST /order').length;
  await clickOn('button');
  await expect.poll(urls).toEqual(['/order']);
  await person.keyboard.press('F5');
  await sees('Send the form again?');
  expect(orders()).toBe(1);
  await button('Send again').click();
  await expect.poll(orders).toBe(2);

  await page('performance.getEntriesByType("navigation")[0].type + document.readyState').toBe('reloadcomplete');
  await clickOn('textarea');
  await person.keyboard.type('draft');
  await page('document.querySelector("textarea").value').toBe('draft');
  await person.keyboard.press('Alt+w');
  await button('Stay').click();
  await person.getByRole('alertdialog').waitFor({ state: 'detached' });
  expect(await urls()).toEqual(['/order']);
  await person.keyboard.press('Alt+w');
  await button('Leave').click();
  await expect.poll(urls).toEqual(['about:blank']);
});

test('suggestions, a picked colour and the pointer’s leaving reach the page', async () => {
  const { person, page, clickOn, onScreen, middleOf } = await atPanel({
    '/': `<input id="fruit" list="fruits"><datalist id="fruits"><option>Apple<option value="Grape">Green<option>Plum</datalist>
      <input id="colour" type="color"><p onmouseleave="window.left = true">Menu</p>`,
  });
  await clickOn('#fruit');
  const options = person.getByRole('listbox', { name: 'Suggestions' }).getByRole('option');
  await expect.poll(() => options.count()).toBe(3);
  await person.keyboard.type('Ap');
  await expect.poll(() => options.count()).toBe(2);
  await options.last().click();
  await page('fruit.value').toBe('Grape');
  await person.keyboard.type('s');
  await page('fruit.value').toBe('Grapes');

  await clickOn('#colour');
  await person.getByLabel('Value', { exact: true }).fill('#00ff00');
  await person.mouse.click(...(await onScreen(400, 400)));
  await page('colour.value').toBe('#00ff00');

  await person.mouse.move(...(await middleOf('p')));
  await page('document.querySelector("p:hover") !== null').toBe(true);
  await person.mouse.move(5, 5);
  await page('window.left').toBe(true);
});

test('a folder and dropped files arrive with their paths and dates', async () => {
  const { person, project, page, clickOn, middleOf, onScreen, sees, urls } = await atPanel({
    '/': `<script>const got = (files) => (window.files = [...files].map((file) => [file.webkitRelativePath || file.name, file.lastModified]).sort())</script>
      <input type="file" webkitdirectory onchange="got(files)">
      <p ondragover="return false" ondrop="got(event.dataTransfer.files); return false">Drop here</p>`,
  });
  const [top, inner] = ['album/a.txt', 'album/.deep/b é.txt'].map((name) => {
    const path = join(project.home, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, name);
    utimesSync(path, 1e9, 1e9);
    return path;
  });
  const [chooser] = await Promise.all([person.waitForEvent('filechooser'), clickOn('input')]);
  await sees('This page asks for a folder');
  await chooser.setFiles(dirname(top));
  await page('window.files').toEqual([
    ['album/.deep/b é.txt', 1e12],
    ['album/a.txt', 1e12],
  ]);

  const desktop = await person.context().newCDPSession(person);
  const drop = async ([x, y]: number[]) => {
    const data = { items: [], files: [inner], dragOperationsMask: 1 };
    for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
      await desktop.send('Input.dispatchDragEvent', { type, x, y, data });
  };
  await drop(await middleOf('p'));
  await page('window.files').toEqual([['b é.txt', 1e12]]);
  await drop(await onScreen(300, 400));
  await sees('The page takes no files there');
  expect(await urls()).toEqual(['/']);
});

test('an image is saved, copied, pasted with the page’s own button, and opened', async () => {
  const { person, agent, site, onScreen, button, urls } = await atPanel({
    '/': `<body style="margin: 0"><img src="{{other}}/logo.php" width="100" height="100">
      <button style="position: fixed; top: 200px; left: 0; width: 100px; height: 50px"
        onclick="navigator.clipboard.read().then(([item]) => (document.title = item.types.join()))">Paste</button>`,
    '/logo.php': reply(200, PNG, { 'content-type': 'image/png', 'cache-control': 'no-store' }),
  });
  const [image, paste] = [await onScreen(50, 50), await onScreen(50, 220)];
  // Measuring has run an agent's script, which would keep the clipboard from the page.
  await agent.call('reload');
  const choose = async (name: string) => {
    await person.mouse.click(...image, { button: 'right' });
    await person.getByRole('menuitem', { name, exact: true }).click();
    await person.getByRole('menu').waitFor({ state: 'detached' });
  };
  const [download] = await Promise.all([person.waitForEvent('download'), choose('Save image')]);
  expect([download.suggestedFilename(), readFileSync(await download.path())]).toEqual(['logo.png', PNG]);
  await choose('Copy image address');
  await expect.poll(() => person.evaluate(() => navigator.clipboard.readText())).toBe(`${site.other}/logo.php`);
  await choose('Copy image');
  await expect
    .poll(() => person.evaluate(async () => (await navigator.clipboard.read())[0].types))
    .toEqual(['image/png']);

  await person.mouse.click(...paste);
  await button('Paste').click();
  await expect.poll(() => agent.call('list_tabs')).toContain('image/png');
  await choose('Open image in new tab');
  await expect.poll(urls).toEqual(['/', `${site.other}/logo.php`]);
});
