// Someone with a new home folder, a repository, and one client. None of the caller's keys or configuration reach it.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, symlinkSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { cacheFolder } from '../../protocol/config/home.ts';
import { ownScript, shellLine } from '../../protocol/config/own-command.ts';
import { cleanUpLater } from '../support/clean-up.ts';
import { putFile, scratchFolder } from '../support/files.ts';
import { programOf } from './install.mjs';
import { scriptedModel } from './model.ts';

if (
  Object.values(networkInterfaces())
    .flat()
    .some(({ internal }) => !internal)
)
  throw new Error('The clients must have no network but a loopback. Run them with: npm run test:clients');

export async function personWith(client) {
  const root = scratchFolder();
  const [home, project, bin, temporary] = ['home', 'home/shop', 'bin', 'tmp'].map((name) => join(root, name));
  for (const folder of [project, bin, temporary]) mkdirSync(folder, { recursive: true });
  symlinkSync(ownScript(), join(bin, 'porthole'));
  symlinkSync(programOf(cacheFolder(), client.name), join(bin, client.name));

  const model = await scriptedModel(client);
  const place = { url: model.url, project };
  for (const [name, text] of Object.entries(client.files(place))) putFile(join(home, name), text);
  const env = {
    HOME: home,
    PATH: `${bin}:${process.env.PATH}`,
    TMPDIR: temporary,
    LANG: 'C.UTF-8',
    SHELL: '/bin/bash',
    TERM: 'dumb',
    DO_NOT_TRACK: '1',
    // Codex drops both, so its server finds the person's settings and programs only by what `setup` wrote.
    XDG_DATA_HOME: join(home, 'data'),
    PORTHOLE_CACHE: cacheFolder(),
    ...client.env(place),
  };
  // Codex runs a login shell, for which the system sets PATH anew.
  putFile(join(home, '.profile'), `PATH=${shellLine([env.PATH])}\n`);

  const run = (program, args) => promisify(execFile)(program, args, { cwd: project, env });
  const porthole = async (...args) => (await run(process.execPath, [ownScript(), ...args])).stdout;
  cleanUpLater(() => porthole('stop'));
  await run('git', ['init', '--quiet']);
  async function configure(settings) {
    for (const [key, value] of Object.entries(settings)) if (value) await porthole('config', 'set', key, String(value));
  }
  await configure({ network: 'loopback', isolation: process.env.PORTHOLE_ISOLATION, ...client.settings });

  /** Starts the client on a prompt, and returns once it has asked the model for its first move. */
  async function start(args = []) {
    const child = spawn(join(bin, client.name), [...client.args, ...args], {
      cwd: project,
      env,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    let output = '';
    for (const stream of [child.stdout, child.stderr])
      stream.on('data', (chunk) => (output = (output + chunk).slice(-4_000)));
    const exited = once(child, 'exit').then(([status]) => {
      model.abandon(new Error(`${client.name} exited with ${status}:\n${output}`));
      return status;
    });
    cleanUpLater(() => (child.kill(), exited));
    const context = await model.begin();
    return { context, call: model.call, shell: model.shell, quit: () => (model.end(), exited) };
  }

  return { project, porthole, configure, start };
}
