import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { expect, onTestFinished, test } from 'vitest';
import { textOf } from '../../../protocol/result.ts';
import { connectHost, createHost, PortholeError, ToolError } from '../../../shim/library/index.ts';
import { connectClient, newProject } from '../../support/host.ts';
import { serve } from '../../support/site.ts';

const PAGE = `<title>Shop</title><button onclick="this.textContent = 'Paid'; fetch('/pay?access_token=s3cr3t-value')">Pay</button>`;

async function newHost(open = createHost, options = {}) {
  const project = newProject();
  const host = await open({ env: project.env, ...options });
  onTestFinished(() => host.close());
  return { project, host, session: host.workspace(project.folder).session('chat') };
}

async function clientOf(session, options) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const server = await session.serveMcp(far, options);
  const client = new Client({ name: 'in-app', version: '1' });
  await client.connect(near);
  return { server, client };
}

const failureOf = (call) => call.then(expect.unreachable, (error) => error);

test.each([
  ['createHost', createHost],
  ['connectHost', connectHost],
])('a session of %s runs tools, for code and for an MCP client', async (_, open) => {
  const [{ project, host, session }, site] = [await newHost(open), await serve({ '*': PAGE })];
  await session.call('navigate', { url: site.url });
  const clicked = await session.call('click', { selector: 'button' });
  expect(clicked.text).toContain('Paid');
  expect(clicked.step).toMatchObject({
    tool: 'click',
    outcome: { status: 'done' },
    effect: { action: { verb: 'click', target: { role: 'button', name: 'Pay' } } },
  });
  expect(JSON.stringify(clicked)).toContain('/pay?access_token=');
  expect(JSON.stringify(clicked)).not.toContain('s3cr3t-value');
  expect(() => clicked.json()).toThrow('The answer of click is not JSON');

  const { images, steps } = await session.call('batch', { steps: [{ tool: 'snapshot' }, { tool: 'screenshot' }] });
  expect(steps.map(({ tool }) => tool)).toEqual(['snapshot', 'screenshot']);
  expect(images).toEqual([{ mimeType: expect.stringMatching(/^image\//), data: expect.any(Buffer) }]);

  await session.call('screenshot', { path: 'shot.png' });
  expect(readFileSync(join(project.folder, 'shot.png'), 'latin1').slice(1, 4)).toBe('PNG');
  const outside = await failureOf(session.call('screenshot', { path: '../shot.png' }));
  expect(outside).toBeInstanceOf(ToolError);
  expect(outside).toMatchObject({ code: 'BLOCKED_BY_POLICY', steps: [{ outcome: { status: 'failed' } }] });

  const cancel = new AbortController();
  const waiting = session.call(
    'evaluate',
    { expression: `fetch('/began').then(() => new Promise(() => {}))` },
    { signal: cancel.signal },
  );
  await expect.poll(() => JSON.stringify(site.requests)).toContain('/began');
  cancel.abort();
  await expect(waiting).rejects.toMatchObject({ code: 'CANCELLED' });

  await session.disconnect();
  await expect.poll(async () => (await host.workspace(project.folder).state()).sessions[0].connected).toBe(false);
  expect((await session.call('evaluate', { expression: 'document.title' })).json()).toBe('Shop');

  const { server, client } = await clientOf(session, { tools: ['browser', 'web'] });
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain('fetch_url');
  expect(textOf(await client.callTool({ name: 'browser_snapshot' }))).toContain('Paid');

  await host.close();
  await server.closed;
  await expect(session.call('snapshot')).rejects.toMatchObject({ code: 'HOST_UNAVAILABLE' });
});

test("a call that is wrong says why, and one that is denied by the app's settings is not made", async () => {
  const site = await serve({ '*': PAGE });
  const { session } = await newHost(createHost, { settings: { denyHosts: [new URL(site.url).host] } });
  for (const [call, expected] of [
    [['clik'], /^INVALID_ARGUMENT: There is no tool "clik"/],
    [['click', { selecter: 'a' }], /^INVALID_ARGUMENT: .*unknown argument "selecter"/],
    [['click', { x: 1n }], /^INVALID_ARGUMENT: The arguments are not JSON/],
    [['fill', { selector: 'a', value: 'x'.repeat(11 * 2 ** 20) }], /^LIMIT_REACHED/],
    [['snapshot', {}, { singal: 1 }], /Did you mean "signal"/],
    [['snapshot', {}, { signal: AbortSignal.abort() }], /^CANCELLED: .*nothing was done/],
    [['navigate', { url: site.url }], /^BLOCKED_BY_POLICY/],
  ]) {
    const error = await failureOf(session.call(...call));
    expect([error instanceof ToolError, error instanceof PortholeError]).toEqual([true, true]);
    expect(error.text).toMatch(expected);
  }
  expect(site.requests).toEqual([]);
  await expect(clientOf(session, { tools: ['task'] })).rejects.toThrow('tools cannot be ["task"]');
});

test("a session's files are in its folder, wherever its agent is started", async () => {
  const { project, host } = await newHost();
  const workspace = host.workspace('shop');
  await expect(workspace.session('chat').call('screenshot', { path: 'a.png' })).rejects.toThrow('has no folder');
  expect(() => workspace.session('chat', { folder: join(project.folder, 'absent') })).toThrow('is not a folder');
  expect(() => workspace.session('chat', { cwd: project.folder })).toThrow('"cwd" is not an option');

  const folder = join(project.folder, 'worktree');
  mkdirSync(folder);
  workspace.session('chat', { folder });
  const session = workspace.session('chat');
  expect(session.folder).toBe(folder);
  await session.call('screenshot', { path: 'a.png' });
  const { args, env } = await session.mcpConfig();
  const agent = await connectClient({ env: { ...project.env, ...env }, folder: project.folder }, args.slice(2));
  onTestFinished(() => agent.client.close());
  await agent.call('screenshot', { path: 'b.png' });
  expect(['a.png', 'b.png'].map((name) => existsSync(join(folder, name)))).toEqual([true, true]);
});
