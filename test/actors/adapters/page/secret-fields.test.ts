import { describe, expect, test } from 'vitest';
import { reply, useBrowser } from '../../../support/page.ts';
import { personAt } from './typist.ts';

const browser = useBrowser();
const MASK = '••••••••';
const SECRET = 'tide-Table7';
const AT_CORNER = 'style="position: absolute; left: 0; top: 0; width: 200px; height: 40px"';
const boxes = (attributes) => `<div>${`<span><input ${attributes}></span>`.repeat(6)}</div>`;
const lastEntered = () => browser.entered.findLast(({ value }) => value)?.value;

async function withPerson(pages) {
  const tab = await browser.load(pages);
  browser.entered.length = 0;
  return { tab, person: await personAt(browser, tab) };
}

describe('masking', () => {
  test('covers passwords, cards and codes, however they are marked', async () => {
    const tab = await browser.open(`
      <input autocomplete="billing cc-number"><input autocomplete="cc-csc"><input autocomplete="cc-exp">
      <input autocomplete="one-time-code"><input style="-webkit-text-security: disc"><input name="cardNumber">
      <input name="card[cvv2]"><label>Expiry date <input></label><input placeholder="MM / YY"><input id="user_pwd">
      <span id="label">Verification code</span><input aria-labelledby="label"><textarea autocomplete="one-time-code"></textarea>
      <script>document.querySelectorAll('input, textarea').forEach((field, index) => {
        field.defaultValue = 'hush' + index;
      })</script>`);
    for (const tool of ['snapshot', 'get_text', 'get_html']) expect(await tab.run(tool)).not.toMatch(/hush\d/);
  });

  test('covers a value that is part of another element’s name', async () => {
    const tab = await browser.open(`<h2>Card <input id="card" autocomplete="cc-number" value="40001111"></h2>
      <button aria-labelledby="card">Pay</button>`);
    expect(await tab.outline()).not.toContain('40001111');
  });

  test('covers a code that is split over boxes', async () => {
    const tab = await browser.open(boxes('maxlength="1" value="7"'));
    expect((await tab.outline()).split(`value="${MASK}"`)).toHaveLength(7);
  });

  test('leaves ordinary fields alone', async () => {
    const labels = [
      'Name on credit card',
      'Promo code',
      'Passport expiry',
      'Password hint',
      'Boarding pass',
      'Shipping',
    ];
    const grid = `<p>${'<input maxlength="1" value="x">'.repeat(5)}</p>`.repeat(5);
    const tab = await browser.open(
      labels.map((label) => `<input aria-label="${label}" value="plain">`).join('') + grid,
    );
    expect(await tab.outline()).not.toContain(MASK);
  });

  test('lasts after the page reveals a field that no tool has looked at', async () => {
    const tab = await browser.open(
      `<input type="password" value="${SECRET}"><script>document.querySelector('input').type = 'text'</script>`,
    );
    expect(await tab.outline()).toContain(`value="${MASK}"`);
  });

  test('passes to the text input that a Show button swaps in', async () => {
    const { tab, person } = await withPerson(`<button ${AT_CORNER} onclick="const old = document.querySelector('input');
      old.replaceWith(Object.assign(document.createElement('input'), { value: old.value })); document.title = 'Shown'">Show</button>
      <input type="password" value="${SECRET}">`);
    person.click(10, 10);
    await expect.poll(() => person.sees('document.title')).toBe('Shown');
    expect(await tab.outline()).toContain(`value="${MASK}"`);
  });

  test('shows the agent a card that it typed, but not its password', async () => {
    const tab = await browser.open(`<input id="pw" type="password">
      <input id="card" autocomplete="cc-number" oninput="value = value.replace(/(\\d{4})(?=\\d)/g, '$1 ')">`);
    await tab.fill('#card', '40001111');
    await tab.fill('#pw', SECRET);
    expect((await tab.outline()).match(/value="[^"]*"/g)).toEqual([`value="${MASK}"`, 'value="4000 1111"']);
  });

  test('what the person copies out of a secret field goes to their clipboard only', async () => {
    const { tab, person } = await withPerson('<input autofocus autocomplete="cc-number" value="40001111">');
    person.press('a', { modifiers: 2, command: 'selectAll' });
    person.press('c', { modifiers: 2, command: 'copy' });
    await expect.poll(() => person.copied).toEqual(['40001111']);
    expect(await tab.run('clipboard', { action: 'read' })).toBe(MASK);
  });

  test('an agent cannot copy a secret out of its field', async () => {
    const tab = await browser.open('<input autocomplete="cc-number" value="40001111"><textarea></textarea>');
    await tab.run('press_key', { selector: 'input', key: 'Control+A' });
    await tab.run('press_key', { key: 'Control+C' });
    await tab.run('press_key', { selector: 'textarea', key: 'Control+V' });
    expect(await tab.run('get_text')).toBe(MASK);
  });
});

describe('a screenshot', () => {
  const RED = 'color: red; background: red; border: 0';
  const CARD = `<input autocomplete="cc-number" value="40001111" style="${RED}">`;

  /** Counts in another tab, since a script may not run in this one. */
  async function redPixelsIn(tab, args) {
    const [{ data }] = await tab.blocks('screenshot', args);
    const other = await browser.open();
    return other.evaluate(`const image = new Image();
      image.src = 'data:image/png;base64,${data}';
      await image.decode();
      const pen = new OffscreenCanvas(image.width, image.height).getContext('2d');
      pen.drawImage(image, 0, 0);
      const { data } = pen.getImageData(0, 0, image.width, image.height);
      data.filter((red, at) => at % 4 === 0 && red > 200 && data[at + 1] < 60).length`);
  }

  test('covers secret fields in frames and closed shadow roots, unseen by the page', async () => {
    const tab = await browser.load({
      '/': `${CARD}<iframe src="{{other}}/frame"></iframe><div><template shadowrootmode="closed">${CARD}</template></div>
        <script>onload = () => new MutationObserver(() => (document.title = 'Seen'))
          .observe(document, { subtree: true, childList: true, attributes: true })</script>`,
      '/frame': CARD,
    });
    expect(await redPixelsIn(tab)).toBe(0);
    expect(await tab.title()).toBe('');
  });

  test.each([{ fullPage: true }, { selector: 'form' }, {}])('covers them on a scrolled page, with %j', async (args) => {
    const tab = await browser.load(`<center>${CARD}<div style="height: 200vh"></div><form>${CARD}</form>
      <div style="position: fixed; right: 0; bottom: 0">${CARD}</div><script>scrollTo(0, 300)</script>`);
    expect(await redPixelsIn(tab, args)).toBe(0);
  });

  test('leaves an ordinary field as it is', async () => {
    expect(await redPixelsIn(await browser.open(`<input value="plain" style="${RED}">`))).toBeGreaterThan(1_000);
  });

  test('covers text on a later page that shows what the person typed', async () => {
    const { tab, person } = await withPerson({
      '/': '<form action="/done"><input type="password" autofocus>',
      '/done': '<h1>You chose <span style="color: red">tide-<b>Table7</b></span>',
    });
    person.type(SECRET);
    person.press('Enter');
    await tab.run('wait_for', { text: 'You chose' });
    expect(await redPixelsIn(tab)).toBe(0);
  });
});

describe('the owner is told what the person enters', () => {
  test.each([
    [
      'a field that is cleared at Enter',
      `<input type="password" ${AT_CORNER} onkeydown="if (event.key === 'Enter') value = ''">`,
    ],
    ['a form that navigates', `<form action="{{other}}/frame"><input type="password" ${AT_CORNER}></form>`],
    ['a same-origin frame', `<iframe src="/frame" ${AT_CORNER}></iframe><script>frames[0].document</script>`],
    ['a cross-site frame', `<iframe src="{{other}}/frame" ${AT_CORNER}></iframe>`],
    [
      'a closed shadow root',
      `<div><template shadowrootmode="closed"><input type="password" ${AT_CORNER}></template></div>`,
    ],
    [
      'a rewritten document',
      `<script>onload = () => { document.open(); document.write('<input type="password" ${AT_CORNER}>'); document.close() }</script>`,
    ],
    [
      'a page that stops every event',
      `<script>for (const type of ['keydown', 'input']) addEventListener(type, (event) => event.stopImmediatePropagation(), true)</script>
      <input type="password" ${AT_CORNER}>`,
    ],
  ])('in %s', async (_, html) => {
    const { tab, person } = await withPerson({ '/': html, '/frame': `<input type="password" ${AT_CORNER}>` });
    await tab.run('screenshot');
    person.click(20, 20);
    await expect.poll(() => tab.page.hasCaret()).toBe(true);
    person.type(SECRET);
    person.press('Enter');
    await person.done();
    expect(lastEntered()).toBe(SECRET);
    expect(new Set(browser.entered.map(({ field }) => field)).size).toBe(1);
  });

  test.each([
    ['a paste', [{ type: 'paste', text: SECRET, html: '' }]],
    [
      'an IME',
      [
        { type: 'compose', text: 'ti' },
        { type: 'text', text: SECRET },
      ],
    ],
  ])('through %s', async (_, inputs) => {
    const { person } = await withPerson(
      '<input type="password"><script>document.querySelector("input").focus()</script>',
    );
    inputs.forEach(person.send);
    await person.done();
    expect(lastEntered()).toBe(SECRET);
  });

  test('as one value, when the page takes the keys of a split code itself and clears it at the last', async () => {
    const { person } = await withPerson(`${boxes('maxlength="1"')}<script>
      const all = [...document.querySelectorAll('input')];
      all[0].focus();
      onkeydown = (event) => {
        event.preventDefault();
        event.target.value = event.key;
        const next = all[all.indexOf(event.target) + 1];
        if (next) next.focus();
        else for (const box of all) box.value = '';
      }</script>`);
    person.type('481516');
    await person.done();
    expect(lastEntered()).toBe('481516');
  });

  test.each(['/in', '{{other}}/in'])('in a pop-up at %s that no tool has looked at', async (url) => {
    const { tab } = await withPerson({
      '/': `<button onclick="window.open('${url}')">`,
      '/in': '<input id="it" type="password"><script>onload = () => { it.type = "text"; it.focus() }</script>',
    });
    await tab.click('button');
    const person = await personAt(browser, { page: [...browser.tabs].at(-1) });
    await expect.poll(() => person.sees('document.activeElement.id')).toBe('it');
    person.type(SECRET);
    await person.done();
    expect(lastEntered()).toBe(SECRET);
  });

  test('in an HTTP sign-in', async () => {
    const tab = await browser.open({
      '/': 'Home',
      '/in': reply(401, '', { 'www-authenticate': 'Basic realm="shop"' }),
    });
    const { live } = await personAt(browser, tab);
    await live.navigate(`${tab.site.url}/in`);
    await expect.poll(() => live.state.question?.kind).toBe('signIn');
    await live.answer({ question: live.state.question.id, accept: true, text: 'ada', password: 'basic-1' }, []);
    expect(lastEntered()).toBe('basic-1');
  });

  test('but not ordinary text, nor what an agent types', async () => {
    const { tab, person } = await withPerson('<input type="password"><input id="note">');
    await tab.run('type', { selector: 'input', text: SECRET });
    person.press('Tab');
    person.type('a note');
    await person.done();
    expect([await tab.evaluate('note.value'), browser.entered]).toEqual(['a note', []]);
  });

  test('through nothing that the page can see', async () => {
    expect(
      await (
        await browser.open('Home')
      ).evaluate('[typeof portholeSecret, typeof script, Symbol.for("secretFields") in window]'),
    ).toEqual(['undefined', 'undefined', false]);
  });
});
