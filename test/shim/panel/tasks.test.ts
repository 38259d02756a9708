import { expect, test } from 'vitest';
import { readGrants } from '../../../protocol/config/grants-file.ts';
import { calls, scriptedModel } from '../../support/model.ts';
import { atPanel, clickOnArrival } from '../../support/person.ts';

test("the person answers a run's questions, and stops it, in the panel", async () => {
  const model = await scriptedModel();
  const pages = { '/': '<button onclick="fetch(`/paid`)">Pay</button>' };
  const { agent, site, person, workspace, button, sees } = await atPanel(pages, { variables: model.env });
  model.play(calls('ask_user', { question: 'Which <b>invoice</b>?' }), calls('click', { selector: 'button' }));
  const { run_id } = await agent.json('run', { task: 'Pay the invoice', mode: 'act' });

  await sees('Which <b>invoice</b>?');
  expect((await workspace.state()).waitingFor).toBe('answer');
  await person.getByLabel('Your answer').fill('The seventh');
  await button('Send').click();
  await sees(`click on ${site.url}`);
  await button('Allow once').click();
  await expect.poll(() => site.requests).toContain('GET /paid');
  expect(model.results()[0]).toBe('The seventh');

  await button('Stop task').click();
  await expect.poll(() => agent.json('status', { run_id })).toMatchObject({ status: 'aborted' });
});

/** A task clicks a form's button, which needs two permissions: to click, and then to submit. */
async function askedToRefund() {
  const model = await scriptedModel();
  const pages = { '*': '<form action="/refund" method="post"><button>Refund</button></form>' };
  const scene = await atPanel(pages, { variables: model.env });
  model.play(calls('click', { selector: 'button' }), 'Done.');
  const { run_id } = await scene.agent.json('run', { task: 'Refund the order', mode: 'act' });
  await scene.sees('click on');
  return {
    ...scene,
    status: async () => (await scene.agent.json('status', { run_id })).status,
    granted: () => readGrants(scene.project.home).map(({ power }) => power),
  };
}

test('a double click does not grant the next permission', async () => {
  const { person, site, button, sees, status, granted } = await askedToRefund();
  await clickOnArrival(person.getByRole('region', { name: 'Shared browser' }), 'submit a form', 'Always allow');
  await button('Always allow').click();
  await sees('submit a form');
  // The pointer has not moved, and a system with a long double-click time still counts this as the second click.
  await expect.poll(() => button('Always allow').isEnabled()).toBe(true);
  await person.mouse.down({ clickCount: 2 });
  await person.mouse.up({ clickCount: 2 });
  await button('Deny').click();
  await expect.poll(status).toBe('completed');
  expect(granted()).toEqual(['click']);
  expect(site.requests).not.toContain('POST /refund');
});

test('Settings lists what is always allowed, and revokes it', async () => {
  const { person, site, button, status, granted, sees } = await askedToRefund();
  await button('Always allow').click();
  await sees('submit a form');
  await button('Always allow').click();
  await expect.poll(status).toBe('completed');

  await button('Settings').click();
  const rows = person.getByRole('list', { name: 'Always allowed' }).getByRole('listitem');
  await expect.poll(() => rows.count()).toBe(2);
  await button(`Revoke click on ${site.url}`).click();
  await expect.poll(() => rows.allInnerTexts()).toEqual([expect.stringContaining('Submit forms')]);
  expect(granted()).toEqual(['submit']);
});

test('taking control pauses a task, which goes on after Hand back', async () => {
  const model = await scriptedModel();
  const { agent, button, sees } = await atPanel({ '/': 'Seven invoices' }, { variables: model.env });
  const readOncePaused = () => sees('Paused until you hand back').then(() => calls('get_text'));
  model.play(readOncePaused, 'Done.');
  const { run_id } = await agent.json('run', { task: 'Count the invoices', wait: false });
  await expect.poll(() => model.requests.length).toBe(1);

  await button('Take control').click();
  await sees('Paused until you hand back');
  await button('Hand back').click();
  await expect.poll(() => agent.json('status', { run_id })).toMatchObject({ status: 'completed' });
  expect(model.results()).toEqual([expect.stringContaining('Seven invoices')]);
});
