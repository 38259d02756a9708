import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../support/files.ts';
import { atPanel } from '../../support/person.ts';

test('a select’s menu and a date picker are drawn in the panel, and the page hears what is chosen', async () => {
  const { person, page, clickOn } = await atPanel({
    '/': `<body onchange="document.title = event.target.value">
      <select><option>Apple<optgroup label="Stone"><option>Cherry<option disabled>Peach<option>Plum</optgroup></select>
      <input type="date" value="2030-01-02" onclick="this.showPicker()">`,
  });
  const menu = person.getByRole('listbox');
  await clickOn('select');
  await menu.getByRole('option', { name: 'Cherry' }).click();
  await page('document.title').toBe('Cherry');

  await menu.waitFor({ state: 'detached' });
  await person.keyboard.press('Space');
  await menu.waitFor();
  await person.keyboard.press('p');
  await person.keyboard.press('Enter');
  await page('document.title').toBe('Plum');

  await clickOn('select');
  await menu.press('Escape');
  await menu.waitFor({ state: 'detached' });

  await clickOn('input');
  const value = person.getByLabel('Value', { exact: true });
  expect(await value.inputValue()).toBe('2030-01-02');
  await value.fill('2031-03-04');
  await page('document.title').toBe('2031-03-04');
});

test('dialogs are shown as text, answered by the person, and take the focus only from the page', async () => {
  const { person, agent, page, clickOn, button, address, urls } = await atPanel({
    '*': `<button id="ask" onclick="document.title = prompt('<b>Name?</b>', 'Ada')">Ask</button>
      <button id="sure" onclick="document.title = confirm('Sure?')">Sure</button>
      <a href="/away" onclick="onbeforeunload = (event) => event.preventDefault()">Away</a>`,
  });
  const dialog = person.getByRole('alertdialog');
  await clickOn('#ask');
  expect(await dialog.textContent()).toContain('<b>Name?</b>');
  await expect.poll(() => button('OK').isEnabled()).toBe(true);
  await person.keyboard.type('Grace\n');
  await page('document.title').toBe('Grace');

  await clickOn('#sure');
  await dialog.press('Escape');
  await page('document.title').toBe('false');

  await address.focus();
  await agent.call('click', { selector: '#sure' });
  await dialog.waitFor();
  expect(await address.evaluate((field) => field.matches(':focus'))).toBe(true);
  await agent.call('dialog', { accept: true });
  await dialog.waitFor({ state: 'detached' });

  await clickOn('a');
  await button('Leave').click();
  await expect.poll(urls).toEqual(['/away']);
});

test('a confirm dialog is not answered by a key that was down before it appeared', async () => {
  const { person, page, clickOn, button } = await atPanel({
    '/': `<input onkeydown="if (event.key === 'Enter') document.title = confirm('Delete all?')">`,
  });
  await clickOn('input');
  await person.keyboard.down('Enter');
  await expect.poll(() => button('OK').isEnabled()).toBe(true);
  // A second `down` is the key's auto-repeat.
  await person.keyboard.down('Enter');
  await person.keyboard.up('Enter');
  await button('Cancel').click();
  await page('document.title').toBe('false');
});

test('HTTP sign-in asks again after a wrong password', async () => {
  const { person, site, page, address, sees } = await atPanel({
    '/': 'Home',
    '/private': ({ headers }, response) =>
      headers.authorization === `Basic ${btoa('ada:right')}`
        ? response.setHeader('content-type', 'text/html').end('<title>Inside</title>')
        : response.writeHead(401, { 'www-authenticate': 'Basic realm="Staff"' }).end(),
  });
  const signIn = async (password: string) => {
    await person.getByLabel('User name').fill('ada');
    await person.getByLabel('Password').fill(password);
    await person.keyboard.press('Enter');
  };
  await address.fill(`${site.url}/private`);
  await address.press('Enter');
  await sees('Staff');
  await signIn('wrong');
  await sees('were refused');
  await signIn('right');
  await page('document.title').toBe('Inside');
});

test('files go from the person to the page, and downloads from the page to the person', async () => {
  const { person, page, clickOn, button, sees } = await atPanel({
    '/': `<input type="file" multiple onchange="Promise.all([...files].map(async (file) => file.name + await file.text())).then((all) => (window.got = all))">
      <a href="/report">Report</a>`,
    '/report': (_, response) => response.setHeader('content-disposition', 'attachment; filename=report.csv').end('a,b'),
  });
  const [chooser] = await Promise.all([person.waitForEvent('filechooser'), clickOn('input')]);
  const file = (name: string) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(':hi') });
  await chooser.setFiles([file('café.txt'), file('b.txt')]);
  await page('window.got').toEqual(['café.txt:hi', 'b.txt:hi']);

  await person.getByRole('alertdialog').waitFor({ state: 'detached' });
  await clickOn('a');
  await sees('Downloaded report.csv');
  await button('Downloads').click();
  const [download] = await Promise.all([person.waitForEvent('download'), button('Save report.csv').click()]);
  expect([download.suggestedFilename(), readFileSync(await download.path(), 'utf8')]).toEqual(['report.csv', 'a,b']);
});

test('a chosen file that cannot be read is not sent as an empty one', async () => {
  const { person, agent, clickOn, sees } = await atPanel({ '/': '<input id="cv" type="file">' });
  await Promise.all([person.waitForEvent('filechooser'), clickOn('input')]);
  // Playwright refuses a path that does not exist.
  const cdp = await person.context().newCDPSession(person);
  await person.locator('[type=file]').evaluate((field) => void (globalThis.field = field));
  const { objectId } = (await cdp.send('Runtime.evaluate', { expression: 'field' })).result;
  await cdp.send('DOM.setFileInputFiles', { objectId, files: [join(scratchFolder(), 'missing.txt')] });
  await sees('missing.txt could not be read');
  expect(await agent.evaluate('cv.files.length')).toBe(0);
});

test('a right click offers to copy or open a link', async () => {
  const { person, site, clickOn, urls } = await atPanel({ '*': '<a href="/terms">Terms</a>' });
  const choose = async (name: string) => {
    await clickOn('a', { button: 'right' });
    await person.getByRole('menuitem', { name }).click();
    await person.getByRole('menu').waitFor({ state: 'detached' });
  };
  await choose('Copy link');
  await expect.poll(() => person.evaluate(() => navigator.clipboard.readText())).toBe(`${site.url}/terms`);
  await choose('Open link in new tab');
  await expect.poll(urls).toEqual(['/', '/terms']);
});

test('a right click opens the menu on a page over which the pointer has not moved', async () => {
  const { person, agent, site, onScreen } = await atPanel({ '*': 'Page' });
  await person.mouse.move(...(await onScreen(300, 300)));
  await agent.goto(`${site.url}/next`);
  await person.mouse.down({ button: 'right' });
  await person.mouse.up({ button: 'right' });
  await expect.poll(() => person.getByRole('menuitem').allInnerTexts()).toEqual(['Back', 'Forward', 'Reload']);
});
