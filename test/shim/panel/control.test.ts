import { expect, test } from 'vitest';
import { atPanel } from '../../support/person.ts';

const FORM =
  '<form action="/inside"><input id="word" name="word" autofocus></form><button style="margin: 200px">Go</button>';

test('an overlay shows who acts and where, until it is released; taken control keeps the agent off', async () => {
  const { person, agent, button, sees, middleOf } = await atPanel({ '/': FORM });
  await agent.call('click', { selector: 'button' });
  await sees('test is browsing');
  const pointer = person.locator('.agent-pointer');
  const [x, buttonY] = await middleOf('button');
  const distance = async () => {
    const box = await pointer.boundingBox();
    return Math.hypot(box.x - x, box.y - buttonY);
  };
  await expect.poll(distance).toBeLessThan(2);
  await agent.call('fill', { selector: '#word', value: 'here' });
  const [, y] = await middleOf('#word');
  await expect.poll(async () => Math.abs((await pointer.boundingBox()).y - y)).toBeLessThan(2);
  await agent.call('window', { action: 'release' });
  await pointer.waitFor({ state: 'detached' });
  await sees('Shared with your agent');

  await button('Take control').click();
  await sees('You have control');
  await expect(agent.call('fill', { selector: '#word', value: 'no', timeout: 100 })).rejects.toThrow(
    'USER_HAS_CONTROL',
  );
  await button('Hand back').click();
  await agent.call('fill', { selector: '#word', value: 'yes' });
});

test('a handoff shows the request, and answers with where the person went but not what they typed', async () => {
  const { person, agent, site, address, button, sees, middleOf } = await atPanel({ '*': FORM });
  const field = await middleOf('#word');
  const handedBack = agent.call('window', { action: 'handoff', prompt: 'Sign in, <i>please</i>' });
  await sees('test asks you to take over');
  await sees('Sign in, <i>please</i>');
  await person.mouse.click(...field);
  await person.keyboard.type('hunter2\n');
  await expect.poll(() => address.inputValue()).toContain('/inside');
  await button('Hand back').click();
  expect(JSON.parse(await handedBack)).toMatchObject({ handoff: 'handed back', url: `${site.url}/inside` });
  expect(await handedBack).not.toContain('hunter2');
});

test('an agent that opens a tab takes neither the page nor the address field while the person is using it', async () => {
  const { person, agent, site, address, button, clickOn, urls } = await atPanel(
    { '/': `<title>Mine</title>${FORM}`, '*': '<title>Theirs</title>' },
    { timings: { touchMs: 30_000 } },
  );
  const [{ id: mine }] = await agent.json('list_tabs');
  const word = () => agent.call('snapshot', { tab: mine });
  await clickOn('#word');
  await person.keyboard.type('half');
  await expect.poll(word).toContain('value="half"');
  await agent.call('new_tab', { url: `${site.url}/one` });
  await button('Theirs').waitFor();
  await person.keyboard.type('way');
  await expect.poll(word).toContain('value="halfway"');

  await address.fill(`${site.url}/ty`);
  await agent.call('new_tab', { url: `${site.url}/two` });
  await person.keyboard.type('ped\n');
  await expect.poll(urls).toEqual(['/typed', '/one', '/two']);
});

test('closing the window gives control back and lets the browser sleep, but keeps its pages', async () => {
  const { person, agent, button, sees, page } = await atPanel(
    { '/': FORM },
    { timings: { suspendMs: 100, awayMs: 100 } },
  );
  await agent.evaluate('window.kept = true');
  await button('Take control').click();
  await sees('You have control');
  expect(await agent.state()).toBe('running');
  await person.close();
  await expect.poll(agent.state).toBe('suspended');
  await page('window.kept').toBe(true);
});

test('control that ended while the person was away is shown until they dismiss it', async () => {
  const { person, workspace, button, sees } = await atPanel({ '/': FORM }, { timings: { awayMs: 100 } });
  const notice = person.getByText('Your control ended while you were away');
  await button('Take control').click();
  await sees('You have control');
  await person.goto('about:blank');
  await expect.poll(async () => (await workspace.state()).hasControl).toBe(false);

  await person.goto(await workspace.appUrl());
  await notice.waitFor();
  await person.reload();
  await notice.waitFor();
  expect(await button('Take control').isEnabled()).toBe(true);
  await button('Dismiss notice').click();
  await notice.waitFor({ state: 'detached' });
});
