import { readFileSync, rmSync, statSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, onTestFinished, test } from 'vitest';
import { newProject } from '../../support/host.ts';

async function overHttp() {
  const project = newProject();
  const { output } = project.start('mcp', '--http', '0');
  await expect.poll(() => output.stdout).toContain('/mcp');
  const tokenFile = join(project.home, 'mcp-token');
  const headers = { authorization: `Bearer ${readFileSync(tokenFile, 'utf8').trim()}` };
  return { project, tokenFile, headers, url: new URL(output.stdout) };
}

test('each HTTP client has a session of its own, which ends with it', async () => {
  const { project, headers, url } = await overHttp();
  async function connect() {
    const client = new Client({ name: 'test', version: '1' });
    const transport = new StreamableHTTPClientTransport(url, { requestInit: { headers } });
    await client.connect(transport);
    onTestFinished(() => client.close());
    const evaluate = async (expression) =>
      (await client.callTool({ name: 'browser_evaluate', arguments: { expression } })).content[0].text;
    return { transport, evaluate };
  }
  const [one, other] = [await connect(), await connect()];
  await one.evaluate('window.mine = 1');
  expect([await one.evaluate('window.mine'), await other.evaluate('window.mine')]).toEqual(['1', 'null']);

  await one.transport.terminateSession();
  await expect.poll(async () => (await project.status()).workspaces).toMatchObject([{ sessions: 1 }]);
});

test('a request needs the token, and a local host and origin', { tags: 'posix' }, async () => {
  const { tokenFile, headers, url } = await overHttp();
  const statusWith = (headers) =>
    new Promise((resolve) =>
      request(url, { method: 'POST', headers }, (response) => resolve(response.resume().statusCode)).end(),
    );

  expect(statSync(tokenFile).mode & 0o777).toBe(0o600);
  expect(await statusWith({})).toBe(401);
  expect((await fetch(url, { method: 'POST' })).headers.get('www-authenticate')).toMatch(/^Bearer /);
  expect(await statusWith({ ...headers, host: 'rebound.test' })).toBe(403);
  expect(await statusWith({ ...headers, origin: 'https://page.test' })).toBe(403);
  expect(await statusWith({ ...headers, 'mcp-session-id': 'unknown' })).toBe(404);
  rmSync(tokenFile);
  expect(await statusWith(headers)).toBe(401);
});

test('a request that is too large gets LIMIT_REACHED', async () => {
  const { headers, url } = await overHttp();
  const response = await fetch(url, { method: 'POST', headers, body: 'x'.repeat(11 * 2 ** 20) });
  expect([response.status, (await response.json()).error.message]).toEqual([
    413,
    expect.stringMatching(/^LIMIT_REACHED/),
  ]);
});

test("a cancelled call's stream ends", async () => {
  const { headers, url } = await overHttp();
  Object.assign(headers, { 'content-type': 'application/json', accept: 'application/json, text/event-stream' });
  const post = (message) =>
    fetch(url, { method: 'POST', headers, body: JSON.stringify({ jsonrpc: '2.0', ...message }) });
  const hello = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
  headers['mcp-session-id'] = (await post({ id: 1, method: 'initialize', params: hello })).headers.get(
    'mcp-session-id',
  );

  const params = { name: 'browser_wait_for', arguments: { text: 'never', timeout: 600_000 } };
  const waiting = await post({ id: 2, method: 'tools/call', params });
  await post({ method: 'notifications/cancelled', params: { requestId: 2 } });
  expect(await waiting.text()).not.toContain('"result"');
});
