import { expect, test } from 'vitest';
import { isReadOnly } from '../../../protocol/tools/read-only.ts';

test.each([
  ['browser_wait_for', { text: 'Done' }, true],
  ['window', { action: 'status' }, true],
  ['batch', { steps: [{ tool: 'snapshot' }, { tool: 'get_text' }] }, true],
  ['batch', { steps: [{ tool: 'snapshot' }, { tool: 'click', args: { selector: 'a' } }] }, false],
  ['window', { action: 'close' }, false],
  ['screenshot', { path: 'a.png' }, false],
  ['evaluate', { expression: '1' }, false],
  ['unknown', {}, false],
])('whether %s %j is read-only: %s', (tool, args, expected) => {
  expect(isReadOnly(tool, args)).toBe(expected);
});
