import { describe, expect, test } from 'vitest';
import { textOf } from '../../../protocol/result.ts';
import { sharedSetUp } from '../../support/clean-up.ts';
import { newProject } from '../../support/host.ts';
import { serve } from '../../support/site.ts';

describe('since your last call', () => {
  let agent;
  sharedSetUp(async () => {
    const site = await serve({ '/': 'Shop' });
    agent = await newProject().agent(['--tools', 'all']);
    await agent.goto(site.url);
  });

  const logging = (message) => ({ expression: `console.error('${message}'); 1` });

  test('is a block of its own after a JSON result, is redacted, and is told once', async () => {
    const { content } = await agent.result('evaluate', { expression: `(await fetch('/gone?token=abc123')).text()` });
    expect(content.map(({ text }) => text)).toEqual([
      '"Not found"',
      'Since your last call:\n  Failed request: GET /gone?token=[masked] 404 "Not found"',
    ]);
    expect(await agent.call('get_text')).toBe('Shop');
  });

  test('ends an error, and comes once in a batch', async () => {
    const steps = [
      { tool: 'browser_evaluate', args: logging('first') },
      { tool: 'browser_evaluate', args: logging('second') },
      { tool: 'browser_wait_for', args: { text: 'Saved', timeout: 0 } },
    ];
    expect(textOf(await agent.result('batch', { steps })).split('Since your last call:')).toEqual([
      expect.stringMatching(/^TIMEOUT: /),
      '\n  Console error: first\n  Console error: second',
    ]);
  });
});
