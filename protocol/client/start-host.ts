import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { basename, parse, resolve } from 'node:path';
import { dialControlSocket } from './control-socket.ts';
import type { Environment } from '../config/home.ts';
import { ownScript } from '../config/own-command.ts';

const START_TIMEOUT_MS = 30_000;
const MAX_COMPLAINT_CHARS = 2_000;

/** The start that is under way in this process, by home. The launcher is bundled with its own copy of this module. */
const shared: typeof globalThis & { portholeHostStarts?: Map<string, Promise<string>> } = globalThis;
const starting = (shared.portholeHostStarts ??= new Map<string, Promise<string>>());

/** Settles when the new host is ready or has given up, with whatever it complained of. */
function startHost(home: string, env: Environment): Promise<string> {
  const host = spawn(process.execPath, [ownScript(), 'host', '--exit-when-idle'], {
    // It must not keep the project folder in use.
    cwd: parse(home).root,
    // Each agent brings its own key, so no process of the host's need have this one's.
    env: { ...withAbsolutePaths(env), PORTHOLE_MODEL_KEY: undefined, PORTHOLE_HOME: home, ELECTRON_RUN_AS_NODE: '1' },
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: true,
    windowsHide: true,
  });
  let complaint = '';
  host.stderr
    .setEncoding('utf8')
    .on('data', (chunk: string) => (complaint = (complaint + chunk).slice(-MAX_COMPLAINT_CHARS)));
  return new Promise((done) => {
    const settle = () => {
      clearTimeout(timer);
      host.stdout.destroy();
      host.stderr.destroy();
      host.unref();
      done(complaint.trim());
    };
    const timer = setTimeout(settle, START_TIMEOUT_MS);
    host.stdout.once('data', settle);
    host.once('close', settle).on('error', (error) => (complaint = error.message));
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
 * A connection to this home's door, starting a host if none runs; or else why that host gave up. Hosts that start
 * together settle among themselves which of them stays.
 */
export async function dialOrStart(home: string, env: Environment): Promise<Socket | string> {
  const running = starting.has(home) ? undefined : await dialControlSocket(home);
  if (running) return running;
  const start = starting.get(home) ?? startHost(home, env).finally(() => starting.delete(home));
  starting.set(home, start);
  const complaint = await start;
  return (await dialControlSocket(home)) ?? complaint;
}
