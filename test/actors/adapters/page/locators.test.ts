// Porthole checks a locator by its own copy of Playwright's rules, so these tests hold that copy to the real thing.
import { expect, test, vi } from 'vitest';
import { replayTargetIn } from '../../../../actors/adapters/page/frames/locators.ts';
import { exportSpec } from '../../../../actors/recording/spec/export-spec.ts';
import { formatLocator } from '../../../../actors/recording/spec/locators.ts';
import { useBrowser } from '../../../support/page.ts';
import { newPerson } from '../../../support/person.ts';

const browser = useBrowser();

/** The locator of each element that has a `lang`, which no locator uses, by that. */
const EXPECTED = {
  exact: `getByRole('button', { name: 'Save', exact: true })`,
  longer: `getByRole('button', { name: 'Save as' })`,
  icon: `getByRole('button', { name: 'Print' })`,
  starred: `getByRole('textbox', { name: 'Email' })`,
  password: `getByLabel('Password')`,
  summary: `getByText('More')`,
  editable: `getByLabel('Story')`,
  tested: `getByTestId('close')`,
  timed: `getByRole('link', { name: 'Edited' })`,
  item: `getByRole('listitem').filter({ hasText: 'Oar' }).getByRole('button', { name: 'Remove' })`,
  card: `locator('.card').filter({ hasText: 'Team' }).getByRole('button', { name: 'Choose' })`,
  grouped: `getByRole('group', { name: 'Billing' }).getByRole('textbox', { name: 'City' })`,
  header: `getByRole('rowheader', { name: 'Total' })`,
  shadowed: `getByRole('button', { name: 'Inside' })`,
  unread: `getByText('Quiet')`,
  nameless: `locator('.icon-trash')`,
  twin: `getByRole('button', { name: 'Same' }).nth(1)`,
  besideStyle: `getByText('Halfway', { exact: true })`,
  besideValue: `getByText('Carry', { exact: true })`,
  besideShadow: `getByText('Deep', { exact: true })`,
  besideScript: `getByText('Unspoken')`,
};

const PAGE = `<style>.print::before { content: '\\f02f' } .needed::after { content: '*' }</style>
  <button lang="exact">Save</button><button lang="longer">Save&nbsp;<b>as</b></button><button hidden>Save</button>
  <button lang="icon" class="print">Print</button><label><span class="needed">Email</span><input lang="starred"></label>
  <label>Password <input lang="password" type="password"></label><details><summary lang="summary">More</summary></details>
  <div lang="editable" contenteditable aria-label="Story">Once</div><i lang="tested" data-testid="close"></i>
  <a lang="timed" href="#">Edited 3 minutes ago</a>
  <ul><li>Rope <button>Remove</button><li>Oar <button lang="item">Remove</button></ul>
  <div class="card"><h2>Free</h2><button>Choose</button></div><div class="card"><h2>Team</h2><button lang="card">Choose</button></div>
  <fieldset><legend>Shipping</legend><input placeholder="City"></fieldset>
  <fieldset><legend>Billing</legend><input lang="grouped" placeholder="City"></fieldset>
  <table><tr><th lang="header">Total<td>7</table><p><template shadowrootmode="open"><button lang="shadowed">Inside</button></template></p>
  <div aria-hidden="true"><button lang="unread">Quiet</button></div><b lang="nameless" id="r-4821" class="icon-trash css-1x9k2"></b>
  <button>Same</button><button lang="twin">Same</button>
  <div><p>Half<style>q {}</style>way there</p></div><p lang="besideStyle">Halfway</p>
  <div><p><input type="button" value="Carry on"></p></div><p lang="besideValue">Carry</p>
  <div><p><template shadowrootmode="open"><i>Deep down</i></template></p></div><p lang="besideShadow">Deep</p>
  <div><p><script>// Unspoken words</script></p></div><p lang="besideScript">Unspoken</p>`;

test('each element gets the locator that a person would write, and Playwright finds just it', async () => {
  const [tab, page] = await Promise.all([browser.open(PAGE), newPerson()]);
  await page.goto(tab.site.url);
  const world = await tab.page.tab.frames.main.world();
  for (const [key, expected] of Object.entries(EXPECTED)) {
    const { id } = await world.call('find', `[lang=${key}]`);
    const written = formatLocator('page', (await replayTargetIn({ world, id })).locator);
    expect.soft(written).toBe(`page.${expected}`);
    const found = await new Function('page', `return ${written}`)(page).evaluateAll((all) =>
      all.map(({ lang }) => lang),
    );
    expect.soft(found, written).toEqual([key]);
  }
});

test('no part of a secret that the agent enters is exported, though the page shows it', async () => {
  const secret = 'harbour light 20310309';
  const tab =
    await browser.open(`<input type="password" id="first" oninput="out.textContent = use.textContent = 'Use ' + value">
    <p id="out"></p><button id="use"></button><input id="copy">`);
  const outputs = [
    await tab.output('fill', { selector: '#first', value: secret }),
    await tab.output('click', { selector: '#use' }),
    await tab.output('type', { selector: '#copy', text: secret }),
    await tab.output('press_key', { selector: '#first', key: 'z' }),
  ];
  const steps = outputs.map(({ replay }, n) => ({ n, tool: 'fill', tab: 't1', outcome: { status: 'done' }, replay }));
  const { source, envNames } = exportSpec(steps, { title: 'Flow' });
  expect(source).not.toMatch(/harbour|'z'/);
  expect(source).toContain('pressSequentially(PASSWORD)');
  expect(envNames).toEqual(['PASSWORD']);
});

test('a click sends no command for its locator or its assertions', async () => {
  const tab = await browser.open(`<button onclick="out.value = 'Saved'">Save</button><output id="out"></output>`);
  const world = await tab.page.tab.frames.main.world();
  const calls = vi.spyOn(world, 'call');
  const { replay } = await tab.output('click', { selector: 'button' });
  expect(replay).toMatchObject({
    inputs: [{ target: [{ text: 'Save' }] }],
    checks: [{ kind: 'contains', text: 'Saved' }],
  });
  expect(calls.mock.calls.map(([name]) => name).join()).not.toMatch(/replay|locator|checkOf/i);
});
