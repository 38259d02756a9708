import { expect, test } from 'vitest';
import { calls, scriptedModel } from '../../support/model.ts';
import { atPanel } from '../../support/person.ts';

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
