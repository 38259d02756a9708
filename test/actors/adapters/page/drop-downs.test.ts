import { describe, expect, test } from 'vitest';
import { useBrowser } from '../../../support/page.ts';

const browser = useBrowser();

const choose = (tab, ...values) => tab.run('select', { selector: '#box', values });

/** A combobox `#box` with a `#popup`. `script` can use `show(isOpen)` and `pick(label)`. */
const combobox = (popup, script, shown = '') => `<title>none</title>
  <button id="box" role="combobox" aria-controls="list" aria-expanded="false">${shown}</button>
  <div id="popup" hidden style="position: absolute; width: 200px; background: white">${popup}</div>
  <script>
    const show = (isOpen) => { popup.hidden = !isOpen; box.ariaExpanded = isOpen; };
    const pick = (label) => { document.title = box.textContent = label; show(false); };
    box.onclick = () => show(popup.hidden);
    onkeydown = ({ key }) => key === 'Escape' && show(false);
    ${script}
  </script>`;

const STAND_IN = `<div id="list" role="listbox" style="height: 0; width: 0; overflow: hidden"><div role="option">Gift</div></div>`;

/** Reuses nine rows for any number of options, and opens in the middle. */
const virtualised = (labels, { role = 'option', overflow = 'auto' } = {}) =>
  combobox(
    `${role ? '' : STAND_IN}<div id="view" style="height: 200px; overflow: ${overflow}">
      <div id="rows" style="position: relative">${`<div role="${role}" style="position: absolute; height: 25px"></div>`.repeat(9)}</div></div>`,
    `const labels = ${labels};
    rows.style.height = labels.length * 25 + 'px';
    view.onscroll = () => [...rows.children].forEach((row, index) => {
      const at = Math.min(Math.floor(view.scrollTop / 25), labels.length - 9) + index;
      row.style.top = at * 25 + 'px';
      row.textContent = labels[at];
    });
    box.addEventListener('click', () => { view.scrollTop = labels.length * 12; view.onscroll(); });
    rows.onclick = ({ target }) => pick(target.textContent);`,
  );

const SHUFFLED = `Array.from({ length: 60 }, (_, n) => 'Item ' + ((n * 37) % 60))`;

describe('a virtualised list', () => {
  test.each([
    ['with roles', {}],
    ['whose ARIA list is a stand-in, and that draws its own scroll bar', { role: '', overflow: 'hidden' }],
  ])('%s is searched in both directions', async (_, options) => {
    const tab = await browser.open(virtualised(SHUFFLED, options));
    for (const label of ['Item 37', 'Item 23']) {
      await choose(tab, label);
      expect(await tab.title()).toBe(label);
    }
  });

  test('of 100,000 sorted rows is searched without reading them all', async () => {
    const tab = await browser.open(virtualised(`Array.from({ length: 100000 }, (_, n) => 'Row ' + (100000 - n))`));
    await choose(tab, 'Row 1234');
    expect(await tab.title()).toBe('Row 1234');
  });

  test('counts all of its options on a miss, and is closed', async () => {
    const tab = await browser.open(virtualised(SHUFFLED));
    await expect(choose(tab, 'Item 60')).rejects.toThrow(/^ELEMENT_NOT_FOUND: .* and 10 more/);
    expect(await tab.evaluate('popup.hidden')).toBe(true);
  });
});

test('a tree is expanded to reach an item, which is named without its icon', async () => {
  const arrow =
    '<span role="img" aria-label="caret" style="display: inline-block; width: 16px; height: 16px; cursor: pointer"></span>';
  const tab = await browser.open(
    combobox(
      `<div role="tree"><div id="top1" role="treeitem" aria-expanded="false">${arrow}Engineering</div>
        <div id="leaf" role="treeitem" hidden>${arrow}Software</div></div>`,
      `top1.firstChild.onclick = () => { top1.ariaExpanded = true; leaf.hidden = false; };
      leaf.onclick = () => pick('Software');`,
    ),
  );
  expect(await choose(tab, 'Software')).toMatch(/^Selected "Software"/);
  expect(await tab.title()).toBe('Software');
});

describe('a list that takes several options', () => {
  const page = combobox(
    `${STAND_IN}<div id="rows"><div class="row row-selected">Ham</div><div class="row">Olives</div><div class="row">Basil</div></div>`,
    `rows.onclick = ({ target }) => {
      target.classList.toggle('row-selected');
      box.textContent = [...rows.querySelectorAll('.row-selected')].map((row) => row.textContent).join(', ');
    };`,
    'Ham',
  );

  test('keeps one that was selected already, and is closed afterwards', async () => {
    const tab = await browser.open(page);
    await choose(tab, 'Ham', 'Basil');
    expect(await tab.evaluate('[box.textContent, popup.hidden]')).toEqual(['Ham, Basil', true]);
  });
});

test('an option that a list leaves out because it has been chosen counts as chosen', async () => {
  const list = '<div id="list" role="listbox" aria-multiselectable="true"><div role="option">Basil</div></div>';
  const tab = await browser.open(combobox(list, `list.onclick = () => pick('Ham, Basil')`, 'Ham'));
  expect(await choose(tab, 'Ham', 'Basil')).toMatch(/^Selected "Ham", "Basil"/);
});

test('a list whose filter does not go by the label is searched without it', async () => {
  const tab = await browser.open(`<input id="box" role="combobox" aria-controls="list" oninput="list.hidden = value">
    <div id="list" role="listbox" style="height: 40px; overflow: auto" onclick="document.title = event.target.textContent"
      onscroll="lastChild.hidden = false"><p role="option" style="height: 90px">Oslo</p><p role="option" hidden>Rome</p></div>`);
  await choose(tab, 'Rome');
  expect(await tab.title()).toBe('Rome');
});

test('a choice that the control does not show is said to be unconfirmed', async () => {
  const list = '<div id="list" role="listbox"><div role="option">Large</div></div>';
  const tab = await browser.open(combobox(list, 'list.onclick = () => show(false)', 'Choose a size'));
  expect(await choose(tab, 'Large')).toContain('not confirmed: the control shows "Choose a size"');
});

test('a choice that the page does not take is an error', async () => {
  const list = '<div id="list" role="listbox"><div role="option">Small</div><div role="option">Large</div></div>';
  const tab = await browser.open(combobox(list, 'list.onclick = () => show(false)', 'Small'));
  await expect(choose(tab, 'Large')).rejects.toThrow(/^ELEMENT_NOT_ACTIONABLE: .* did not take it, and shows "Small"/);
});

test('a hidden select stands for the combobox that is drawn beside it', async () => {
  const list = '<div id="list" role="listbox"><div role="option">Oslo</div></div>';
  const tab = await browser.open(
    `<select hidden><option>Oslo</select>${combobox(list, `list.onclick = () => pick('Oslo')`).replace('<title>none</title>', '')}`,
  );
  await tab.run('select', { selector: 'select', values: ['Oslo'] });
  expect(await tab.title()).toBe('Oslo');
});
