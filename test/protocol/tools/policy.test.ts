import { expect, test } from 'vitest';
import { browserToolOf, tools, toolSets } from '../../../protocol/tools/catalog.ts';
import { acts } from '../../../protocol/tools/definition.ts';

const where = (holds) => toolSets.browser.filter((tool) => holds(browserToolOf(tool).policy, tools[tool]));

test('scrolling is the only action that needs no permission', () => {
  expect(where(({ permission }, { capability }) => acts(capability) && permission === 'none')).toEqual(['scroll']);
});

test("a task cannot direct the person or the browser's window", () => {
  expect(where(({ inTask }) => inTask === 'refused')).toEqual([
    'route',
    'storage',
    'pick_element',
    'window',
    'record',
    'batch',
  ]);
});

test("no tool reaches the clipboard or the windows of the person's own browser", () => {
  expect(where(({ inOwnBrowser }) => inOwnBrowser === 'refused')).toEqual([
    'clipboard',
    'emulate',
    'route',
    'storage',
    'pick_element',
    'window',
  ]);
});

test('the relay restricts scripts and uploads', () => {
  expect(where(({ overRelay }) => overRelay !== 'allowed')).toEqual(['evaluate', 'upload', 'route', 'storage']);
});
