// Finds a home's control socket, and lets one host claim it. The socket is also the lock that keeps a home to one host.
// The launcher loads this file before anything else, so it imports only Node's own modules.
import { once } from 'node:events';
import { chmodSync, linkSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { connect, type Server, type Socket } from 'node:net';
import { join } from 'node:path';

const MAX_SOCKET_PATH_BYTES = 100;
const MAX_CLAIM_ATTEMPTS = 20;
const IS_WINDOWS = process.platform === 'win32';

export const runFolder = (home: string): string => join(home, 'run');

const hasCode = (error: unknown, ...codes: string[]) =>
  error instanceof Error && 'code' in error && codes.includes(String(error.code));

async function pipeName(home: string): Promise<string> {
  const { createHash } = await import('node:crypto');
  return `\\\\.\\pipe\\porthole-${createHash('sha256').update(home.toLowerCase()).digest('hex')}`;
}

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
    rmSync(temporary, { recursive: true });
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

const dialGeneration = (home: string, generation: number) => atShortPath(home, `door-${generation}`, dial);

/** Connects to this home's host. Returns undefined if none is running. */
export async function dialControlSocket(home: string): Promise<Socket | undefined> {
  if (IS_WINDOWS) return dial(await pipeName(home));
  const [newest] = generations(home);
  return newest === undefined ? undefined : dialGeneration(home, newest);
}

/**
 * Makes `server` this home's control socket, until it closes or its process dies. Returns false if another host has the
 * socket.
 */
export async function claimControlSocket(home: string, server: Server): Promise<boolean> {
  mkdirSync(runFolder(home), { recursive: true, mode: 0o700 });
  const listen = (path: string) => once(server.listen(path), 'listening');
  if (IS_WINDOWS) {
    return listen(await pipeName(home)).then(
      () => true,
      (error: unknown) => {
        if (hasCode(error, 'EADDRINUSE')) return false;
        throw error;
      },
    );
  }

  // The server listens before it takes a number, so a numbered socket that refuses connections is certainly dead.
  chmodSync(runFolder(home), 0o700);
  const unnumbered = `new-${Math.random().toString(36).slice(2, 10)}`;
  await atShortPath(home, unnumbered, listen);
  let claimed = false;
  try {
    return (claimed = await takeNextNumber(home, join(runFolder(home), unnumbered)));
  } finally {
    rmSync(join(runFolder(home), unnumbered), { force: true });
    if (!claimed) server.close();
  }
}

async function takeNextNumber(home: string, socket: string): Promise<boolean> {
  const pathOf = (generation: number) => join(runFolder(home), `door-${generation}`);
  for (let attempt = 0; attempt < MAX_CLAIM_ATTEMPTS; attempt += 1) {
    const [newest = 0] = generations(home);
    if ((await dialGeneration(home, newest))?.destroy()) return false;
    try {
      linkSync(socket, pathOf(newest + 1));
    } catch (error) {
      if (hasCode(error, 'EEXIST')) continue;
      throw error;
    }
    const [highest, ...older] = generations(home);
    if (highest !== newest + 1) continue;
    for (const generation of older) rmSync(pathOf(generation), { force: true });
    return true;
  }
  return false;
}
