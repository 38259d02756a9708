import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { useBrowser } from '../../../support/page.ts';
import { personAt } from './typist.ts';

const browser = useBrowser();

const WHOLE = 'style="position: fixed; inset: 0; width: 100%; height: 100%"';
const IMAGE = { type: 'image/gif', base64: 'R0lGODlhAQABAAAAACwAAAAAAQABAAA=' };

/** The person has clicked the page's first element, which fills it. */
async function clicked(pages) {
  const tab = await browser.open(pages);
  const person = await personAt(browser, tab);
  person.click(9, 9);
  return { ...person, tab, polls: (expression) => expect.poll(() => person.sees(expression)) };
}

const calling = (call) =>
  clicked(
    `<button ${WHOLE} onclick="(async () => ${call})().then((got) => (window.got = got), ({ name }) => (window.got = name))">Go</button>`,
  );

describe('a paste', () => {
  const EDITOR = `<div id="editor" contenteditable ${WHOLE}></div>`;

  test('keeps its formatting, but no script or style sheet', async () => {
    const { send, polls } = await clicked(EDITOR);
    const html =
      '<style>*{display:none}</style><b onclick="x()">bold</b> <a href="https://a.test/">link</a><a href="javascript:x()">!</a>';
    send({ type: 'paste', text: 'bold link', html });
    await polls('editor.innerHTML.replace("&nbsp;", " ")').toBe(
      '<b>bold</b> <a href="https://a.test/">link</a><a>!</a>',
    );
  });

  test('of an image enters an editor that demands Trusted Types', async () => {
    const policy = `<meta http-equiv="content-security-policy" content="require-trusted-types-for 'script'">`;
    const { send, polls } = await clicked(policy + EDITOR);
    send({ type: 'paste', text: '', html: '', image: IMAGE });
    await polls('editor.firstChild?.src').toBe(`data:image/gif;base64,${IMAGE.base64}`);
    send({ type: 'paste', text: 'bold', html: '<b>bold</b>' });
    await polls('editor.textContent').toBe('bold');
  });

  test('into a plain field is its text, and an image is refused aloud', async () => {
    const { send, polls, notices } = await clicked(`<textarea id="note" ${WHOLE}></textarea>`);
    send({ type: 'paste', text: '', html: '', image: IMAGE });
    send({ type: 'paste', text: 'bold', html: '<b>bold</b>' });
    await polls('note.value').toBe('bold');
    expect(notices).toEqual([expect.stringContaining('takes no image')]);
  });
});

describe('a page’s own Paste button', () => {
  const READ = 'navigator.clipboard.readText()';
  const MINE = { pasted: { text: 'mine', html: '' } };

  test('gets the person’s clipboard for one read, and an agent’s click gets the browser’s', async () => {
    const { asked, answer, polls, click, tab } = await calling(READ);
    await asked('clipboard');
    await answer(true, MINE);
    await polls('window.got').toBe('mine');
    click(9, 9);
    await asked('clipboard');
    await answer(false);
    await polls('window.got').toBe('NotAllowedError');
    await tab.run('clipboard', { action: 'write', text: 'theirs' });
    await tab.click('button');
    await polls('window.got').toBe('theirs');
  });

  test('gets nothing once an agent has run a script in the page', async () => {
    const { asked, answer, polls, notices, tab } = await calling(READ);
    await asked('clipboard');
    await tab.evaluate('1');
    await answer(true, MINE);
    await polls('window.got').toBe('NotAllowedError');
    expect(notices).toEqual([expect.stringContaining('An agent has changed this page')]);
  });
});

describe('files', () => {
  const stored = async (folder?: string) => browser.sidecar.files.putUpload('a.txt', [Buffer.from('hi')], folder);

  test('showOpenFilePicker gets a handle to what the person chose', async () => {
    const { asked, answer, polls } = await calling('(await (await showOpenFilePicker())[0].getFile()).text()');
    await asked('files');
    await answer(true, {}, [await stored()]);
    await polls('window.got').toBe('hi');
  });

  test('showDirectoryPicker gets their folder', async () => {
    const { asked, answer, polls } = await calling('Array.fromAsync((await showDirectoryPicker()).keys())');
    expect(await asked('files')).toMatchObject({ takesFolder: true });
    await answer(true, {}, [dirname(await stored('picked/album'))]);
    await polls('window.got').toEqual(['a.txt']);
  });

  test('a write to a picked file fails, since it would only change the copy', async () => {
    const { asked, answer, polls } = await calling('(await showOpenFilePicker())[0].createWritable()');
    await asked('files');
    await answer(true, {}, [await stored()]);
    await polls('window.got').toMatch(/NotAllowedError|SecurityError/);
  });

  test('showSaveFilePicker is refused aloud', async () => {
    const { polls, notices } = await calling('showSaveFilePicker()');
    await polls('window.got').toBe('NotAllowedError');
    expect(notices).toEqual([expect.stringContaining('wants to write')]);
  });

  test('cancelling the card fires cancel, on an input outside the document too', async () => {
    const { asked, answer, polls } = await calling(
      `new Promise((oncancel) => Object.assign(window.input = document.createElement('input'), { type: 'file', accept: '.csv', oncancel }).click()).then(({ type }) => type)`,
    );
    expect(await asked('files')).toMatchObject({ accept: '.csv' });
    await answer(false);
    await polls('window.got').toBe('cancel');
  });
});

describe('a datalist', () => {
  const field = (more = '') =>
    clicked(`<form onsubmit="window.sent = fruit.value; return false"><input id="fruit" list="fruits" ${WHOLE} ${more}></form>
      <datalist id="fruits"><option>Apple<option disabled>Apricot<option>Grape<option>Plum</datalist>`);
  const shown = (live) => expect.poll(() => live.state.question?.suggestions.map(({ value }) => value));

  test('is steered by the arrows, and Enter chooses without submitting', async () => {
    const { live, type, press, polls, sees } = await field();
    type('ap');
    await shown(live).toEqual(['Apple', 'Grape']);
    for (const key of ['ArrowDown', 'ArrowDown', 'Enter']) press(key);
    await polls('fruit.value').toBe('Grape');
    expect([live.state.question, await sees('window.sent')]).toEqual([undefined, undefined]);
  });

  test('closes on Escape, and opens again on ArrowDown', async () => {
    const { live, press, polls } = await field();
    await shown(live).toHaveLength(3);
    press('Escape');
    await shown(live).toBeUndefined();
    for (const key of ['ArrowDown', 'Enter']) press(key);
    await polls('fruit.value').toBe('Apple');
  });

  test('leaves Enter to the form while nothing is highlighted', async () => {
    const { live, type, press, polls } = await field();
    type('pl');
    await shown(live).toEqual(['Apple', 'Plum']);
    press('Enter');
    await polls('window.sent').toBe('pl');
    expect(live.state.question).toBeUndefined();
  });

  test('follows options that the page adds later', async () => {
    const { live, type, sees } = await field();
    type('gr');
    await shown(live).toEqual(['Grape']);
    await sees('fruits.append(new Option("Greengage"))');
    await shown(live).toEqual(['Grape', 'Greengage']);
  });
});
