// Two agents and the person in one workspace, and a third agent in another.
import { afterEach, beforeEach, expect, test } from 'vitest';
import { sharedSetUp } from '../../support/clean-up.ts';
import { atPanel } from '../../support/person.ts';

const [RED, BLUE] = ['100', '001'];
const page = (title: string, colour: string) =>
  `<title>${title}</title><body style="background: ${colour}"><input id="word" autofocus>`;

const shared = sharedSetUp(async () => {
  const scene = await atPanel({ '/': page('Shop', 'red'), '/bank': page('Bank', 'blue') });
  const [second, blogger] = await Promise.all([
    scene.project.agent(['--workspace=shop', '--session=payments']),
    scene.project.agent(['--workspace=blog', '--session=drafts']),
  ]);
  await second.call('new_tab', { url: `${scene.site.url}/bank` });
  await blogger.goto(`${scene.site.url}/bank`);
  return { ...scene, second, blogger };
});

const sideBar = (name: string) =>
  shared.person.getByRole('navigation').getByRole('button', { name: new RegExp(`^${name}`) });
const waiting = () => shared.person.getByRole('group', { name: 'Waiting for you' }).getByRole('listitem');
const card = () => shared.person.getByRole('alert');
const handOff = (agent, prompt: string) => agent.json('window', { action: 'handoff', prompt });

beforeEach(async () => {
  await sideBar('checkout').click();
  await expect.poll(shared.colourAt).toBe(RED);
});

afterEach(async () => {
  for (const agent of [shared.agent, shared.second, shared.blogger]) await agent.call('window', { action: 'release' });
});

test('choosing a session shows its tab', async () => {
  await sideBar('payments').click();
  await expect.poll(shared.colourAt).toBe(BLUE);
});

test("choosing the current session again returns to its tab from another's", async () => {
  await shared.button('Bank').click();
  await expect.poll(shared.colourAt).toBe(BLUE);
  await sideBar('checkout').click();
  await expect.poll(shared.colourAt).toBe(RED);
});

test("two agents' handoffs queue, each over its own tab, and Hand back answers only the first", async () => {
  const { agent, second, site, button, sees, colourAt } = shared;
  const shop = handOff(agent, 'Sign in to SHOP');
  await sees('Sign in to SHOP');
  const bank = handOff(second, 'Sign in to BANK');
  await waiting().waitFor();
  expect(await card().textContent()).toContain('Sign in to SHOP');
  expect(await colourAt()).toBe(RED);

  await button('Hand back').click();
  expect(await shop).toMatchObject({ handoff: 'handed back', url: `${site.url}/` });
  await card().getByText('Sign in to BANK').waitFor();
  await expect.poll(colourAt).toBe(BLUE);
  await button('Hand back').click();
  expect(await bank).toMatchObject({ handoff: 'handed back', url: `${site.url}/bank` });
});

test('a request that waits marks its tab without moving the page, and Show goes to it', async () => {
  const { second, view, button, clickOn, colourAt } = shared;
  await clickOn('#word');
  const before = await view.boundingBox();
  const bank = handOff(second, 'Sign in to BANK');
  await waiting().getByText('test needs your help').waitFor();
  expect(await button('Bank').locator('.dot.asking').count()).toBe(1);
  expect(await view.boundingBox()).toEqual(before);

  await button('Show').click();
  await expect.poll(colourAt).toBe(BLUE);
  await button('Hand back').click();
  expect(await bank).toMatchObject({ handoff: 'handed back' });
});

test("a request from another project marks it and the window's title, and choosing the project shows it", async () => {
  const { person, blogger, host, button, sees } = shared;
  await host.workspace('blog').session('drafts').closePanel();
  const handedBack = handOff(blogger, 'Sign in to BLOG');
  await sideBar('blog test is waiting').waitFor();
  await sideBar('drafts test · Waiting').waitFor();
  expect(await person.title()).toBe('● test is waiting in blog – shop – Porthole');

  await sideBar('blog').click();
  await sees('Sign in to BLOG');
  await button('Hand back').click();
  expect(await handedBack).toMatchObject({ handoff: 'handed back' });
  await expect.poll(() => person.title()).toBe('blog – Porthole');
});

test('control survives a reload of the app, and a visit to another project', async () => {
  const { person, agent, button, sees, colourAt } = shared;
  const expectRefusal = () =>
    expect(agent.call('click', { selector: '#word', timeout: 100 })).rejects.toThrow('USER_HAS_CONTROL');
  await button('Take control').click();
  await sees('You have control');
  await person.reload();
  await sees('You have control');
  await expectRefusal();

  await sideBar('drafts').click();
  await expect.poll(colourAt).toBe(BLUE);
  await expectRefusal();
  await sideBar('shop In your control').click();
  await sees('You have control');
  await button('Hand back').click();
});

test("keys reach the person's tab while another agent opens a tab, hands off and picks", async () => {
  const { person, agent, second, site, clickOn, page } = shared;
  await clickOn('#word');
  await person.keyboard.type('one ');
  await page('word.value').toBe('one ');
  await second.call('new_tab', { url: `${site.url}/bank` });
  await person.keyboard.type('two ');

  const handoff = second.result('window', { action: 'handoff' });
  await waiting().getByText('needs your help').waitFor();
  await person.keyboard.type('three ');
  await second.call('window', { action: 'release' });
  await handoff;

  const cancel = new AbortController();
  const pick = second.result('pick_element', {}, { signal: cancel.signal });
  await waiting().getByText('wants you to point').waitFor();
  await person.keyboard.type('four');
  await expect.poll(() => agent.evaluate('word.value')).toBe('one two three four');
  cancel.abort();
  await expect(pick).rejects.toThrow();
  expect(await second.evaluate('word.value')).toBe('');
});
