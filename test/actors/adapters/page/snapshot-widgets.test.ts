// Snapshots and text of the structures that real widget libraries build, each on a small page.
import { describe, expect, test } from 'vitest';
import { bare, useBrowser } from '../../../support/page.ts';

const browser = useBrowser();
const outlineOf = async (pages, args) => (await browser.load(pages)).outline(args);
const lines = (...each) => each.join('\n');
const times = (length, make) => Array.from({ length }, (_, index) => make(index)).join('');

const BACKDROP = 'position: fixed; inset: 0; background: #0008';
const PANEL = 'position: fixed; inset: 30%; background: white';

test('a script element is read if the page displays it', async () => {
  const tab = await browser.open(`<script>
      const holder = document.createElement('script');
      holder.style.display = 'block';
      holder.appendChild(document.createElement('x-overlay')).attachShadow({ mode: 'open' }).innerHTML = '<p>Build failed</p>';
      addEventListener('DOMContentLoaded', () => document.body.append(holder));
    </script><style>p { margin: 0 }</style><noscript>No scripts</noscript>`);
  expect(await tab.outline()).toBe('text "Build failed"');
  expect(await tab.run('get_text')).toBe('Build failed');
});

describe('a modal', () => {
  const behind = ['group "Behind the modal" inert', '  button "Pay" @ inert'];

  test.each([
    ['a native dialog', '<dialog id="d" aria-label="Ask"><button>Stay</button></dialog><script>d.showModal()</script>'],
    [
      'a dialog over a backdrop',
      `<div style="${BACKDROP}"></div><div role="dialog" aria-label="Ask" style="${PANEL}"><button>Stay</button></div>`,
    ],
    [
      'a dialog that locks the page, inside wrappers that listen',
      `<style>body { pointer-events: none }</style><div onclick=""><div tabindex="0"></div>
        <div role="dialog" aria-label="Ask" style="${PANEL}; pointer-events: auto"><button>Stay</button></div></div>`,
    ],
  ])('comes first, and marks what is behind it: %s', async (_, modal) => {
    expect((await outlineOf(`<button>Pay</button>${modal}`)).replace(' focused', '')).toBe(
      lines('dialog "Ask" modal', '  button "Stay" @', ...behind),
    );
  });

  test('is recognised without a role', async () => {
    const page = `<button>Pay</button><div style="${BACKDROP}"><div style="${PANEL}">Sure? <button>Yes</button></div></div>`;
    expect(await outlineOf(page)).toBe(lines('dialog modal', '  text "Sure?"', '  button "Yes" @', ...behind));
  });

  test('leaves usable a popup that is drawn above it, and blocks the modal under it', async () => {
    const dialog = (name) => `<div style="${BACKDROP}"></div>
      <div role="dialog" aria-modal="true" aria-label="${name}" style="${PANEL}"><button>In ${name}</button></div>`;
    const page = `${dialog('A')}${dialog('B')}<div style="position: fixed; top: 0"><button>Undo</button></div>`;
    expect((await outlineOf(page)).match(/button.*/g)).toEqual([
      'button "In B" @',
      'button "Undo" @',
      'button "In A" @ inert',
    ]);
  });

  test.each([
    ['a banner', 'inset: auto 0 0'],
    ['a closed drawer', 'inset: 0 0 0 auto; translate: 100%'],
  ])('is not what only calls itself one: %s', async (_, place) => {
    const page = `<button>Pay</button><div role="dialog" aria-modal="true" style="position: fixed; ${place}">Hello</div>`;
    expect(await outlineOf(page)).not.toContain('inert');
  });

  test.each([
    [
      'a banner over an app that fills the viewport',
      `<main style="position: fixed; inset: 0; padding: 50px">Inbox</main>
        <div role="dialog" aria-modal="true" style="position: fixed; inset: auto 0 0">Cookies</div>`,
    ],
    ['a card on a tinted background', `<div style="${BACKDROP}"></div><div style="${PANEL}">Sign in</div>`],
  ])('is not %s', async (_, page) => {
    expect(await (await browser.open(page)).run('get_text')).not.toContain('modal');
  });

  test('is what covers the page, whatever holds it', async () => {
    const tab =
      await browser.open(`<button>Pay</button><section style="position: absolute"><div style="${BACKDROP}"></div>
      <div role="dialog" aria-label="Ask" style="${PANEL}">Sure?</div></section>`);
    await expect(tab.click('button', { timeout: 300 })).rejects.toThrow('covered by dialog "Ask"');
  });

  const shop = `<button>Pay</button><iframe srcdoc="<button>Card</button>"></iframe>
    <dialog id="d" aria-label="Ask"><button>Stay</button></dialog><script>d.showModal()</script>`;

  test('is all that an interactive snapshot lists, even of frames', async () => {
    expect((await outlineOf(shop, { interactive: true })).replace(' focused', '')).toBe(
      lines(
        'dialog "Ask" modal',
        '  button "Stay" @',
        'Left out: 2 elements that cannot be used now, being inert or behind a modal.',
      ),
    );
  });

  test('is named after the text of the page', async () => {
    expect(bare(await (await browser.load(shop)).run('get_text'))).toContain('The modal dialog "Ask" @ is open.');
  });
});

test('inert controls are marked, and an action that frees them says so', async () => {
  const tab = await browser.open(
    '<button onclick="step.inert = false">Next</button><div id="step" inert><button>Pay</button></div>',
  );
  expect(await tab.outline()).toBe(lines('button "Next" @', 'button "Pay" @ inert'));
  expect(bare(await tab.click('button'))).toMatch(/~ button "Pay" @$/);
});

describe('a virtualised list', () => {
  const rows = (length, style = () => '') =>
    times(length, (n) => `<div style="height: 20px; ${style(n)}">Row ${n}</div>`);
  const placed = rows(10, (n) => `position: absolute; top: ${20 * n}px`);
  const scroller = (content, overflow = 'auto') => `<div style="height: 200px; overflow: ${overflow}">${content}</div>`;
  const showing = async (page) => (await outlineOf(page)).match(/showing="[^"]*"/g);

  test.each([
    ['a tall parent', scroller(`<div style="height: 10000px; position: relative">${placed}</div>`)],
    ['padding', scroller(`<div style="padding-bottom: 9800px">${rows(10)}</div>`)],
    [
      'a spacer from a style sheet',
      `<style>.gap { height: 9800px }</style>${scroller(`${rows(10)}<div class="gap"></div>`)}`,
    ],
    ['a scrollbar of its own', scroller(`<div style="height: 10000px"><div>${rows(10)}</div></div>`, 'hidden')],
    [
      'a shadow root',
      `<div><template shadowrootmode="open">${scroller(`<div style="height: 10000px">${rows(10)}</div>`, 'hidden')}</template></div>`,
    ],
  ])('is measured by %s', async (_, page) => {
    expect(await showing(page)).toEqual(['showing="10 of about 500 items"']);
  });

  test('is measured when it scrolls with the page', async () => {
    expect(await showing(`<h1>Feed</h1><div style="height: 10000px">${rows(50)}</div>`)).toEqual([
      'showing="50 of about 500 items"',
    ]);
  });

  test('is not a list that has all its rows, or a few lines above a blank stretch', async () => {
    const page = `${scroller(rows(100))}${scroller(`${rows(3)}<div style="height: 3000px"></div>`)}
      <div style="height: 3000px">${rows(4)}</div><div role="listbox"><div role="option" aria-setsize="1">A</div></div>`;
    expect(await showing(page)).toBeNull();
  });

  test('is looked for in a form whose field shadows its properties', async () => {
    const page = scroller('<form style="height: 900px"><input name="children" aria-label="Children"></form>');
    expect(await outlineOf(page)).toContain('textbox "Children" @');
  });

  test('declares its size on its items', async () => {
    const page = `<div role="listbox">${times(2, (n) => `<div role="option" aria-setsize="90">Town ${n}</div>`)}</div>`;
    expect(await showing(page)).toEqual(['showing="2 of 90 items"']);
  });

  const grid = `<div role="grid" aria-label="Orders" aria-rowcount="501">
    <div role="row" aria-rowindex="2"><span role="gridcell">Bob</span></div>
    <div role="row" aria-rowindex="1"><span role="gridcell">Ada</span></div></div>`;

  test('has its rows in their own order, and its size in text and Markdown too', async () => {
    const tab = await browser.open(grid);
    const note = 'Only part of grid "Orders" @ is drawn: 2 of 501 rows. Pass all: true to read the rest.';
    expect(await tab.outline()).toBe(lines('grid "Orders" showing="2 of 501 rows"', '  row "Ada"', '  row "Bob"'));
    expect(bare(await tab.run('get_text'))).toBe(lines('Ada', 'Bob', note));
    expect(bare(await tab.run('get_text', { format: 'markdown' }))).toContain(note);
  });

  test('is named when a query misses', async () => {
    expect(await outlineOf(grid, { query: 'Zoe' })).toContain('Only what is drawn was searched in grid "Orders"');
  });
});

describe('an editor that draws its own text', () => {
  const editor = (
    input,
    content,
    height = 60,
  ) => `<div style="position: relative; height: 100px; overflow: hidden">${input}
    <textarea readonly tabindex="-1" aria-hidden="true" style="position: absolute"></textarea>
    <div aria-hidden="true" style="position: absolute"><div>1</div><div>2</div><canvas></canvas></div>
    <div aria-hidden="true" style="position: relative; height: ${height}px">${content}</div></div>`;
  const line = (text, index) => `<div style="position: absolute; top: ${20 * index}px; height: 20px">${text}</div>`;
  const code = line('&nbsp;&nbsp;go()', 1) + line('if ok:', 0);
  const editContext = `<div id="e" aria-label="Code" style="position: absolute; width: 0; overflow: scroll"></div>
    <script>e.editContext = new EditContext()</script>`;

  test.each([
    ['an EditContext', editContext],
    ['a hidden textarea', '<textarea aria-label="Code" style="position: absolute; opacity: 0"></textarea>'],
  ])('has its input and its lines as they are drawn, and nothing else: %s', async (_, input) => {
    const tab = await browser.open(editor(input, code));
    expect(await tab.outline()).toBe(lines('textbox "Code" @', '  text "if ok:\\n  go()"'));
    expect(await tab.run('get_text')).toBe('if ok:\n  go()');
  });

  test('has the text of its EditContext if it is a canvas', async () => {
    const page = `<canvas id="e" aria-label="Note"></canvas><script>e.editContext = new EditContext({ text: 'Hello' })</script>`;
    expect(await outlineOf(page)).toBe(lines('textbox "Note" @', '  text "Hello"'));
  });

  test('says how many lines it has', async () => {
    const page = editor(
      editContext,
      times(6, (n) => line(`step ${n}`, n)),
      6_000,
    );
    expect((await outlineOf(page)).split('\n')[0]).toBe('textbox "Code" @ showing="6 of about 300 lines"');
  });

  test('is masked if its input is a secret field', async () => {
    const input = '<textarea autocomplete="current-password" style="position: absolute; opacity: 0"></textarea>';
    const tab = await browser.open(editor(input, line('hunter2', 0)));
    expect((await tab.outline()) + (await tab.run('get_text'))).not.toContain('hunter2');
  });
});

describe('decoration', () => {
  test('a ruling is one line, and a crowd of shapes is counted', async () => {
    const ruling = times(50, (n) => `<line class="rule" stroke="gray" x2="500" y1="${n}" y2="${n}"/>`);
    const dots = times(150, (n) => `<circle r="2" cx="${n}" cy="60"/>`);
    const snapshot = await outlineOf(
      `<svg width="500" height="99" onclick="">${ruling}${dots}<text y="90">Sales</text></svg>`,
    );
    expect(snapshot).toContain('decoration "line" hint="rule" count=50');
    expect(snapshot).toContain('more "circle" count=140');
    expect(snapshot).toContain('"Sales" @');
  });

  test('shapes that have their own listeners all keep their refs', async () => {
    const wires = times(20, (n) => `<line onclick="" stroke="gray" x2="500" y1="${n}" y2="${n}"/>`);
    expect((await outlineOf(`<svg width="500" height="99">${wires}</svg>`)).match(/@/g)).toHaveLength(20);
  });

  test('focus guards, hidden form fields, resizers and line numbers have no lines', async () => {
    const page = `<div tabindex="0"></div><input aria-hidden="true" tabindex="-1" style="opacity: 0">
      <table><tr><th>Name<div style="cursor: col-resize; width: 6px; height: 20px"></div></table>
      <div aria-hidden="true"><div>1</div><div>2</div><div onclick="">Fold</div></div>`;
    expect(await outlineOf(page)).toBe(lines('table', '  row "Name"', 'clickable "Fold" @'));
  });

  test('an image without alt is listed, and one with an empty alt is not', async () => {
    const page = '<img src="/cat.png" width="20" height="20"><img src="/rule.png" alt="" width="20" height="20">';
    expect(await outlineOf(page)).toBe('img no-alt hint="cat.png"');
  });
});

describe('cells under one listener', () => {
  const calendar = `<div onmousedown=""><table role="grid"><tr>
    <td role="gridcell" aria-label="March 1">1<td role="gridcell" aria-label="March 2">2 <a href="#">Party</a>
    <td role="gridcell" class="day day-empty"></table></div>`;

  test('have refs, are given once, and are never named by their classes', async () => {
    expect(await outlineOf(calendar)).toBe(
      lines(
        'grid',
        '  row',
        '    gridcell "March 1" @',
        '    gridcell "March 2" @',
        '      link "Party" @',
        '    gridcell @',
      ),
    );
  });

  test('are found by a query as a whole row', async () => {
    expect(await outlineOf(calendar, { query: 'party 1' })).toBe(await outlineOf(calendar));
  });

  test('leave the ref to a row that stands for a record', async () => {
    expect(await outlineOf('<table onclick=""><tr data-id="7"><td>Ada Lovelace<td>London</table>')).toBe(
      lines('table', '  row "Ada Lovelace | London" @'),
    );
  });
});

test('a clickable element does not repeat the text that its label has', async () => {
  expect(await outlineOf('<span onclick="" aria-label="March 5">5</span>')).toBe('clickable "March 5" @');
});

test('a query that matches only in part says so, and shows a few lines', async () => {
  const snapshot = await outlineOf(
    times(60, (n) => `<p>Customer ${n}</p>`),
    { query: 'Customer 400' },
  );
  expect(snapshot.split('\n')).toHaveLength(11);
  expect(snapshot).toMatch(/^No line matches all of "Customer 400", and none has "400"\. .*\(50 more are left out\)/);
});

test('a toast inside a wrapper that listens is an alert, and is not said to have gone', async () => {
  const tab = await browser.open(`<button>Save</button><script>
      document.querySelector('button').onclick = () => {
        document.body.insertAdjacentHTML('beforeend', '<div onclick=""><div role="alert">Saved</div></div>');
        setTimeout(() => {}, 5000);
      };
    </script>`);
  expect(
    bare(await tab.click('button'))
      .split('\n')
      .slice(0, 2),
  ).toEqual(['Clicked button "Save" @.', '+ alert "Saved"']);
});
