// Runs a real server on a throwaway copy of a folder of ../projects.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const APPS = join(import.meta.dirname, '..');
// The copies are inside this folder, so that they resolve its packages.
const COPIES = join(APPS, '.copies');
const START_TIMEOUT_MS = 60_000;
const MAX_OUTPUT_CHARS = 4000;

const COMMANDS = {
  next: (port) => ['next/dist/bin/next', 'dev', '--hostname', '127.0.0.1', '--port', port],
  vite: (port) => ['vite/bin/vite.js', '--host', '127.0.0.1', '--port', port, '--strictPort'],
  'node-red': (port) => ['node-red/red.js', '--userDir', '.', '--settings', './settings.cjs', '--port', port],
};

const RESETS = {
  'node-red': (url, original) =>
    fetch(`${url}/flows`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: readFileSync(join(original, 'flows.json')),
    }),
};

export const PROJECTS = Object.keys(COMMANDS);

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return String(port);
}

/** Resolves once the server's first page has been compiled and served. */
export async function startProject(name) {
  const original = join(APPS, 'projects', name);
  mkdirSync(COPIES, { recursive: true });
  const folder = mkdtempSync(join(COPIES, `${name}-`));
  cpSync(original, folder, { recursive: true });

  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const [script, ...args] = COMMANDS[name](port);
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    NO_COLOR: '1',
    NEXT_TELEMETRY_DISABLED: '1',
    NODE_RED_DISABLE_TELEMETRY: '1',
    NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, 'loopback-fetch.cjs'))}`,
  };
  const child = spawn(process.execPath, [join(APPS, 'node_modules', script), ...args], {
    cwd: folder,
    env,
  });
  const exited = once(child, 'close');
  const isRunning = () => child.exitCode === null && child.signalCode === null;
  const kill = () => child.kill();
  process.once('exit', kill);
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (chunk) => (output = (output + chunk).slice(-MAX_OUTPUT_CHARS)));

  async function close() {
    process.off('exit', kill);
    kill();
    await exited;
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Resolves once the first page is served without an error. */
  async function ready() {
    const signal = AbortSignal.timeout(START_TIMEOUT_MS);
    const isUp = () =>
      fetch(url, { signal }).then(
        async (response) => (await response.text(), response.ok),
        () => false,
      );
    while (!(await isUp())) {
      if (signal.aborted || !isRunning()) throw new Error(`${name} does not serve its page:\n${output}`);
      await sleep(200);
    }
  }

  const edited = new Set();
  await ready().catch(async (error) => {
    await close();
    throw error;
  });
  return {
    url,
    folder,
    close,
    /** What the server has printed since the last `reset`. */
    output: () => output,
    edit(file, from, to) {
      const source = readFileSync(join(folder, file), 'utf8');
      if (!source.includes(from)) throw new Error(`${file} does not contain ${from}`);
      edited.add(file);
      writeFileSync(join(folder, file), source.replace(from, to));
    },
    /** Undoes what a flow has saved. Only a server that saves anything has this. */
    undoSaves: RESETS[name] && (() => RESETS[name](url, original)),
    /** Undoes the edits, and what a flow has saved. */
    async reset() {
      for (const file of edited) writeFileSync(join(folder, file), readFileSync(join(original, file)));
      edited.clear();
      await RESETS[name]?.(url, original);
      await ready();
      output = '';
    },
  };
}
