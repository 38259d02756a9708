// Finds a home's control socket, and lets one host claim it. The socket is also the lock that keeps a home to one host.
// The launcher loads this file before anything else, so it imports no package.
import { once } from 'node:events';
import {
  chmodSync,
  closeSync,
  ftruncateSync,
  linkSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { connect, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { removeFile } from '../config/remove-file.ts';

const MAX_SOCKET_PATH_BYTES = 100;
const MAX_CLAIM_ATTEMPTS = 20;

/**
 * Windows has named pipes, whose names any user can list and take. So each host's pipe has a random name, and the file that
 * would be its socket holds that name and the host's process id.
 */
const PIPE_PREFIX = process.platform === 'win32' ? '\\\\.\\pipe\\porthole-' : undefined;

export const runFolder = (home: string): string => join(home, 'run');

const hasCode = (error: unknown, ...codes: string[]) =>
  error instanceof Error && 'code' in error && codes.includes(String(error.code));

/**
 * Returns the generations of the socket files (`door-N`), newest first. Only the newest counts, so a new host never has
 * to delete a stale socket before it binds, which would be a race.
 */
function generations(home: string): number[] {
  try {
    const numbers = readdirSync(runFolder(home)).map((name) => Number(/^door-(\d+)$/.exec(name)?.[1]));
    return numbers.filter(Number.isInteger).sort((a, b) => b - a);
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return [];
    throw error;
  }
}

/** A Unix socket's path must be short, so a socket in a deep home is reached through a temporary symlink. */
async function atShortPath<Result>(
  home: string,
  name: string,
  use: (path: string) => Promise<Result>,
): Promise<Result> {
  const direct = join(runFolder(home), name);
  if (Buffer.byteLength(direct) <= MAX_SOCKET_PATH_BYTES) return use(direct);
  const temporary = mkdtempSync('/tmp/porthole-socket-');
  try {
    symlinkSync(runFolder(home), join(temporary, 'run'));
    return await use(join(temporary, 'run', name));
  } finally {
    removeFile(join(temporary, 'run'));
    rmdirSync(temporary);
  }
}

async function dial(path: string): Promise<Socket | undefined> {
  const socket = connect(path);
  try {
    await once(socket, 'connect');
    return socket.on('error', () => socket.destroy());
  } catch (error) {
    if (hasCode(error, 'ECONNREFUSED', 'ECONNRESET', 'ENOENT', 'ENOTSOCK')) return undefined;
    throw error;
  }
}

/** Returns undefined unless the pipe's host still runs as this user: after that, its name may be anyone's. */
function pipeNamedIn(file: string): string | undefined {
  try {
    const [, pid, pipe] = /^(\d+) (\S+)$/.exec(readFileSync(file, 'utf8')) ?? [];
    if (pid) process.kill(Number(pid), 0);
    return pipe;
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ESRCH', 'EPERM')) return undefined;
    throw error;
  }
}

async function dialGeneration(home: string, generation: number, pipePrefix: string | undefined) {
  if (!pipePrefix) return atShortPath(home, `door-${generation}`, dial);
  const pipe = pipeNamedIn(join(runFolder(home), `door-${generation}`));
  return pipe ? dial(pipePrefix + pipe) : undefined;
}

/** Connects to this home's host. Returns undefined if none is running. */
export async function dialControlSocket(home: string, pipePrefix = PIPE_PREFIX): Promise<Socket | undefined> {
  const [newest] = generations(home);
  return newest === undefined ? undefined : dialGeneration(home, newest, pipePrefix);
}

/**
 * Makes `server` this home's control socket, until it closes or its process dies. Returns false if another host has the
 * socket.
 */
export async function claimControlSocket(home: string, server: Server, pipePrefix = PIPE_PREFIX): Promise<boolean> {
  mkdirSync(runFolder(home), { recursive: true, mode: 0o700 });
  const listen = (path: string) => once(server.listen(path), 'listening');

  // The server listens before it takes a number, so a numbered socket that refuses connections is certainly dead.
  chmodSync(runFolder(home), 0o700);
  const unnumbered = `new-${Math.random().toString(36).slice(2, 10)}`;
  if (pipePrefix) {
    const pipe = crypto.randomUUID();
    await listen(pipePrefix + pipe);
    const file = openSync(join(runFolder(home), unnumbered), 'w');
    writeFileSync(file, `${process.pid} ${pipe}`);
    // An app may close its host and keep running.
    server.once('close', () => {
      ftruncateSync(file);
      closeSync(file);
    });
  } else await atShortPath(home, unnumbered, listen);
  let claimed = false;
  try {
    return (claimed = await takeNextNumber(home, join(runFolder(home), unnumbered), pipePrefix));
  } finally {
    removeFile(join(runFolder(home), unnumbered));
    if (!claimed) server.close();
  }
}

async function takeNextNumber(home: string, socket: string, pipePrefix: string | undefined): Promise<boolean> {
  const pathOf = (generation: number) => join(runFolder(home), `door-${generation}`);
  for (let attempt = 0; attempt < MAX_CLAIM_ATTEMPTS; attempt += 1) {
    const [newest = 0] = generations(home);
    if ((await dialGeneration(home, newest, pipePrefix))?.destroy()) return false;
    try {
      linkSync(socket, pathOf(newest + 1));
    } catch (error) {
      if (hasCode(error, 'EEXIST')) continue;
      throw error;
    }
    const [highest, ...older] = generations(home);
    if (highest !== newest + 1) continue;
    for (const generation of older) removeFile(pathOf(generation));
    return true;
  }
  return false;
}
