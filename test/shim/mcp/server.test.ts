import { once } from 'node:events';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sharedSetUp } from '../../support/clean-up.ts';
import { putFile } from '../../support/files.ts';
import { newProject } from '../../support/host.ts';
import { serve } from '../../support/site.ts';

test('lists small, flat tools and a guide while no host can start, and says what to install', async () => {
  const project = newProject();
  const agent = await project.agent([], { PORTHOLE_NATS_SERVER: join(project.folder, 'missing') });
  const { tools } = await agent.client.listTools();

  expect(tools.map(({ name }) => name)).toContain('browser_navigate');
  expect(Buffer.byteLength(JSON.stringify(tools))).toBeLessThan(15_900);
  expect(JSON.stringify(tools)).not.toMatch(/\$ref|anyOf|oneOf|outputSchema/);
  expect(agent.client.getInstructions()).toContain('snapshot');
  expect((await agent.client.readResource({ uri: 'porthole://guide' })).contents[0].text).toContain('localhost');
  await expect(agent.goto('about:blank')).rejects.toThrow(/^BROWSER_NOT_INSTALLED: .*missing/);
});

test('writes only JSON-RPC to stdout, whatever it is sent', async () => {
  const { child, output } = newProject().start('mcp');
  const send = (id, method, params) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
  send(1, 'initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 't', version: '1' } });
  child.stdin.write('not json\n{"half":\n');
  send(2, 'tools/call', { name: 'nothing' });
  send(3, 'no/such/method');
  send(4, 'tools/call', { name: 'browser_evaluate', arguments: { expression: 'console.log("noise"), 4' } });
  send(5, 'tools/call', { arguments: {} });

  await expect.poll(() => output.stdout.split('\n')).toHaveLength(6);
  const replies = output.stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .sort((a, b) => a.id - b.id);
  expect(replies).toMatchObject([
    { jsonrpc: '2.0', result: { serverInfo: { name: 'porthole' } } },
    { result: { isError: true, content: [{ text: expect.stringMatching(/^INVALID_ARGUMENT/) }] } },
    { error: { code: -32601 } },
    { result: { content: [{ text: '4' }] } },
    { error: { code: -32602 } },
  ]);
  child.stdin.end();
  await expect.poll(() => child.exitCode).toBe(0);
});

test.each([
  ['--help'],
  ['--no-such-flag'],
  ['--browser', 'desktop'],
  ['--tools', 'bogus'],
  ['--workspace='],
  ['extra'],
])('mcp %s starts no host here', async (...flags) => {
  const project = newProject();
  const { child } = project.start('mcp', ...flags);
  child.stdin.end();
  await once(child, 'exit');
  expect((await project.porthole('status')).stdout).toMatch(/^No host/);
});

test('reports progress on a long wait, and cancelling frees the tab', async () => {
  const agent = await newProject().agent();
  const cancellation = new AbortController();
  const endless = { expression: 'new Promise(() => {})', timeout: 600_000 };
  await agent.goto('about:blank');
  const cancelled = agent.result('evaluate', endless, {
    signal: cancellation.signal,
    onprogress: () => cancellation.abort(),
  });

  await expect(cancelled).rejects.toThrow(/abort/i);
  expect(await agent.evaluate('1 + 1')).toBe(2);
});

test('five agents with twenty calls each keep their own tabs, and their own order', async () => {
  const site = await serve({ '*': '<script>seen = []</script>' });
  const project = newProject();
  const agents = await Promise.all(Array.from({ length: 5 }, () => project.agent()));
  const numbers = Array.from({ length: 20 }, (_, n) => n);
  await Promise.all(agents.map((agent, n) => agent.goto(`${site.url}/${n}`)));
  await Promise.all(agents.flatMap((agent) => numbers.map((n) => agent.evaluate(`seen.push(${n})`))));

  for (const [n, agent] of agents.entries())
    expect(await agent.evaluate('[location.pathname, seen]')).toEqual([`/${n}`, numbers]);
});

test('a batch runs in order, and stops at its first error', async () => {
  const agent = await newProject().agent();
  const step = (expression) => ({ tool: 'browser_evaluate', args: { expression } });
  const steps = [step('window.n = 1'), { tool: 'navigate', args: { url: 'chrome://version' } }, step('window.n = 3')];

  await expect(agent.call('batch', { steps })).rejects.toThrow(/^BLOCKED_BY_POLICY/);
  expect(await agent.evaluate('window.n')).toBe(1);
});

describe("an agent's files", () => {
  const shared = sharedSetUp(async () => {
    const project = newProject();
    const inFolder = (...path) => join(project.folder, ...path);
    putFile(inFolder('site', 'index.html'), '<input type="file"><script src="app.js"></script>');
    putFile(inFolder('site', 'app.js'), 'document.title = "Loaded"');
    putFile(inFolder('.env'), 'secret');
    mkdirSync(inFolder('..', 'elsewhere'));
    symlinkSync(putFile(inFolder('..', 'elsewhere', 'key'), 'secret'), inFolder('link'));
    symlinkSync(inFolder('..', 'elsewhere'), inFolder('linked-folder'));
    return { inFolder, agent: await project.agent() };
  });
  const openPage = () => shared.agent.goto(`file://${shared.inFolder('site', 'index.html')}`);

  test('a page in the workspace folder opens, with its scripts', async () => {
    expect(await openPage()).toContain('Loaded');
  });

  test('a file in the workspace folder can be uploaded', async () => {
    await openPage();
    await shared.agent.call('upload', { selector: 'input', paths: 'site/app.js' });
    expect(await shared.agent.evaluate('document.querySelector("input").files[0].text()')).toContain('Loaded');
  });

  test.each(['.env', 'link', '../elsewhere/key'])('%s can be neither uploaded nor opened', async (path) => {
    const { agent, inFolder } = shared;
    await openPage();
    await expect(agent.call('upload', { selector: 'input', paths: path })).rejects.toThrow(/^BLOCKED_BY_POLICY/);
    await expect(agent.goto(`file://${inFolder(path)}`)).rejects.toThrow(/^BLOCKED_BY_POLICY/);
  });

  test('a screenshot can be saved in a new subfolder', async () => {
    await shared.agent.call('screenshot', { path: 'shots/page.png' });
    expect(readFileSync(shared.inFolder('shots', 'page.png')).subarray(1, 4).toString()).toBe('PNG');
  });

  test('a screenshot is not saved through a link that leads outside', async () => {
    await expect(shared.agent.call('screenshot', { path: 'linked-folder/page.png' })).rejects.toThrow(
      /^BLOCKED_BY_POLICY/,
    );
  });

  test('a screenshot never overwrites a file that is not an image', async () => {
    await expect(shared.agent.call('screenshot', { path: 'site/app.js' })).rejects.toThrow(/^INVALID_ARGUMENT/);
  });
});

test('a call that is too large or too deep gets LIMIT_REACHED, and the server lives on', async () => {
  const { child, output } = newProject().start('mcp');
  const params = (args) => `"method":"tools/call","params":{"name":"browser_evaluate","arguments":${args}}`;
  const large = params(`{"id":9,"expression":"${'x'.repeat(11 * 2 ** 20)}","more":{"id":9}}`);
  const deep = params(`{"expression":${'['.repeat(200_000)}${']'.repeat(200_000)}}`);
  child.stdin.write(`{"jsonrpc":"2.0","id":1,${large}}\n{${large},"id":"two","jsonrpc":"2.0"}\n`);
  child.stdin.write(`{"jsonrpc":"2.0","id":3,${deep}}\n{"jsonrpc":"2.0","id":4,"method":"ping"}\n`);

  await expect.poll(() => output.stdout.split('\n')).toHaveLength(5);
  const replies = output.stdout.split('\n', 4).map((line) => JSON.parse(line));
  const refusal = expect.stringMatching(/^LIMIT_REACHED: .*nothing was done/);
  expect(Object.fromEntries(replies.map(({ id, result }) => [id, result.content?.[0].text]))).toStrictEqual({
    1: refusal,
    two: refusal,
    3: refusal,
    4: undefined,
  });
});
