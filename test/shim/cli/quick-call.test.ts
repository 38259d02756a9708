// `porthole call` when a host is running already.
import { execFile } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import manifest from '../../../package.json' with { type: 'json' };
import { dialControlSocket } from '../../../protocol/client/control-socket.ts';
import { viewOfFolder } from '../../../protocol/config/folder-view.ts';
import { ownScript } from '../../../protocol/config/own-command.ts';
import { jsonLines, writeJsonLine } from '../../../protocol/transport/framing.ts';
import { scratchFolder } from '../../support/files.ts';
import { newProject } from '../../support/host.ts';
import { serve } from '../../support/site.ts';

async function onPage(pages = {}) {
  const site = await serve({ '/': '<title>Shop</title><input type="file" id="file">', ...pages });
  const project = newProject();
  await project.porthole('call', 'navigate', site.url);
  return { ...project, site };
}

test('the launcher alone makes a call, with the options, project and settings of the whole command', async () => {
  const { env, folder, site } = await onPage();
  const alone = join(scratchFolder(), 'porthole.mjs');
  copyFileSync(ownScript(), alone);
  const call = (words, { cwd = folder, ...variables } = {}) =>
    promisify(execFile)(process.execPath, [alone, 'call', ...words], { cwd, env: { ...env, ...variables } }).then(
      ({ stdout }) => stdout,
      ({ code, stderr }) => `${code}: ${stderr}`,
    );
  const title = ['evaluate', 'document.title'];
  const deep = join(folder, 'src', 'web');
  mkdirSync(deep, { recursive: true });
  mkdirSync(join(folder, '.git'));

  expect(await call(title)).toBe('"Shop"\n');
  expect(await call(title, { cwd: deep })).toBe('"Shop"\n');
  expect(await call([...title, '--folder', 'project'], { cwd: join(folder, '..') })).toBe('"Shop"\n');
  expect(await call(title, { cwd: join(folder, '..'), CLAUDE_PROJECT_DIR: 'project' })).toBe('"Shop"\n');
  // Windows takes `..` out of a path before it follows a link.
  if (process.platform !== 'win32') {
    const elsewhere = scratchFolder();
    symlinkSync(join(folder, 'src'), join(elsewhere, 'link'));
    expect(await call([...title, '--folder', 'link/..'], { cwd: elsewhere })).toBe('"Shop"\n');
  }
  expect(await call(['--session', 'other', ...title])).toBe('""\n');
  expect(await call(['--session=other', ...title, '--session', 'cli'])).toBe('"Shop"\n');
  expect(await call(['evaluate', 'missing'])).toMatch(/^1: EVALUATION_FAILED/);
  expect(await call(['navigate', 'two words'], { PORTHOLE_SEARCH_URL: `${site.url}/?q=%s` })).toContain('/?q=two');
});

test('a call that needs files or time is handed to the whole command, and runs once', async () => {
  const { porthole, folder } = await onPage();
  writeFileSync(join(folder, 'note.txt'), 'hello');
  expect(await porthole('call', 'upload', '#file', 'note.txt')).toMatchObject({ status: 0 });
  expect((await porthole('call', 'evaluate', 'file.files[0].text()')).stdout).toBe('"hello"\n');
  expect((await porthole('call', 'upload', '#file', '../home/host.log')).stderr).toMatch(/^BLOCKED_BY_POLICY/);
  await porthole('call', 'screenshot', '--path', 'page.png');
  expect(readFileSync(join(folder, 'page.png'), 'latin1')).toMatch(/^.PNG/);

  const slowly = 'window.runs = (window.runs ?? 0) + 1, new Promise((done) => setTimeout(() => done(runs), 3000))';
  expect((await porthole('call', 'evaluate', slowly)).stdout).toBe('1\n');
  expect((await porthole('call', 'evaluate', `runs + '${'x'.repeat(70_000)}'.slice(0, 1)`)).stdout).toBe('"1x"\n');
});

test('a call whose host dies is not repeated, and says that it may have happened', async () => {
  let visits = 0;
  const { porthole, status, site } = await onPage({ '/pay': () => (visits += 1) && process.kill(pid, 'SIGKILL') });
  const { pid } = await status();
  const { stderr } = await porthole('call', 'evaluate', `fetch('${site.url}/pay', { method: 'POST' })`);
  expect(stderr).toMatch(/^HOST_UNAVAILABLE: The host went away before it answered, so the action may have happened/);
  expect(visits).toBe(1);
});

test('the process ends if the whole command fails before it takes over a call', async () => {
  const { env, folder } = await onPage();
  const broken = scratchFolder();
  copyFileSync(ownScript(), join(broken, 'porthole.mjs'));
  writeFileSync(join(broken, 'command.js'), '() => { process.exitCode = 3; }');
  const words = [join(broken, 'porthole.mjs'), 'call', 'upload', '#file', 'note.txt'];
  const options = { cwd: folder, env: { ...env, PORTHOLE_CACHE: broken }, timeout: 20_000 };
  await expect(promisify(execFile)(process.execPath, words, options)).rejects.toMatchObject({ code: 3 });
});

test('a host leaves to the command a call that it might read otherwise', async () => {
  const { porthole, home, folder, env } = await onPage();
  const view = viewOfFolder(folder).replace(/^(\d+ \d+) .*/, `$1 ${env.HOME}`);
  async function isAdmitted(changes) {
    const socket = await dialControlSocket(home);
    const call = { version: manifest.version, words: ['snapshot'], start: folder, view, env: {}, hasDesktop: false };
    await writeJsonLine(socket, { type: 'shellCall', ...call, ...changes });
    for await (const line of jsonLines(socket)) if (line.client) return true;
    return false;
  }
  expect(await isAdmitted({})).toBe(true);
  expect(await isAdmitted({ version: '0.0.1' })).toBe(false);
  expect(await isAdmitted({ view: `1 2 ${env.HOME}` })).toBe(false);
  expect(await isAdmitted({ words: ['snapshot', '--browser', 'desktop'] })).toBe(false);
  expect(await isAdmitted({ words: ['--browser', 'mien', 'snapshot', '--browser', 'sidecar'] })).toBe(false);
  expect(await isAdmitted({ env: { PORTHOLE_NATS_URL: 'nats://127.0.0.1:1' } })).toBe(false);
  expect(await isAdmitted({ env: { PORTHOLE_NETWROK: 'loopback' } })).toBe(false);

  expect((await porthole('call', 'snapshot', '--help')).stdout).toContain('--selector');
  expect((await porthole('call', 'press')).stderr).toMatch(/^INVALID_ARGUMENT: There is no tool/);
});
