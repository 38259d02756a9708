import { expect, test } from 'vitest';
import { workspaceTitle } from '../../../shim/panel/app/names.ts';

test.each([
  [
    ['/work/shop', '/work/blog/'],
    ['shop', 'blog'],
  ],
  [
    ['/work/shop', 'C:\\play\\shop', 'shop'],
    ['shop (work)', 'shop (play)', 'shop'],
  ],
  [
    ['/old/apps/shop', '/new/apps/shop', '/'],
    ['shop (old/apps)', 'shop (new/apps)', '/'],
  ],
])('the workspaces %j are titled %j', (names, titles) => {
  expect(names.map((name) => workspaceTitle({ name }, names))).toEqual(titles);
});
