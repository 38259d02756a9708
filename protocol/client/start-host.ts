import type { Socket } from 'node:net';
import { dialControlSocket } from './control-socket.ts';
import type { Environment } from '../config/home.ts';
import { spawnOrphan } from './orphan.ts';

const START_TIMEOUT_MS = 30_000;
const MAX_STDERR_CHARS = 2_000;

/**
 * The host starts in progress in this process, by home. The map is global because the launcher, which starts the host
 * early, is bundled separately from the command and has its own copy of this module.
 */
const shared: typeof globalThis & { portholeHostStarts?: Map<string, Promise<string>> } = globalThis;
const starting = (shared.portholeHostStarts ??= new Map<string, Promise<string>>());

/** Resolves with the tail of the host's stderr, once the host is ready, has exited or has timed out. */
function startHost(home: string, env: Environment): Promise<string> {
  const host = spawnOrphan(['host', '--exit-when-idle'], home, env);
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
