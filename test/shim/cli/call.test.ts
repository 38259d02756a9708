import { expect, test } from 'vitest';
import { parseCallArguments } from '../../../protocol/client/call-arguments.ts';
import { newProject } from '../../support/host.ts';
import { serve } from '../../support/site.ts';

test.each([
  ['fill', ['#name', '--value=a=b'], { selector: '#name', value: 'a=b' }],
  ['screenshot', ['--full-page', '--path', 'a.png'], { fullPage: 'true', path: 'a.png' }],
  ['upload', ['input', 'a', 'b'], { selector: 'input', paths: ['a', 'b'] }],
  ['type', ['--submit', 'false', '--', '--hello'], { submit: 'false', text: '--hello' }],
])('%s reads %j', (tool, words, args) => expect(parseCallArguments(tool, words).args).toEqual(args));

test('one shell session keeps its page from call to call, and status shows it', async () => {
  const site = await serve({ '/': '<title>Shop</title><p>a&#27;[2Jb</p>' });
  const { porthole, status, folder } = newProject();
  expect((await porthole('status')).stdout).toMatch(/^No host is running\./);

  expect((await porthole('call', 'browser_navigate', '--url', site.url)).stdout).toContain('Shop');
  expect((await porthole('call', 'get_text')).stdout).not.toContain('\u001b');
  expect((await porthole('call', 'evaluate', 'document.title')).stdout).toBe('"Shop"\n');
  expect((await porthole('call', 'evaluate', 'document.title', '--session', 'other')).stdout).toBe('""\n');
  expect((await status()).workspaces).toMatchObject([{ name: folder, state: 'running', tabs: 2 }]);
});

test.each([
  [['call', 'press'], /^INVALID_ARGUMENT: There is no tool/],
  [['call', 'navigate', '--url'], /^INVALID_ARGUMENT: --url has no value/],
  [['call', 'navigate', 'two', 'words'], /^INVALID_ARGUMENT: .*quote a value/],
  [['replay', 'missing.jsonl'], /^INVALID_ARGUMENT: missing.jsonl cannot be read/],
  [['sim', '--runs', 'many'], /Give a whole number/],
])('porthole %j fails, and says what to do', async (words, advice) => {
  expect(await newProject().porthole(...words)).toEqual({
    status: 1,
    stdout: '',
    stderr: expect.stringMatching(advice),
  });
});
