import { describe, expect, test } from 'vitest';
import { sharedSetUp } from '../../support/clean-up.ts';
import { calls, scriptedModel } from '../../support/model.ts';
import { atPanel } from '../../support/person.ts';

const SECRET = 'tide-Table-5f3a';

const shared = sharedSetUp(async () => {
  const model = await scriptedModel();
  const held = [];
  const pages = {
    '/': `<title>Shop</title><input aria-label="Code" id="code"><input type="password" aria-label="Password" id="pw">
      <button id="pay" onclick="fetch('/api/pay?code=' + code.value); console.error('Bad code ' + code.value)">Pay</button>
      <button id="save" onclick="fetch('/api/save', { method: 'POST' })">Save</button>
      <button id="off" disabled>Launch</button>`,
    '/api/save': (_, response) => held.push(response),
    '/broken': (_, response) => response.writeHead(500).end('Oops'),
    '/cart': '<title>Cart</title><body style="background: blue">',
  };
  return { model, held, ...(await atPanel(pages, { variables: model.env })) };
});

const log = () => shared.person.getByRole('log', { name: 'Timeline' });
const steps = () => log().getByRole('article');
/** The status and the text of a step, counted from the end. */
const latest = (back = 0) =>
  expect.poll(() =>
    steps()
      .nth(-1 - back)
      .evaluate((step: HTMLElement) => `${step.firstElementChild.ariaLabel}: ${step.innerText.replace(/\s+/g, ' ')}`),
  );

describe('the timeline lists', () => {
  test('an action with what it caused, but not what was typed', async () => {
    await shared.agent.call('fill', { selector: '#code', value: 'hunter2' });
    await shared.agent.call('click', { selector: '#pay' });
    await latest().toMatch(/^Done, with errors: Clicked button "Pay".*Failed request: GET \/api\/pay 404.*Bad code/);
    await latest(1).toMatch(/^Done: Filled textbox "Code"/);
    expect(await log().innerText()).not.toContain('hunter2');
  });

  test('a failure with its reason', async () => {
    await shared.agent.result('click', { selector: '#off', timeout: 1 });
    await latest().toMatch(/^Failed: .*Element not actionable\. button "Launch" is disabled/);
  });

  test.each([
    ['click', { selecter: 'a' }, /^Failed: Click.*unknown argument "selecter"/],
    ['fetch_url', { url: 'file:///etc/hosts' }, /^Failed: Fetch file:\/\/\/etc\/hosts/],
  ])('a call of %s that is malformed or refused', async (tool, args, expected) => {
    await shared.agent.result(tool, args);
    await latest().toMatch(expected);
  });

  test("each of a batch's steps", async () => {
    await shared.agent.result('batch', { steps: [{ tool: 'snapshot' }, { tool: 'fly' }] });
    await latest().toMatch(/^Failed: Unknown tool.*"fly"/);
    await latest(1).toMatch(/^Done: Snapshot/);
  });

  test('a failure that comes later, under the step that caused it', async () => {
    await shared.agent.call('click', { selector: '#save' });
    await shared.agent.call('hover', { selector: '#pay' });
    await latest(1).toMatch(/^Done: Clicked button "Save".*POST \/api\/save pending/);
    shared.held.pop().writeHead(500).end('database is locked');
    await latest(1).toMatch(/^Done, with errors: .* s Later Failed request: POST \/api\/save 500 "database is locked"/);
  });

  test('a handoff while it runs, and then its outcome', async () => {
    const handoff = shared.agent.call('window', { action: 'handoff', prompt: 'Please sign in' });
    await latest().toMatch(/^Running: Asked you to take over.*Please sign in/);
    await shared.button('Hand back').click();
    await handoff;
    await latest().toMatch(/^Done: .*You handed back/);
  });

  test('a task with its goal and its result, and the step that the person denied', async () => {
    shared.model.play(calls('click', { selector: '#pay' }), 'I was not allowed to pay.');
    await shared.agent.call('run', { task: 'Pay the invoice', mode: 'act', wait: false });
    await shared.button('Deny').click();
    await latest().toMatch(/^Failed: Click #pay.*Permission denied/);
    await latest(1).toMatch(/^Done: Task.*Pay the invoice Result\. I was not allowed to pay\./);
  });

  test("a task that failed, with the model's reason", async () => {
    shared.model.play({ status: 400, message: 'No such model' });
    await shared.agent.call('run', { task: 'Read it' });
    await latest().toMatch(/^Failed: Task.*Read it Model failed\..*No such model/);
  });

  test('a navigation to an error page as a failure', async () => {
    await shared.agent.goto(`${shared.site.url}/broken`);
    await latest().toMatch(/^Failed: Navigated.*\/broken answered with status 500/);
  });
});

test('it narrows to a session, and to failures', async () => {
  const { project, person } = shared;
  const other = await project.agent(['--workspace=shop', '--session=review']);
  await other.call('list_tabs');
  await other.result('click', { selecter: 'a' });
  await latest().toContain('selecter');
  await person.getByLabel('Show the steps of').selectOption('review');
  await expect.poll(() => steps().count()).toBe(2);
  await shared.button('Failures 1').click();
  await expect.poll(() => steps().count()).toBe(1);
  await shared.button('Failures 1').click();
  await person.getByLabel('Show the steps of').selectOption('All sessions');
  await other.client.close();
});

test('a secret that the person enters later is masked in an earlier step, also once the browser has gone', async () => {
  const { agent, person, site } = shared;
  await agent.goto(site.url);
  const point = await shared.middleOf('#pw');
  await agent.goto(site.url);
  await agent.result('wait_for', { text: SECRET, timeout: 1 });
  await latest().toContain(SECRET);
  await person.mouse.click(...point);
  await person.keyboard.insertText(SECRET);
  await latest().toContain('"[masked]"');

  await shared.button('Browser').click();
  await expect.poll(async () => (await agent.result('window', { action: 'close' })).isError).toBeFalsy();
  await person.reload();
  await shared.sees('The browser was closed by an agent');
  expect(await log().innerText()).toMatch(/Wait for\s+"\[masked]"/);
  expect(await log().innerText()).not.toContain(SECRET);
});

test('a reopened panel says that the browser was closed, and opens its pages again', async () => {
  const { agent, person, site, button, colourAt } = shared;
  await agent.goto(`${site.url}/cart`);
  await agent.call('window', { action: 'close' });
  await button('Browser').click();
  await person.getByRole('heading', { name: 'The browser was closed by an agent' }).waitFor();
  await person.getByRole('list', { name: 'Pages that were open' }).getByRole('button', { name: /^Cart/ }).click();
  await expect.poll(colourAt).toBe('001');
});

test('the person clears it', async () => {
  await shared.button('Clear the timeline').click();
  await shared.button('Clear').click();
  await shared.sees('No calls yet');
  await shared.person.reload();
  await shared.sees('No calls yet');
  expect(await steps().count()).toBe(0);
});
