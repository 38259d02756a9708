import { describe, expect, test } from 'vitest';
import { bare, useBrowser } from '../../../support/page.ts';

const browser = useBrowser();

describe('fill', () => {
  test.each([
    ['text', '<input id="it" value="old">', 'new', 'it.value'],
    ['nothing', '<input id="it" value="old">', '', 'it.value'],
    ['lines', '<textarea id="it">old</textarea>', 'a\nb', 'it.value'],
    ['a number', '<input id="it" type="number" value="1">', '12.5', 'it.value'],
    ['a date', '<input id="it" type="date">', '2031-03-09', 'it.value'],
    ['a range', '<input id="it" type="range">', '80', 'it.value'],
    ['a colour', '<input id="it" type="color">', '#336699', 'it.value'],
    ['a checkbox', '<input id="it" type="checkbox">', 'true', 'String(it.checked)'],
    ['a select', '<select id="it"><option>A<option>B</select>', 'B', 'it.value'],
    ['rich text', '<div id="it" contenteditable><p>One <b>two</b><p>three</div>', 'new', 'it.innerText.trim()'],
    ['the field of a label', '<label id="it">Name <input></label>', 'Ada', 'it.control.value'],
  ])('sets %s, and the page hears of it', async (_, field, value, read) => {
    const tab = await browser.open(`${field}<script>oninput = () => (document.title = 'heard')</script>`);
    await tab.fill('#it', value);
    expect(await tab.evaluate(`[${read}, document.title]`)).toEqual([value, 'heard']);
  });

  test('reaches an editor that is a frame', async () => {
    const tab = await browser.load('<iframe srcdoc="<body contenteditable>old"></iframe>');
    await tab.fill('iframe', 'new');
    expect(await tab.evaluate('frames[0].document.body.innerText')).toBe('new');
  });

  test('sends one change event, at once', async () => {
    const tab = await browser.open('<input onchange="document.title += value"><button>Away</button>');
    await tab.fill('input', 'x');
    expect(await tab.title()).toBe('x');
    await tab.click('button');
    expect(await tab.title()).toBe('x');
  });

  test('moves a slider that the page draws', async () => {
    const tab = await browser.open(`<div role="slider" tabindex="0" aria-valuenow="2"
      onkeydown="this.ariaValueNow = +this.ariaValueNow + (event.key === 'ArrowRight' ? 1 : -1)">o</div>`);
    expect(await tab.fill('div', '5')).toContain('value="5"');
  });

  test('says what a mask made of the value', async () => {
    const tab = await browser.open(`<input oninput="value = value.replace(/(\\d{3})(?=\\d)/g, '$1-')">`);
    expect(await tab.fill('input', '123456')).toContain('the field holds "123-456"');
  });

  test('falls back on keys for a mask that takes nothing else', async () => {
    const tab = await browser.open(
      '<input id="it" onbeforeinput="return false" onkeydown="value += event.key; return false">',
    );
    await tab.fill('input', '42');
    expect(await tab.evaluate('it.value')).toBe('42');
  });

  test('leaves a checkbox that is already as asked', async () => {
    const tab = await browser.open('<input type="checkbox" checked>');
    expect(await tab.fill('input', 'true')).toContain('is already checked');
  });

  test('never repeats a password', async () => {
    const tab = await browser.open('<input type="password" maxlength="6">');
    expect(await tab.fill('input', 'hunter22')).not.toContain('hunter');
  });

  test.each([
    [
      `<input value="old" oninput="value = 'old'">`,
      'new',
      /^ELEMENT_NOT_ACTIONABLE: .* refused the value, and holds "old"/,
    ],
    ['<input type="checkbox" onclick="return false">', 'true', /^ELEMENT_NOT_ACTIONABLE: .* is not checked/],
    ['<input readonly>', 'new', /^ELEMENT_NOT_ACTIONABLE: .* is read-only/],
    ['<input disabled>', 'new', /^ELEMENT_NOT_ACTIONABLE: .* is disabled/],
    ['<input type="button" value="Go">', 'new', /^ELEMENT_NOT_ACTIONABLE: .* is not editable/],
    ['<input type="date">', '9 March', /^INVALID_ARGUMENT: .* in the form 2031-03-09/],
    ['<input type="number">', 'ten', /^INVALID_ARGUMENT: .* takes a number/],
    ['<input type="range">', '500', /^INVALID_ARGUMENT: .* from 0 to 100/],
    ['<input type="file">', 'a.txt', /^INVALID_ARGUMENT: .* Use browser_upload/],
  ])('of %s with %j fails', async (field, value, error) => {
    await expect((await browser.open(field)).fill('input', value, { timeout: 100 })).rejects.toThrow(error);
  });
});

describe('type', () => {
  test('appends any script and emoji, with key events', async () => {
    const text = 'A.b "naïve" 東京 👩🏽‍🚀';
    const tab = await browser.open('<input id="it" value=">" onkeydown="document.title += event.key">');
    await tab.run('type', { selector: 'input', text });
    expect(await tab.evaluate('it.value')).toBe(`>${text}`);
    expect(await tab.title()).toContain('A.b"naïve"東京');
  });

  test('clears and submits', async () => {
    const tab = await browser.open({
      '/': '<form action="/find"><input name="q" value="old"></form>',
      '/find': 'Found',
    });
    expect(await tab.run('type', { selector: 'input', text: 'new', clear: true, submit: true })).toContain(
      '/find?q=new',
    );
  });

  test('follows the focus through the boxes of a code', async () => {
    const tab = await browser.open('<input maxlength="1" oninput="nextSibling.focus()"><input maxlength="1">');
    await tab.click('input');
    expect(bare(await tab.run('type', { text: '12' }))).toBe(
      'Typed into textbox @.\n~ textbox @ value="1"\n~ textbox @ value="2"',
    );
  });

  test('takes a date in the standard form', async () => {
    const tab = await browser.open('<input type="date">');
    expect(await tab.run('type', { selector: 'input', text: '2031-04-09' })).toContain('value="2031-04-09"');
  });

  test('reports its effect in a frame that may run no scripts', async () => {
    const tab = await browser.load({
      '/': '<iframe src="{{other}}/x"></iframe><iframe sandbox srcdoc="<input>"></iframe>',
      '/x': 'x',
    });
    expect(bare(await tab.run('type', { selector: 'input', text: 'hi' }))).toBe(
      'Typed into textbox @.\n~ textbox @ value="hi"',
    );
  });

  test.each([
    [{ selector: 'input', text: 'a' }, /^ELEMENT_NOT_ACTIONABLE: .* refused the text/],
    [{ text: 'a' }, /^ELEMENT_NOT_ACTIONABLE: No element has the focus/],
    [{ selector: 'input', text: 'a'.repeat(5_001) }, /^LIMIT_REACHED: .* Use browser_fill/],
  ])('fails when the text would be lost (%#)', async (args, error) => {
    await expect((await browser.open('<input onkeydown="return false">')).run('type', args)).rejects.toThrow(error);
  });
});

describe('press_key', () => {
  test('gives a shortcut its modifiers and code', async () => {
    const tab = await browser.open('<script>onkeydown = (e) => (document.title = [e.metaKey, e.key, e.code])</script>');
    await tab.run('press_key', { key: 'Cmd+K' });
    expect(await tab.title()).toBe('true,k,KeyK');
  });

  test.each(['ctrl+a', 'Meta+A'])('%s selects all, on any platform', async (key) => {
    const tab = await browser.open('<input id="it" value="old words">');
    await tab.run('press_key', { key, selector: 'input' });
    await tab.run('press_key', { key: 'x' });
    expect(await tab.evaluate('it.value')).toBe('x');
  });

  test.each([
    ['Numpad5', '5 Numpad5 3'],
    ['NumpadEnter', 'Enter NumpadEnter 3'],
  ])('%s is a key of the number pad', async (key, expected) => {
    const tab = await browser.open(
      '<input onkeydown="document.title = [event.key, event.code, event.location].join(` `)">',
    );
    await tab.run('press_key', { selector: 'input', key });
    expect(await tab.title()).toBe(expected);
  });

  test('says where Tab took the focus', async () => {
    const tab = await browser.open('<input><button>Next</button>');
    expect(await tab.run('press_key', { key: 'Tab', selector: 'input' })).toContain(
      'The focus is now on button "Next"',
    );
  });
});

describe('select', () => {
  const choose = (tab, selector, ...values) => tab.run('select', { selector, values });

  test('takes labels and values', async () => {
    const tab =
      await browser.open(`<select multiple onchange="document.title = [...selectedOptions].map((o) => o.value)">
      <option value="r" selected>Red<option value="g">Green<option value="b">Blue</select>`);
    await choose(tab, 'select', 'Green', 'b');
    expect(await tab.title()).toBe('g,b');
  });

  test('lists the options on a miss, and takes no part of a label', async () => {
    const tab = await browser.open('<select><option>Guinea-Bissau<option>Ghana</select>');
    await expect(choose(tab, 'select', 'Guinea')).rejects.toThrow(
      /^ELEMENT_NOT_FOUND: .* It has "Guinea-Bissau", "Ghana"/,
    );
  });

  test('refuses a disabled option', async () => {
    const tab = await browser.open('<select><option>A<option disabled>B</select>');
    await expect(tab.run('select', { selector: 'select', values: ['B'], timeout: 100 })).rejects.toThrow('is disabled');
  });

  test('opens a combobox whose list is elsewhere in the page', async () => {
    const tab = await browser.open(`<button role="combobox" onclick="list.hidden = false">Choose</button>
      <ul id="list" role="listbox" hidden onclick="document.title = event.target.textContent">
        <li role="option">Guinea-Bissau</li><li role="option">Guinea</li></ul>`);
    await choose(tab, 'button', 'Guinea');
    expect(await tab.title()).toBe('Guinea');
  });

  test('types into a field whose suggestions have no roles', async () => {
    const tab =
      await browser.open(`<ul><li>Chile</li></ul><input oninput="found.innerHTML = value ? '<li>Chile</li>' : ''">
      <ul id="found" onclick="document.title = event.target.textContent"></ul>`);
    await choose(tab, 'input', 'Chile');
    expect(await tab.title()).toBe('Chile');
  });

  test('takes an option of a datalist', async () => {
    const tab = await browser.open('<input list="all"><datalist id="all"><option value="Oslo"></datalist>');
    expect(await choose(tab, 'input', 'Oslo')).toContain('value="Oslo"');
  });
});

describe('upload', () => {
  async function upload(page, selector, paths = ['a.txt']) {
    const tab = await browser.open(page);
    for (const path of paths) tab.files.stored.set(path, `in ${path}`);
    await tab.run('upload', { selector, paths });
    return tab.evaluate('Promise.all([...it.files].map(async (file) => `${file.name}: ${await file.text()}`))');
  }

  test('gives files to a hidden input', async () => {
    expect(await upload('<input id="it" type="file" multiple hidden>', '#it', ['a.txt', 'b.txt'])).toEqual([
      'a.txt: in a.txt',
      'b.txt: in b.txt',
    ]);
  });

  test('works through a button whose input is not in the page', async () => {
    const page = `<button onclick="(it = document.createElement('input')).type = 'file'; it.click()">Attach</button>`;
    expect(await upload(page, 'button')).toEqual(['a.txt: in a.txt']);
  });

  test('refuses two files for an input that takes one', async () => {
    await expect(upload('<input type="file">', 'input', ['a', 'b'])).rejects.toThrow(
      /^INVALID_ARGUMENT: .* takes one file/,
    );
  });

  async function openWithFolder(page) {
    const tab = await browser.open(page);
    for (const path of ['site/a.txt', 'site/css/b.txt']) tab.files.stored.set(path, `in ${path}`);
    return tab;
  }

  test('gives a folder to an input that takes one', async () => {
    const tab = await openWithFolder('<input id="it" type="file" webkitdirectory>');
    expect(await tab.run('upload', { selector: '#it', paths: ['site'] })).toContain('"site" has 2 files.');
    expect(await tab.evaluate('[...it.files].map((file) => file.webkitRelativePath).sort()')).toEqual([
      'site/a.txt',
      'site/css/b.txt',
    ]);
  });

  test.each([
    ['', 'site', 'takes files, not a folder'],
    ['webkitdirectory', 'site/a.txt', 'takes a folder'],
  ])('refuses the wrong kind of path for an input (%s)', async (attribute, path, problem) => {
    const tab = await openWithFolder(`<input type="file" ${attribute}>`);
    await expect(tab.run('upload', { selector: 'input', paths: [path] })).rejects.toThrow(problem);
  });

  test('refuses a listing that leaves its folder', async () => {
    const tab = await openWithFolder('<input type="file" webkitdirectory>');
    tab.files.stored.set('site/../../out.txt', 'out');
    await expect(tab.run('upload', { selector: 'input', paths: ['site'] })).rejects.toThrow('cannot be uploaded');
  });

  test.each([
    ['showOpenFilePicker', 'site/a.txt', '(await picked[0].getFile()).text()', 'in site/a.txt'],
    ['showDirectoryPicker', 'site', '(await Array.fromAsync(picked.keys())).sort().join()', 'a.txt,css'],
  ])('answers %s, and then puts it back', async (picker, path, read, expected) => {
    const tab = await openWithFolder(
      `<button onclick="${picker}().then((handles) => (picked = handles))">Open</button>`,
    );
    await tab.run('upload', { selector: 'button', paths: [path] });
    expect(await tab.evaluate(read)).toBe(expected);
    expect(await tab.evaluate(`String(${picker})`)).toContain('[native code]');
  });

  test('fails on a button that opens no chooser', async () => {
    await expect(upload('<button>Attach</button>', 'button')).rejects.toThrow('opened no file chooser');
  });
});

describe('the clipboard', () => {
  test('pastes what was written, as a real paste', async () => {
    const tab = await browser.open('<input id="it" onpaste="document.title = event.isTrusted">');
    await tab.run('clipboard', { action: 'write', text: 'héllo' });
    await tab.click('input');
    await tab.run('clipboard', { action: 'paste' });
    expect(await tab.evaluate('[it.value, document.title]')).toEqual(['héllo', 'true']);
  });

  test("reads what the page's own button copied", async () => {
    const tab = await browser.open(
      `<button onclick="navigator.clipboard.writeText('key-123').then(() => (this.textContent = 'Copied'))">Copy</button>`,
    );
    await tab.click('button');
    await tab.run('wait_for', { text: 'Copied' });
    expect(await tab.run('clipboard', { action: 'read' })).toBe('key-123');
  });
});
