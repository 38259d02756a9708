import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { putFile } from '../../../support/files.ts';
import { newProject } from '../../../support/host.ts';
import { serve } from '../../../support/site.ts';

test('a full host ends the browser that has been idle longest, and never one that is in use', async () => {
  const project = newProject({ PORTHOLE_MAX_BROWSERS: '2' });
  const held = [];
  const site = await serve({ '/': 'Page', '/hold': (_, response) => held.push(response) });
  const [a, b, c] = await Promise.all(['a', 'b', 'c'].map((name) => project.agent(['--workspace', name])));
  for (const agent of [a, b, a, c]) await agent.goto(site.url);
  await expect(b.call('get_text')).rejects.toThrow(/^BROWSER_RESTARTED: .*made room for another/);

  await Promise.all([a, c].map((agent) => agent.goto(site.url)));
  const holding = [a, c].map((agent, n) =>
    agent.json('evaluate', { expression: `(await fetch("/hold?${n}")).status`, timeout: 50_000 }),
  );
  await expect.poll(() => held).toHaveLength(2);
  await expect(b.goto(site.url)).rejects.toThrow(/^LIMIT_REACHED: .*none is idle.*maxBrowsers/);
  for (const response of held) response.end();
  expect(await Promise.all(holding)).toEqual([200, 200]);
});

test('a browser that takes too much memory is ended, and the agent is told why', async () => {
  const agent = await newProject({ PORTHOLE_MAX_MEMORY_MB: '512' }).agent();
  await agent.goto('data:text/html,Page');
  const expression = 'globalThis.hoard = new Uint8Array(6e8).fill(1); await new Promise(() => {})';
  await expect(agent.call('evaluate', { expression, timeout: 50_000 })).rejects.toThrow(
    /^BROWSER_RESTARTED: .*maxMemoryMb/,
  );
  expect(await agent.goto('data:text/html,<title>Fresh</title>')).toContain('Fresh');
});

test('files stay within their size and their folders', async () => {
  const project = newProject({ PORTHOLE_MAX_FILES_MB: '1' });
  const attachment = (name, response) => response.setHeader('content-disposition', `attachment; filename="${name}"`);
  const site = await serve({
    '/': '<a id=sly href=/sly>sly</a> <a id=big href=/big>big</a> <input type=file>',
    '/sly': (_, response) => attachment('../../escaped.txt', response).end('small'),
    '/big': (_, response) => attachment('big.bin', response).write(Buffer.alloc(3e6)),
  });
  const agent = await project.agent();
  await agent.goto(site.url);
  await agent.call('click', { selector: '#sly' });
  const [{ path }] = await agent.json('downloads', { wait: 30_000 });
  expect(path).toMatch(new RegExp(`^${project.home}/downloads/copy-\\w+/[^/.][^/]*escaped\\.txt$`));
  expect([readFileSync(path, 'utf8'), existsSync(join(project.folder, 'escaped.txt'))]).toEqual(['small', false]);
  await agent.call('click', { selector: '#big' });
  expect((await agent.json('downloads', { wait: 30_000 }))[1]).toMatchObject({
    state: 'failed',
    path: null,
    error: expect.stringMatching(/^LIMIT_REACHED: .*1 MB/),
  });

  const upload = (file) => agent.call('upload', { selector: 'input', paths: [basename(file)] });
  const link = join(project.folder, 'link.txt');
  symlinkSync(putFile(join(project.folder, '../outside.txt'), 'secret'), link);
  await expect(upload(link)).rejects.toThrow(/^BLOCKED_BY_POLICY/);
  await expect(upload(putFile(join(project.folder, 'big.bin'), Buffer.alloc(2e6)))).rejects.toThrow(/^LIMIT_REACHED/);
});
