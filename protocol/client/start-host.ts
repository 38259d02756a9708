import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { basename, parse, resolve } from 'node:path';
import { dialControlSocket } from './control-socket.ts';
import type { Environment } from '../config/home.ts';
import { ownScript } from '../config/own-command.ts';

const START_TIMEOUT_MS = 30_000;
const MAX_STDERR_CHARS = 2_000;

/**
 * The host starts in progress in this process, by home. The map is global because the launcher, which starts the host
 * early, is bundled separately from the command and has its own copy of this module.
 */
const shared: typeof globalThis & { portholeHostStarts?: Map<string, Promise<string>> } = globalThis;
const starting = (shared.portholeHostStarts ??= new Map<string, Promise<string>>());

const DETACH_ON_WINDOWS =
  "require('child_process').spawn(process.execPath, process.argv.slice(1), { stdio: 'inherit', detached: true, windowsHide: true }).unref()";

/**
 * The command that runs Node with `args` through a parent that exits at once. Some MCP clients end every descendant of a
 * server when they quit, and the host serves other clients too. A shell costs a millisecond, where a second Node costs forty.
 */
const orphaned = (args: string[]): [string, string[]] =>
  process.platform === 'win32'
    ? [process.execPath, ['-e', DETACH_ON_WINDOWS, ...args]]
    : ['/bin/sh', ['-c', '"$@" &', 'sh', process.execPath, ...args]];

/** Resolves with the tail of the host's stderr, once the host is ready, has exited or has timed out. */
function startHost(home: string, env: Environment): Promise<string> {
  const host = spawn(...orphaned([ownScript(), 'host', '--exit-when-idle']), {
    // The host outlives the agent, so it must not keep the project folder in use.
    cwd: parse(home).root,
    // Each agent sends its own model key, so the host and its children need not inherit this one.
    env: { ...withAbsolutePaths(env), PORTHOLE_MODEL_KEY: undefined, PORTHOLE_HOME: home, ELECTRON_RUN_AS_NODE: '1' },
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: true,
    windowsHide: true,
  });
  let stderrTail = '';
  host.stderr
    .setEncoding('utf8')
    .on('data', (chunk: string) => (stderrTail = (stderrTail + chunk).slice(-MAX_STDERR_CHARS)));
  return new Promise((done) => {
    const settle = () => {
      clearTimeout(timer);
      host.stdout.destroy();
      host.stderr.destroy();
      host.unref();
      done(stderrTail.trim());
    };
    const timer = setTimeout(settle, START_TIMEOUT_MS);
    host.stdout.once('data', settle);
    host.once('close', settle).on('error', (error) => (stderrTail = error.message));
  });
}

function withAbsolutePaths(env: Environment): Environment {
  const relative = ['PORTHOLE_CACHE', 'PORTHOLE_CHROMIUM', 'PORTHOLE_NATS_SERVER'].flatMap((name) => {
    const path = env[name];
    // A bare name of a program is looked for on PATH.
    return path && !path.startsWith('~') && (name === 'PORTHOLE_CACHE' || basename(path) !== path)
      ? [[name, resolve(path)] as const]
      : [];
  });
  return { ...env, ...Object.fromEntries(relative) };
}

/**
 * Connects to this home's control socket, starting a host if none runs. If that host fails, returns its stderr instead.
 * Of several hosts that start at once, only the one that claims the socket keeps running.
 */
export async function dialOrStart(home: string, env: Environment): Promise<Socket | string> {
  const running = starting.has(home) ? undefined : await dialControlSocket(home);
  if (running) return running;
  const start = starting.get(home) ?? startHost(home, env).finally(() => starting.delete(home));
  starting.set(home, start);
  const stderrTail = await start;
  return (await dialControlSocket(home)) ?? stderrTail;
}
