import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ownScript } from '../../../protocol/config/own-command.ts';
import { sharedSetUp } from '../../support/clean-up.ts';
import { putFile } from '../../support/files.ts';
import { connectClient, newProject } from '../../support/host.ts';
import { serve } from '../../support/site.ts';

const shared = sharedSetUp(async () => {
  const project = newProject();
  const web = join(project.folder, 'web');
  for (const folder of [web, join(project.folder, '.git')]) mkdirSync(folder);
  const denied = await serve({ '*': 'Denied' });
  return {
    project,
    web,
    denied: new URL(denied.url),
    home: project.env.HOME,
    site: await serve({ '*': '<title>Site</title>' }),
  };
});

async function agentIn(folder, roots = undefined) {
  const agent = await connectClient({ env: shared.project.env, folder, roots });
  onTestFinished(() => agent.client.close());
  return agent;
}

async function run(cwd, args, variables = {}) {
  const env = { ...shared.project.env, ...variables };
  return (await promisify(execFile)(process.execPath, [ownScript(), ...args], { cwd, env })).stdout;
}

describe('in a subfolder of a repository', () => {
  test("commands and agents have the project's rules", async () => {
    await run(shared.project.folder, ['config', 'set', 'denyHosts', shared.denied.host, '--workspace']);
    expect(await run(shared.web, ['config', 'get', 'denyHosts'])).toBe(`${shared.denied.host}\n`);
    await expect((await agentIn(shared.web)).goto(shared.denied.href)).rejects.toThrow(/^BLOCKED_BY_POLICY/);
  });

  test("relative paths start at that subfolder, and a page there loads the project's assets", async () => {
    putFile(join(shared.project.folder, 'assets', 'app.js'), 'document.title = "Loaded"');
    const page = putFile(join(shared.web, 'index.html'), '<script src="../assets/app.js"></script>');
    const agent = await agentIn(shared.web);
    expect(await agent.goto(pathToFileURL(page).href)).toContain('Loaded');
    await agent.call('screenshot', { path: 'here.png' });
    expect(existsSync(join(shared.web, 'here.png'))).toBe(true);
  });
});

describe('in the home folder', () => {
  test("an agent gets the project of its client's roots, and saves there", async () => {
    const agent = await agentIn(shared.home, () => ({ roots: [{ uri: pathToFileURL(shared.web).href }] }));
    await agent.call('screenshot', { path: 'rooted.png' });
    expect(existsSync(join(shared.project.folder, 'rooted.png'))).toBe(true);
  });

  test('a client that never lists its roots is still served', async () => {
    expect(await (await agentIn(shared.home, () => new Promise(() => undefined))).state()).toBe('absent');
  });

  test("agents share no cookies, and keep that folder's rules", async () => {
    await run(shared.home, ['config', 'set', 'denyHosts', shared.denied.host, '--workspace']);
    const [one, two] = [await agentIn(shared.home), await agentIn(shared.home)];
    await Promise.all([one.goto(shared.site.url), two.goto(shared.site.url)]);
    expect(await one.evaluate('document.cookie = "who=one", document.cookie')).toBe('who=one');
    expect(await two.evaluate('document.cookie')).toBe('');
    await expect(two.goto(shared.denied.href)).rejects.toThrow(/^BLOCKED_BY_POLICY.*denyHosts/);
    await Promise.all([one, two].map((agent) => agent.call('window', { action: 'close' })));
  });

  test('porthole call keeps its tab, which porthole open shows and forget-sign-ins closes', async () => {
    await run(shared.home, ['call', 'navigate', shared.site.url]);
    expect(await run(shared.home, ['call', 'evaluate', 'document.title'])).toContain('Site');
    await run(shared.home, ['open', '--print', shared.site.other]);
    await expect.poll(() => run(shared.home, ['call', 'list_tabs'])).toContain(shared.site.other);
    await run(shared.home, ['forget-sign-ins', '--yes']);
    expect(await run(shared.home, ['call', 'window', 'status'])).toContain('"absent"');
  });

  test('a client and a shell find one host, whatever their XDG_RUNTIME_DIR', async () => {
    await (await agentIn(shared.web)).state();
    const status = await run(shared.home, ['status', '--json'], { XDG_RUNTIME_DIR: shared.web });
    expect(JSON.parse(status).pid).toEqual(expect.any(Number));
  });
});

describe('a saved file', () => {
  const pathOf = (name) => join(shared.project.folder, name);
  const formatOf = (name) => readFileSync(pathOf(name)).subarray(1, 4).toString();

  test("replaces the project's only with overwrite", async () => {
    putFile(pathOf('logo.png'), 'Theirs');
    const agent = await agentIn(shared.project.folder);
    await expect(agent.call('screenshot', { path: 'logo.png' })).rejects.toThrow(/^INVALID_ARGUMENT.*overwrite: true/);
    expect(readFileSync(pathOf('logo.png'), 'utf8')).toBe('Theirs');
    await agent.call('screenshot', { path: 'logo.png', overwrite: true });
    expect(formatOf('logo.png')).toBe('PNG');
  });

  test("replaces the session's own, but not another session's or one that has changed", async () => {
    const [one, two] = [await agentIn(shared.project.folder), await agentIn(shared.project.folder)];
    await one.call('screenshot', { path: 'own.png' });
    expect(await one.call('screenshot', { path: './own.png' })).toContain('Saved');
    await expect(two.call('screenshot', { path: 'own.png' })).rejects.toThrow('overwrite: true');
    putFile(pathOf('own.png'), readFileSync(pathOf('own.png')).reverse());
    await expect(one.call('screenshot', { path: 'own.png' })).rejects.toThrow('overwrite: true');
  });

  test('is the own file of a porthole call session in its next call', async () => {
    await run(shared.web, ['call', 'screenshot', '--path', 'cli.png']);
    expect(await run(shared.web, ['call', 'screenshot', '--path', 'cli.png'])).toContain('Saved');
  });

  test("is a picture only under a picture's name, even through a link", async () => {
    const agent = await agentIn(shared.project.folder);
    await expect(agent.call('screenshot', { path: 'src/new.ts' })).rejects.toThrow("not a picture's name");
    symlinkSync(putFile(pathOf('main.ts'), 'Source'), pathOf('link.png'));
    await expect(agent.call('screenshot', { path: 'link.png', overwrite: true })).rejects.toThrow('another type');
    expect([existsSync(pathOf('src')), readFileSync(pathOf('main.ts'), 'utf8')]).toEqual([false, 'Source']);
  });
});
