import { expect, test } from 'vitest';
import { useBrowser } from '../../../support/page.ts';

const browser = useBrowser();

/** An `EditContext` editor with a hidden input, which closes brackets and indents new lines. It draws on a canvas. */
const editor = ({
  isReadOnly = false,
  takesPastes = true,
} = {}) => `<div id="editor" onclick="input.focus()" style="position: relative">
    <div id="input" role="textbox" tabindex="0" style="position: absolute; width: 0; height: 19px; z-index: -1"></div>
    <textarea readonly style="position: absolute; z-index: -1"></textarea>
    <canvas></canvas></div>
  <script>
    const context = (input.editContext = new EditContext({ text: 'old' }));
    let model = 'old', from = 0, to = 0;
    function edit(text, back = 0) {
      if (!${isReadOnly}) { model = model.slice(0, from) + text + model.slice(to); from = to = from + text.length - back; }
      context.updateText(0, context.text.length, model);
      context.updateSelection(from, to);
    }
    context.ontextupdate = ({ text }) => (text === '(' ? edit('()', 1) : edit(text));
    if (${takesPastes}) input.onpaste = ({ clipboardData }) => edit(clipboardData.getData('text/plain'));
    input.onkeydown = (event) => {
      if (event.key === 'a' && event.ctrlKey) [from, to] = [0, model.length];
      else if (event.key === 'ArrowRight') from = to;
      else if (event.key === 'Backspace') edit('');
      else if (event.key === 'Enter') edit('\\n    ');
      else return;
      event.preventDefault();
      context.updateSelection(from, to);
    };
  </script>`;

const CODE = 'run(\n  1,\n';

test.each(['#editor', '#input', 'textarea'])('fill gives an editor the exact text, through %s', async (selector) => {
  const tab = await browser.open(editor());
  await tab.fill(selector, CODE);
  expect(await tab.evaluate('model')).toBe(CODE);
});

test('fill inserts the text in an editor that takes no pastes', async () => {
  const tab = await browser.open(editor({ takesPastes: false }));
  await tab.fill('#input', 'new');
  expect(await tab.evaluate('model')).toBe('new');
});

test('fill leaves the clipboard alone', async () => {
  const tab = await browser.open(editor());
  await tab.run('clipboard', { action: 'write', text: 'mine' });
  await tab.fill('#input', 'new');
  expect(await tab.run('clipboard', { action: 'read' })).toBe('mine');
});

test.each([
  [{ text: CODE }, `old${CODE}`],
  [{ text: 'f(x', clear: true }, 'f(x'],
])('type gives an editor the exact text: %j', async (args, expected) => {
  const tab = await browser.open(editor());
  await tab.run('type', { selector: '#input', ...args });
  expect(await tab.evaluate('model')).toBe(expected);
});

test.each([
  ['fill', { value: 'new' }],
  ['type', { text: 'new' }],
])('%s fails on an editor that does not take the text', async (tool, args) => {
  const tab = await browser.open(editor({ isReadOnly: true }));
  await expect(tab.run(tool, { selector: '#input', ...args })).rejects.toThrow('refused the text');
});

test("a click on an editor's hidden input lands on the editor", async () => {
  const tab = await browser.open(editor());
  await tab.click('#input');
  expect(await tab.evaluate('document.activeElement.id')).toBe('input');
});

test('a paste into an editor that draws no text in the DOM is reported', async () => {
  const tab = await browser.open(editor());
  await tab.run('press_key', { selector: '#input', key: 'Control+A' });
  const reply = await tab.run('clipboard', { action: 'paste', text: 'pasted text' });
  expect(reply).toContain("The editor's text changed");
  expect(reply).not.toContain('Nothing changed');
});
