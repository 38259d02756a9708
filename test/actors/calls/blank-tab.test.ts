import { expect, test } from 'vitest';
import { newProject } from '../../support/host.ts';

test("a session that reads its own blank tab is told of another's page", async () => {
  const project = newProject();
  const [first, second] = [await project.agent(), await project.agent()];
  await first.goto('data:text/html,<h1>Shop</h1>');

  const [, tab] = /^The page shows nothing\.\nNote: .* in tab (t\w+)\./.exec(await second.call('snapshot'));
  expect(await second.call('snapshot', { tab })).toMatch(/^heading "Shop"[^\n]*$/);
});
