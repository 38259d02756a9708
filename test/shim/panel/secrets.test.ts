import { expect, test } from 'vitest';
import { atPanel } from '../../support/person.ts';

const LOGIN = '<h1>Sign in</h1><input id="pw" type="password" autofocus oninput="document.title = value.length">';

test('typing a password into a scripted page asks first, and after the reload scripts are refused', async () => {
  const { person, agent, clickOn, button, site } = await atPanel({ '/': LOGIN });
  const card = person.getByRole('alertdialog', { name: 'Reload before you type here?' });
  const loads = () => site.requests.filter((line) => line === 'GET /').length;
  await clickOn('#pw');
  await person.keyboard.type('h');
  await card.waitFor();
  await person.keyboard.type('ush\n');
  await button('Cancel').click();
  await card.waitFor({ state: 'detached' });
  expect([await agent.evaluate('pw.value'), loads()]).toEqual(['', 1]);

  await clickOn('#pw');
  await person.keyboard.type('h');
  await card.getByRole('button', { name: 'Reload' }).click();
  await expect.poll(loads).toBe(2);
  await agent.call('wait_for', { selector: '#pw:focus' });
  await person.keyboard.type('hush');
  await expect.poll(async () => (await agent.json('list_tabs'))[0].title).toBe('4');
  await expect(agent.evaluate('pw.value')).rejects.toThrow('The person entered a password');
});
