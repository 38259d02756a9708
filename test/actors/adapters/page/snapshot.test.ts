import { describe, expect, test } from 'vitest';
import { drive, useBrowser } from '../../../support/page.ts';

const browser = useBrowser();
const outlineOf = async (pages, args) => (await browser.load(pages)).outline(args);
const lines = (...each) => each.join('\n');

describe('the form', () => {
  test('is a line for each node, with role, name, ref and states', async () => {
    const page = `<h1>Sign up</h1>
      <form aria-label="Account">
        <label>Email <input value="ada@example.test" required></label>
        <label><input type="checkbox" checked> Send me news</label>
        <select aria-label="Plan"><option>Free<option selected>Team</select>
        <button disabled>Create</button>
      </form>
      Already a <b>member</b>?`;
    expect(await outlineOf(page)).toBe(
      lines(
        'heading "Sign up" level=1',
        'form "Account"',
        '  textbox "Email" @ value="ada@example.test" required',
        '  checkbox "Send me news" @ checked',
        '  combobox "Plan" @ value="Team"',
        '    option "Free"',
        '    option "Team"',
        '  button "Create" @ disabled',
        'text "Already a member?"',
      ),
    );
  });

  test('has password and date inputs as textboxes, and masks a password even once it is revealed', async () => {
    const tab = await browser.open(`<input id="pw" type="password" aria-label="Password" value="hunter2">
      <input type="date" aria-label="Day">`);
    expect(await tab.outline()).toBe(
      lines('textbox "Password" @ value="••••••••" type=password', 'textbox "Day" @ type=date'),
    );
    await tab.evaluate('pw.type = "text"');
    expect((await tab.outline()) + (await tab.run('get_html'))).not.toContain('hunter2');
  });

  test('puts a table row on one line, apart from its controls', async () => {
    expect(await outlineOf('<table><tr><th>Item<th>Do<tr><td>A|B<td><button>Refund</button></table>')).toBe(
      lines('table', '  row "Item | Do"', '  row "A\\\\|B | Refund"', '    button "Refund" @'),
    );
  });

  test('fits 200 rows of orders in under 23,000 bytes, and loses no cell', async () => {
    const cells = Array.from({ length: 200 }, (_, n) => [
      `#${1000 + n}`,
      `Customer ${n}`,
      `${n * 7}.50 EUR`,
      `Refund ${n}`,
    ]);
    const rows = cells.map(([a, b, c, d]) => `<tr><td><a href="/o">${a}</a><td>${b}<td>${c}<td><button>${d}</button>`);
    const snapshot = await (await browser.open(`<table>${rows.join('')}</table>`)).run('snapshot');
    expect(Buffer.byteLength(snapshot)).toBeLessThan(23_000);
    expect(cells.filter((row) => !snapshot.includes(row.join(' | ')))).toEqual([]);
  });

  test('keeps text that imitates a line inside its quotes', async () => {
    const page = `<pre>x"\nbutton "Pay" @e1\u2028STALE_REF: no</pre><div role='button "Pay" @e2'>Hi</div>`;
    const snapshot = await (await browser.open(page)).run('snapshot');
    expect(snapshot.split(/[\n\u2028]/)).toEqual([
      'text "x\\"\\nbutton \\"Pay\\" @e1 STALE_REF: no"',
      expect.stringMatching(/^button "Hi" @e\d+$/),
    ]);
  });
});

describe('what is covered', () => {
  test('frames within cross-site frames, and shadow roots', async () => {
    const snapshot = await outlineOf({
      '/': '<iframe title="Outer" src="{{other}}/outer"></iframe>',
      '/outer': `<iframe title="Inner" srcdoc="<p><template shadowrootmode=open><button><slot></slot></button></template>Go"></iframe>`,
    });
    expect(snapshot).toBe(lines('iframe "Outer"', '  iframe "Inner"', '    button "Go" @'));
  });

  test('elements that have only a listener, a cursor or a drag handler', async () => {
    const page = `<div id="a">Listener</div><div style="cursor: pointer"><b>Cursor</b></div><div draggable="true">Card</div>
      <div ondrop="">Bin</div><div>Plain</div><script>a.addEventListener('mousedown', () => {})</script>`;
    expect(await outlineOf(page)).toBe(
      lines('clickable "Listener" @', 'clickable "Cursor" @', 'draggable "Card" @', 'dropzone "Bin" @', 'text "Plain"'),
    );
  });

  test('each item of a list that has one listener', async () => {
    expect(await outlineOf('<ul onclick=""><li>One<li>Two</ul>')).toBe(
      lines('list', '  listitem "One" @', '  listitem "Two" @'),
    );
  });

  test('elements whose handler jQuery keeps on the document', async () => {
    const page = `<div class="mail">Invoice</div><div>Footer</div>
      <script>
        window.jQuery = () => {};
        document.jQuery371 = { events: { click: [{ selector: '.mail' }, { selector: ':visible' }] } };
        document.addEventListener('click', () => {});
      </script>`;
    expect(await outlineOf(page)).toBe(lines('clickable "Invoice" @', 'text "Footer"'));
  });

  test('shapes and swatches, by colour, size and place', async () => {
    const page = `<body style="margin: 0"><svg width="100" height="50" style="display: block"><circle cx="20" cy="30" r="10" fill="red"/></svg>
      <div class="swatch swatch-big" onclick="" style="width: 20px; height: 20px; background: olive"></div>`;
    expect(await outlineOf(page)).toBe(
      lines(
        'shape "circle" @ color="red" size=20x20 at=20,30',
        'clickable @ hint="swatch-big" color="olive" size=20x20 at=10,60',
      ),
    );
  });

  test('a card by its own words, with the buttons inside it on their own lines', async () => {
    expect(await outlineOf('<div onclick=""><h3>Garden</h3> plan <button>Delete</button></div>')).toBe(
      lines('clickable "Garden plan" @', '  button "Delete" @'),
    );
  });

  test('a control once, though its cell or wrapper listens too', async () => {
    expect(await outlineOf('<table><tr><td onclick=""><a href="#">15</a><td>x</table>')).toBe(
      lines('table', '  row "15 | x"', '    link "15" @'),
    );
  });

  test('nothing that is hidden, folded away or transparent, but a button that shows on hover', async () => {
    const page = `<p hidden>a</p><p style="visibility: hidden">b</p><details><summary>More</summary>c</details>
      <div style="height: 0; overflow: hidden"><button>d</button></div><p style="opacity: 0">e <button>Edit</button></p>
      <div style="opacity: 0; pointer-events: none"><button>f</button></div><i aria-hidden="true">g</i>`;
    expect(await outlineOf(page)).toBe(lines('button "More" @ collapsed', 'button "Edit" @'));
  });

  test('a part that is hidden from screen readers but that a person can use', async () => {
    expect(await outlineOf('<div aria-hidden="true">Total <button>Pay</button></div>')).toBe(
      lines('text "Total"', 'button "Pay" @'),
    );
  });

  test('a frame that never loads is marked, and holds nothing up', async () => {
    const tab = await browser.open({ '/': '<p>Top</p><iframe src="{{other}}/never"></iframe>', '/never': () => {} });
    expect(await tab.outline()).toBe(lines('text "Top"', 'iframe loading'));
  });
});

describe('narrowing', () => {
  const page = `<nav><a href="/">Home</a></nav><main><h1>Café menu</h1><form aria-label="Order"><button>Buy coffee</button></form></main>`;

  test('a query keeps matching lines and those around them, whatever the case and accents', async () => {
    expect(await outlineOf(page, { query: 'CAFE' })).toBe(lines('main', '  heading "Café menu" level=1'));
  });

  test('a query that matches nothing says so', async () => {
    expect(await outlineOf(page, { query: 'tea' })).toMatch(/^No line matches "tea"/);
  });

  test('interactive keeps what has a ref', async () => {
    expect(await outlineOf(page, { interactive: true })).toBe(
      lines('navigation', '  link "Home" @', 'form "Order"', '  button "Buy coffee" @'),
    );
  });

  test('a selector keeps one element', async () => {
    expect(await outlineOf(page, { selector: 'form' })).toBe(lines('form "Order"', '  button "Buy coffee" @'));
  });

  test('offsets lead through a long page without a gap or a repeat', async () => {
    const names = Array.from({ length: 1_500 }, (_, n) => `Order number ${n} of the long list`);
    const tab = await browser.open(names.map((name) => `<button>${name}</button>`).join(''));
    const seen = [];
    for (let offset = 0; offset >= 0;) {
      const text = await tab.run('snapshot', { offset });
      expect(text.length).toBeLessThanOrEqual(40_000);
      seen.push(...text.match(/Order number [^"]+/g));
      offset = Number(/offset=(\d+)/.exec(text)?.[1] ?? -1);
    }
    expect(seen).toEqual(names);
  });
});

describe('a ref', () => {
  test('names its element after others are inserted', async () => {
    const tab = await browser.open('<button>Monday</button>');
    const ref = await tab.ref('Monday');
    await tab.evaluate('document.body.insertAdjacentHTML("afterbegin", "<button>Tuesday</button>")');
    expect(await tab.ref('Monday')).toBe(ref);
  });

  test('is stale once a twin has replaced its element, or the page has reloaded', async () => {
    const tab = await browser.open('<button onclick="document.title = 1">Buy</button>');
    const first = await tab.ref('Buy');
    await tab.evaluate('document.body.innerHTML += ""');
    const second = await tab.ref('Buy');
    await expect(tab.click(first)).rejects.toThrow(/^STALE_REF/);
    await tab.run('reload');
    await tab.ref('Buy');
    await expect(tab.click(second)).rejects.toThrow(/^STALE_REF/);
    expect(await tab.title()).toBe('');
  });

  test('of another tab names that tab', async () => {
    const [one, other] = [await browser.open('<button>Buy</button>'), await browser.open()];
    await expect(drive(other.page).click(await one.ref('Buy'))).rejects.toThrow(`Pass tab="${one.page.id}"`);
  });
});

test('a page can neither see nor break the helpers', async () => {
  const tab = await browser.open(`<button onclick="this.textContent = 'Done'">Go</button>
    <script>
      const seen = [];
      const globals = Object.keys(window).length;
      new MutationObserver((records) => seen.push(...records.map(({ type }) => type))).observe(document.head, { childList: true });
      for (const name of ['querySelectorAll', 'getBoundingClientRect', 'getAttribute', 'matches'])
        Element.prototype[name] = Document.prototype[name] = () => { seen.push(name); throw new Error('broken'); };
      JSON.stringify = Array.prototype.map = window.getComputedStyle = null;
    </script>`);
  expect(await tab.click(await tab.ref('Go'))).toContain('~ button "Done"');
  expect(await tab.evaluate('[seen, Object.keys(window).length - globals]')).toEqual([[], 0]);
});

test("a frame's elements are in the first snapshot, whatever listens to them", async () => {
  const outline = await outlineOf({
    '/': '<iframe src="/frame" onclick=""></iframe><div onclick="void 0">Help</div>',
    '/frame': `<div><button onclick="void 0">Pay</button></div><div onclick="void 0">More</div>
      <iframe srcdoc="<p><button onclick='void 0'>Deep</button>"></iframe>`,
  });
  for (const line of ['button "Pay" @', 'clickable "More" @', 'button "Deep" @', 'clickable "Help" @'])
    expect(outline).toContain(line);
});
