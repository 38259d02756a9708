import { describe, expect, onTestFinished, test } from 'vitest';
import { bare, useBrowser } from '../../../support/page.ts';

const browser = useBrowser();
const BRIEFLY = { timeout: 50 };
const NOTE_CLICKS = `<script>addEventListener('click', (event) => (top.document.title = event.composedPath().find(({ id }) => id)?.id))</script>`;
const ORDERS = `<table>${[1, 17, 18].map((n) => `<tr><td>Order ${n}<td><button id="refund${n}">Refund</button>`).join('')}</table>`;

const idOf = (tab, selector) => tab.evaluate('element.id', { selector });

test('every line of a snapshot finds its element, by its head and pasted whole', async () => {
  const tab = await browser.load({
    '/': `<h1>Say "hi" \\ >>> there</h1><p>Plain <b>bold</b> end</p><div onclick="1">Show more</div>
      <div draggable="true">Card</div><div role="status"><span>Saved</span></div><img alt="Logo" width="9" height="9">
      <a href="#"><h2>${'Long title '.repeat(20)}</h2><p>And more</p></a><button class="icon-trash"></button>
      <label><input type="checkbox" checked hidden>Agree</label><input placeholder="Find" value="it's >>> here">
      <select aria-label="Plan"><option>Free<option>Team</select><ul><li>Rope<li><a href="#">Oar</a></ul>
      <table><tr><td>A | B<td><button disabled>Drop</button></table><iframe title="Pay" src="/frame"></iframe><p id="host"></p>
      <div style="height: 20px; overflow: auto" aria-label="Terms"><p style="height: 99px">Small print</p></div><x-shut></x-shut>
      <script>customElements.define('x-shut', class extends HTMLElement {
        constructor() { super(); this.attachShadow({ mode: 'closed' }).innerHTML = '<button>Shut in</button>'; } })</script>`,
    '/frame': '<label>Card holder <input required></label>',
  });
  const lines = (await tab.run('snapshot')).split('\n').map((line) => line.trim());
  expect(lines.length).toBeGreaterThan(20);
  for (const line of lines) {
    const [ref] = /@e\d+/.exec(line) ?? [''];
    for (const selector of [line, line.replace(` ${ref}`, ' ')])
      expect(await tab.run('wait_for', { selector, ...BRIEFLY }), selector).toContain(`${ref} is visible`);
  }
});

describe('a name', () => {
  test('is looked for inside names, roles, CSS, refs and frames', async () => {
    const tab = await browser.load({
      '/': `<section id="old" aria-label="Old"><iframe src="/frame"></iframe></section><div role="dialog">${ORDERS}</div>`,
      '/frame': '<button id="framed">Refund</button>',
    });
    const row = /@e\d+/.exec(await tab.run('wait_for', { selector: 'row "Order 17"' }))[0];
    const expected = {
      'row "Order 18" >>> button "Refund"': 'refund18',
      'row "Order 1" >>> button': 'refund1',
      'dialog >>> tr:last-child >>> text=refund': 'refund18',
      [`${row} >>> button 'Refund'`]: 'refund17',
      'region "Old" >>> button "Refund"': 'framed',
      '#old >>> iframe >>> role=button[name=/^ref/i]': 'framed',
    };
    for (const [selector, id] of Object.entries(expected)) expect(await idOf(tab, selector), selector).toBe(id);
  });

  test('that is whole wins over a part, and a usable element over its twins', async () => {
    const tab = await browser.load({
      '/': `<button id="as">Save as</button><button hidden>Save</button><div style="height: 0; overflow: hidden"><button>Save</button></div>
        <button id="save">Save</button><iframe hidden srcdoc="<button>Save</button>"></iframe>
        <dialog id="box"><button id="front">Save</button></dialog>${NOTE_CLICKS}`,
    });
    await tab.click('button "Save"');
    expect(await tab.title()).toBe('save');
    await tab.evaluate('box.showModal()');
    await tab.click('role=button[name="save"]');
    expect(await tab.title()).toBe('front');
  });

  test('that is whole and hidden is waited for, and a longer one is not pressed instead', async () => {
    const tab = await browser.open('<button hidden>Delete</button><button>Delete all</button>');
    await expect(tab.click('button "Delete"', BRIEFLY)).rejects.toThrow(/button "Delete" @e\d+ is not visible/);
  });

  test.each(['button "Refund"', 'tr >>> text=Refund', 'row "Order" >>> button'])(
    'that several elements have presses nothing, and lists them: %s',
    async (selector) => {
      const tab = await browser.open(`<title>none</title>${ORDERS}${NOTE_CLICKS}`);
      const { message } = await tab.click(selector).catch((error) => error);
      expect(bare(message)).toContain(
        'matches 3 elements, so none was used:\n  button "Refund" @ in row "Order 1 Refund"\n',
      );
      expect(await tab.title()).toBe('none');
      await tab.click(message.match(/@e\d+/g)[2]);
      expect(await tab.title()).toBe('refund18');
    },
  );

  test('is waited for', async () => {
    const tab = await browser.open(NOTE_CLICKS);
    const clicked = tab.click('button "Late"');
    await tab.evaluate(`document.body.innerHTML = '<button id="late">Late</button>'`);
    await clicked;
    expect(await tab.title()).toBe('late');
  });

  test('that nothing has gets the nearest, of any role', async () => {
    const tab = await browser.open('<button>Cancel</button><button>Sign out</button><a href="#">Sign in</a>');
    const { message } = await tab.click('button "Sign in"', BRIEFLY).catch((error) => error);
    expect(bare(message)).toMatch(
      /^ELEMENT_NOT_FOUND: Nothing matches button "Sign in". Nearest: link "Sign in" @, button "Sign out" @\./,
    );
  });

  test('beside a ref must still fit its element', async () => {
    const tab = await browser.open(`<button onclick="this.textContent = 'Pause'">Play</button>`);
    const line = await tab.run('snapshot');
    await tab.click(line);
    await expect(tab.click(line)).rejects.toThrow(/^STALE_REF: @e\d+ is button "Pause" now/);
  });

  test('works at both ends of a drag', async () => {
    const tab = await browser.open(`<p draggable="true">Card</p>
      <p ondragover="return false" ondrop="document.title = 'dropped'">Done</p>`);
    await tab.run('drag', { from: 'draggable "Card"', to: 'dropzone "Done"' });
    expect(await tab.title()).toBe('dropped');
  });

  test('is checked for permission on the element that it finds', async () => {
    const tab = await browser.open(`<title>none</title><form><button id="pay">Pay now</button></form>${NOTE_CLICKS}`);
    const checkTarget = ({ label, also }) => expect.fail(`${also} with ${label}`);
    const call = { tool: 'click', args: { selector: 'text=pay' } };
    await expect(tab.page.run(call, { ...tab.context(), checkTarget })).rejects.toThrow('submit with button "Pay now"');
    expect(await tab.title()).toBe('none');
  });
});

describe('a wait', () => {
  const FORM = `<input aria-label="Total" value="41.90"><select aria-label="Plan"><option value="t">Team</select>
    <label><input type="checkbox">Agree</label><ul><li>Rope<li><a href="#">Oar</a><li hidden>Sail</ul><output>7</output><button>Go</button>`;

  test('passes on a count, a value or a checked state', async () => {
    const tab = await browser.open(FORM);
    for (const args of [
      { selector: 'li', count: 2 },
      { selector: 'list >>> listitem', count: 2 },
      { selector: 'alert', count: 0 },
      { selector: 'textbox "Total"', value: '41.90' },
      { selector: 'textbox "Total"', value: '', gone: true },
      { selector: 'combobox "Plan"', value: 'Team' },
      { selector: 'combobox "Plan"', value: 't' },
      { selector: 'output', value: '7' },
      { selector: 'text=Agree', checked: false },
    ])
      await expect(tab.run('wait_for', { ...args, ...BRIEFLY })).resolves.toBeTruthy();
  });

  test('that misses says what was there', async () => {
    const tab = await browser.open(FORM);
    for (const [args, said] of [
      [{ selector: 'li', count: 3 }, 'TIMEOUT: "li" matches 2 visible elements, not 3'],
      [{ selector: 'textbox "Total"', value: '41.9' }, 'TIMEOUT: textbox "Total" @ holds "41.90", not "41.9"'],
      [{ selector: 'checkbox "Agree"', checked: true }, 'TIMEOUT: checkbox "Agree" @ is not checked'],
      [{ selector: 'textbox "Totl"', value: '1', gone: true }, 'Nearest: textbox "Total" @.'],
      [{ selector: 'button "Go" disabled' }, 'Nearest: button "Go" @.'],
      [{ selector: 'button', checked: true }, 'INVALID_ARGUMENT: button "Go" @ cannot be checked'],
      [{ text: 'Rope', count: 1 }, 'INVALID_ARGUMENT: Give a selector with one of'],
    ]) {
      const { message } = await tab.run('wait_for', { ...args, ...BRIEFLY }).catch((error) => error);
      expect(bare(message)).toContain(said);
    }
  });
});

test('a right guess at a secret gets the same answer as a wrong one', async () => {
  browser.secrets = ['tide-Table7'];
  onTestFinished(() => void (browser.secrets = []));
  const tab =
    await browser.open(`<label><input type="checkbox">Keep <input type="password" id="key" value="hush-Hush9"></label>
    <input id="copy" aria-label="Copy" value="tide-Table7"><p>You typed tide-Table7</p><button>Use tide-Table7</button>`);
  const guesses = (key, typed) => [
    { selector: '#key', value: key },
    { selector: `textbox value="${key}"` },
    { selector: `checkbox "Keep ${key.slice(0, 4)}"` },
    { selector: '#copy', value: typed },
    { selector: `textbox "Copy" value="${typed}"` },
    { selector: `text=typed ${typed.slice(0, 4)}` },
    { selector: `role=button[name=/${typed.slice(0, 4)}/]`, count: 1 },
  ];
  const answers = async (key, typed) => {
    const all = guesses(key, typed).map((args) => tab.run('wait_for', { ...args, ...BRIEFLY }).catch(String));
    return (await Promise.all(all)).map((answer) =>
      answer.replace(/(hush|tide|zzzz)(-zzzzzz|-Hush9|-Table7)?/g, 'GUESS'),
    );
  };
  const right = await answers('hush-Hush9', 'tide-Table7');
  expect(right).toEqual(await answers('zzzz-zzzzzz', 'zzzz-zzzzzz'));
  expect(right.every((answer) => /TIMEOUT|BLOCKED_BY_POLICY/.test(answer))).toBe(true);
  expect(await tab.run('wait_for', { selector: 'button "Use [masked]"' })).toContain('is visible');
});
