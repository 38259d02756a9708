import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { connectHost, createHost } from '../../../shim/library/index.ts';
import { putFile } from '../../support/files.ts';
import { connectClient, newProject } from '../../support/host.ts';
import { serve } from '../../support/site.ts';

async function newHost(options) {
  const host = await createHost(options);
  onTestFinished(() => host.close());
  return host;
}

async function agentOf(session, { env, folder }) {
  const config = await session.mcpConfig();
  const agent = await connectClient({ env: { ...env, ...config.env }, folder }, config.args.slice(2));
  onTestFinished(() => agent.client.close());
  return agent;
}

test("an app's agent uses no host but the app's, and works again when the app is back", async () => {
  const [project, site] = [newProject(), await serve({ '*': 'Denied' })];
  const options = { env: project.env, settings: { denyHosts: [new URL(site.url).host] } };
  const host = await newHost(options);
  const agent = await agentOf(host.workspace('shop').session('chat'), project);
  await agent.state();
  await host.close();

  await expect(agent.goto(site.url)).rejects.toThrow(/^HOST_UNAVAILABLE: .*not running.*start the app/);
  expect((await project.status()).pid).toBeNull();

  const standAlone = await connectHost({ env: project.env });
  await expect(agent.goto(site.url)).rejects.toThrow(/^HOST_UNAVAILABLE: .*without that app's rules/);
  expect((await standAlone.workspace('shop').session('chat').mcpConfig()).args).not.toContain('--embedded');
  await project.porthole('stop');

  await newHost(options);
  expect(await agent.state()).toBe('absent');
  await expect(agent.goto(site.url)).rejects.toThrow(/^BLOCKED_BY_POLICY/);
  expect(site.requests).toEqual([]);
});

test("a file: page is the asking agent's, and the person's is the focused session's", async () => {
  const project = newProject();
  const workspace = (await newHost({ env: project.env })).workspace('shop');
  const pageOf = (name) => pathToFileURL(join(project.folder, name, 'index.html')).href;
  const agents = [];
  for (const name of ['one', 'two']) {
    putFile(join(project.folder, name, 'index.html'), `<title>${name}</title>`);
    agents.push(await agentOf(workspace.session(name), { env: project.env, folder: join(project.folder, name) }));
    await agents.at(-1).state();
  }
  await agents[0].goto(pageOf('one'));
  expect(await agents[0].evaluate('document.title')).toBe('one');
  await expect(agents[0].goto(pageOf('two'))).rejects.toThrow(/^BLOCKED_BY_POLICY/);

  await workspace.session('one').focus();
  await expect(workspace.openTab(pageOf('two'))).rejects.toThrow('outside the workspace folder');
  await workspace.openTab(pageOf('one'));
  await expect.poll(async () => (await agents[0].call('list_tabs')).match(/"one"/g)).toHaveLength(2);
});

test.each([
  [{ settings: { netwrok: 'loopback' } }, '"netwrok" is not a setting. Did you mean "network"?'],
  [{ settings: { network: 'lopback' } }, 'Did you mean "loopback"?'],
  [{ timings: { suspendMS: 5 } }, '"suspendMS" is not a timing. Did you mean "suspendMs"?'],
  [{ timings: { suspendMs: '5' } }, 'Give a number'],
  [{ setings: {} }, '"setings" is not an option. Did you mean "settings"?'],
  [{ denyHosts: ['*'] }, 'Move it under "settings"'],
])('createHost refuses %j', async (options, advice) => {
  await expect(createHost({ env: newProject().env, ...options })).rejects.toThrow(advice);
});
