import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { drive, heldReply, useBrowser } from '../../../support/page.ts';
import { personAt } from './typist.ts';

const browser = useBrowser();
const LOGIN = `<input id="note"><input id="pw" type="password"><button onclick="window.open('/')">Open</button><script>pw.focus()</script>`;
const SPY =
  'window.heard = ""; for (const type of ["keydown", "keyup", "paste", "compositionstart"]) addEventListener(type, (event) => (heard += event.key))';

async function withPerson(pages = LOGIN) {
  const tab = await browser.load(pages);
  return { tab, person: await personAt(browser, tab) };
}

async function popupOf(tab) {
  await tab.click('button');
  const popup = drive([...browser.tabs].at(-1));
  await popup.run('wait_for', { selector: '#pw' });
  return popup;
}

const untilFresh = (person) =>
  expect.poll(() => person.sees('!window.heard?.at && document.activeElement.id').catch(String)).toBe('pw');

describe('a private tab', () => {
  test('records no console message or error, and says so', async () => {
    const { tab, person } = await withPerson();
    tab.page.setPrivate(true);
    await person.sees('console.log("hush"); reportError(new Error("hush"))');
    tab.page.setPrivate(false);
    await person.sees('console.log("after")');
    expect(await tab.run('console')).toMatch(
      /^warning: .* is not recorded\.\nerror: .* was not recorded\.\nlog: after/,
    );
  });

  test('keeps no body of a request that was open when it became private', async () => {
    const poll = heldReply('hush');
    const { tab, person } = await withPerson({
      '/': '<script>fetch("/poll").then((it) => it.text()).then((text) => (window.got = text))</script>',
      '/poll': poll,
    });
    await expect.poll(() => tab.run('network')).toContain('/poll');
    tab.page.setPrivate(true);
    poll.release();
    await expect.poll(() => person.sees('window.got')).toBe('hush');
    tab.page.setPrivate(false);
    expect(await tab.run('network', { format: 'full' })).not.toContain('hush');
  });

  test('keeps scripts out of the other tabs of its site, and only those', async () => {
    const { tab } = await withPerson();
    const [same, other] = [await browser.open(), await browser.open()];
    await same.run('navigate', { url: tab.site.url });
    await other.run('navigate', { url: tab.site.other });
    tab.page.setPrivate(true);
    await expect(same.evaluate('1')).rejects.toThrow(/^USER_HAS_CONTROL: .* same site/);
    expect(await other.evaluate('1')).toBe(1);
    tab.page.setPrivate(false);
    expect(await same.evaluate('1')).toBe(1);
  });
});

describe('a page in which an agent has run a script', () => {
  test('is reloaded when it becomes private', async () => {
    const { tab, person } = await withPerson();
    await tab.evaluate(SPY);
    tab.page.setPrivate(true);
    await untilFresh(person);
  });

  test.each([
    ['has no secret field', '<input>', () => {}],
    ['has a draft', LOGIN, (tab) => tab.fill('#note', 'draft')],
    [
      'is the result of a POST',
      { '/': '<form method="post" action="/in"><button>', '/in': LOGIN },
      (tab) => tab.click('button'),
    ],
  ])('is not reloaded unasked if it %s', async (_, pages, prepare) => {
    const { tab, person } = await withPerson(pages);
    await prepare(tab);
    await tab.evaluate(SPY);
    tab.page.setPrivate(true);
    await tab.page.tab.privacy.reloadIfHarmless();
    expect(await person.sees('heard')).toBe('');
  });

  test.each([
    ['keys', (person) => (person.type('hush'), person.press('Enter'))],
    ['a paste', (person) => person.send({ type: 'paste', text: 'hush', html: '' })],
    ['a composition', (person) => person.send({ type: 'compose', text: 'hush' })],
  ])('does not get %s for a secret field, and the person is asked', async (_, enter) => {
    const { tab, person } = await withPerson();
    await tab.evaluate(SPY);
    enter(person);
    await person.done();
    expect(person.live.state.question).toMatchObject({ kind: 'tampered', cause: 'script', otherTabs: 0 });
    expect(await person.sees('heard + pw.value')).toBe('');
  });

  test('gets ordinary text in order, up to the Tab into a secret field', async () => {
    const { tab, person } = await withPerson();
    await tab.evaluate('note.focus()');
    person.type('ada lovelace');
    person.press('Tab');
    person.type('hush');
    expect(await tab.evaluate('[note.value, pw.value]')).toEqual(['ada lovelace', '']);
  });

  test('counts if the script ran in one of its frames', async () => {
    const { tab, person } = await withPerson({ '/': `${LOGIN}<iframe src="/frame"></iframe>`, '/frame': '<p>' });
    await tab.evaluate('1', { selector: 'iframe >>> p' });
    person.type('h');
    await person.done();
    expect(person.live.state.question?.kind).toBe('tampered');
  });

  test('is reloaded with consent, without sending a form again', async () => {
    const { tab, person } = await withPerson({ '/': '<form method="post" action="/in"><button>', '/in': LOGIN });
    await tab.click('button');
    await tab.evaluate(SPY);
    person.type('h');
    await person.done();
    await person.answer(true);
    await untilFresh(person);
    expect(tab.site.requests.filter((line) => line.endsWith('/in'))).toEqual(['POST /in', 'GET /in']);
  });

  test('taints its pop-up, which is reloaded together with it', async () => {
    const { tab, person: atOpener } = await withPerson();
    await tab.evaluate(SPY);
    const popup = await popupOf(tab);
    await popup.run('reload');
    const person = await personAt(browser, popup);
    await person.sees(SPY);
    person.type('h');
    await person.done();
    expect(person.live.state.question).toMatchObject({ kind: 'tampered', otherTabs: 1 });
    await person.answer(true);
    await Promise.all([untilFresh(person), untilFresh(atOpener)]);
    person.type('hush');
    await expect.poll(() => person.sees('pw.value')).toBe('hush');
  });

  test('does not come back from the history with its script', async () => {
    const { tab, person } = await withPerson();
    await tab.evaluate(SPY);
    await tab.run('navigate', { url: tab.site.other });
    await tab.run('back');
    expect(await person.sees('typeof heard')).toBe('undefined');
  });
});

test('a data: page takes no secret, even after a reload', async () => {
  const { tab, person } = await withPerson();
  await tab.run('navigate', { url: `data:text/html,${LOGIN}` });
  await tab.run('reload');
  person.type('hush');
  await person.done();
  expect([person.live.state.question?.cause, await person.sees('pw.value')]).toEqual(['authored', '']);
});

describe('after the person has typed a secret', () => {
  test('a script is refused, even one sent with the keys, until the page is reloaded', async () => {
    const { tab, person } = await withPerson();
    person.type('hush');
    await expect(tab.evaluate('pw.value')).rejects.toThrow(/^BLOCKED_BY_POLICY: .* browser_reload/);
    await tab.run('reload');
    expect(await tab.evaluate('pw.value')).toBe('');
  });

  test('a script is refused in the opener, until that is on another origin', async () => {
    const { tab } = await withPerson();
    const popup = await popupOf(tab);
    (await personAt(browser, popup)).type('hush');
    await expect(tab.evaluate('1')).rejects.toThrow(`tab ${popup.page.id}, which this page can script`);
    await tab.run('navigate', { url: tab.site.other });
    expect(await tab.evaluate('1')).toBe(1);
  });
});

describe('just after a pick, the page does not get', () => {
  async function picking() {
    const { tab, person } = await withPerson(`<body style="margin: 0">
      <button onclick="presses += 1">Pay</button><script>presses = 0; document.querySelector('button').focus()</script>`);
    const clock = vi.spyOn(performance, 'now').mockReturnValue(performance.now());
    onTestFinished(() => clock.mockRestore());
    async function presses() {
      person.press('z');
      await person.done();
      return person.sees('presses');
    }
    const pass = (ms) => clock.mockReturnValue(performance.now() + ms);
    return { person, picked: tab.page.pick(tab.context()), presses, pass };
  }

  test('another click', async () => {
    const { person, picked, presses, pass } = await picking();
    person.click(10, 10);
    await picked;
    person.click(10, 10);
    expect(await presses()).toBe(0);
    pass(700);
    person.click(10, 10);
    expect(await presses()).toBe(1);
  });

  test('another Enter, however long it is held', async () => {
    const { person, picked, presses, pass } = await picking();
    person.press('Enter');
    await picked;
    person.key('down', 'Enter');
    await person.done();
    pass(700);
    person.key('down', 'Enter', { repeat: true });
    expect(await presses()).toBe(0);
  });
});

test.each([
  ['a text input', '<input id="it">', true],
  ['an editable element', '<p id="it" contenteditable>Text</p>', true],
  ['an EditContext', '<p id="it">Text</p><script>it.editContext = new EditContext()</script>', true],
  [
    'a closed shadow root',
    '<p id="it"><template shadowrootmode="closed" shadowrootdelegatesfocus><input></template></p>',
    true,
  ],
  ['a checkbox', '<input id="it" type="checkbox">', false],
  ['nothing', '<p id="it">Text</p>', false],
])('with the focus in %s, hasCaret is right', async (_, html, expected) => {
  const tab = await browser.open(`${html}<script>it.focus()</script>`);
  await expect.poll(() => tab.page.hasCaret()).toBe(expected);
});
