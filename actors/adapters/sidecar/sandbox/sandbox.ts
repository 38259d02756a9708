import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { lstatSync, readFileSync, readlinkSync } from 'node:fs';
import { Server, type Socket } from 'node:net';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { ignore } from '../../../../protocol/abort.ts';
import { PortholeError } from '../../../../protocol/errors.ts';
import { collect } from '../../../../protocol/transport/streams.ts';
import { startChild, type Child } from '../../../runtime/child-process.ts';
import { fontFolder, fontVariables } from '../../programs/fonts.ts';
import type { Launch, Sidecar } from '../sidecar.ts';
import { MAX_STORAGE_BYTES } from '../storage-files.ts';
import { childSidecar, CHROMIUM_STDIO, pipeOf } from '../child-sidecar.ts';
import { launchFlags } from '../launch-flags.ts';
import { PREFERENCES, PREFERENCES_FILE } from '../preferences.ts';
import storageScript from './storage-script.ts?script';
import listenerScript from './listener-script.ts?script';
import { makeScratch, scratchFiles } from '../scratch.ts';

/** Any port works, because the sandbox has its own network namespace. */
const PROXY_PORT = 1080;
const PROBE_TIMEOUT_MS = 5_000;
const FILES = '/files';
const LOCAL_TIME = '/etc/localtime';

/** The system paths that Chromium needs to run and to draw text. They are mounted read-only. */
const SYSTEM = [
  ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/nix/store', '/var/cache/fontconfig'],
  ...['alternatives', 'ca-certificates', 'fonts', 'ld.so.cache', 'pki', 'ssl/certs'].map((name) => `/etc/${name}`),
];

/** Reads /etc/localtime where it can, because `Intl` takes 20 ms to initialize. */
function timeZone(): string {
  const isLinked = !process.env.TZ && lstatSync(LOCAL_TIME, { throwIfNoEntry: false })?.isSymbolicLink();
  const name = isLinked && /\/zoneinfo\/(?:posix\/|right\/)?(.+)$/.exec(readlinkSync(LOCAL_TIME))?.[1];
  return name || Intl.DateTimeFormat().resolvedOptions().timeZone;
}

const PROFILE = '/tmp/profile';

/**
 * Starts the listener script with the IPC channel to the host (descriptor 5), which Chromium does not inherit, and
 * writes the profile's preferences.
 */
const PREPARE = `node=$1 storageScript=$3; NODE_CHANNEL_FD=5 ELECTRON_RUN_AS_NODE=1 "$node" -e "$2" ${PROXY_PORT} 3<&- 4>&- &
  printf %s "$4" >${PROFILE}/${PREFERENCES_FILE}; shift 4; exec 5<&-; unset NODE_CHANNEL_FD`;
const START = `${PREPARE}; exec "$@"`;

/** Kept storage comes in on descriptor 6 and goes out on 7, so that it is never on disk unencrypted. */
const START_WITH_STORAGE = `${PREPARE}; keep() { ELECTRON_RUN_AS_NODE=1 "$node" -e "$storageScript" "$1" ${PROFILE}; }
  keep unpack <&6 || exit; "$@" 6<&- 7>&-; status=$?; keep pack >&7; exit $status`;

/** There is no --new-session: the host starts bubblewrap in a session of its own, so that one signal freezes it all. */
function isolationFlags(): string[] {
  const system = SYSTEM.flatMap((path) =>
    lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() && dirname(path) === '/'
      ? ['--symlink', readlinkSync(path), path]
      : ['--ro-bind-try', path, path],
  );
  return [
    ...['--unshare-all', '--unshare-user', '--uid', '1000', '--gid', '1000', '--hostname', 'porthole'],
    ...['--cap-drop', 'ALL', '--die-with-parent', ...system],
    ...['--proc', '/proc', '--dev', '/dev', '--tmpfs', '/tmp', '--chdir', '/tmp'],
  ];
}

/** Mounts Chromium's folder, this Node and Node's shared libraries, wherever they are installed. */
function programs(chromium: string): string[] {
  const libraries = readFileSync('/proc/self/maps', 'utf8').match(/\/.*\.so[.\d]*$/gm) ?? [];
  const holdsHome = (folder: string) => join(homedir(), '/').startsWith(join(folder, '/'));
  const paths = [chromium, ...libraries].map((file) => (holdsHome(dirname(file)) ? file : dirname(file)));
  return [...new Set([process.execPath, ...paths])]
    .filter((path) => !SYSTEM.some((folder) => path.startsWith(`${folder}/`)))
    .flatMap((path) => ['--ro-bind', path, path]);
}

/** Whether this machine allows the namespaces, and a nested one for Chromium's own sandbox. */
export function sandboxWorks(bubblewrap: string): Promise<boolean> {
  const nested = 'if command -v unshare >/dev/null; then unshare --user true; fi';
  return new Promise((resolve) => {
    execFile(bubblewrap, [...isolationFlags(), '/bin/sh', '-c', nested], { timeout: PROBE_TIMEOUT_MS }, (error) =>
      resolve(!error),
    );
  });
}

/** Chromium under bubblewrap: its own users, processes, files and network, with the profile in memory. */
export async function launchSandbox(
  bubblewrap: string,
  chromium: string,
  cache: string,
  launch: Launch,
): Promise<Sidecar> {
  const folder = makeScratch(launch.id);
  const files = [
    ...['--dir', dirname(`${PROFILE}/${PREFERENCES_FILE}`)],
    ...['--bind', join(folder, 'downloads'), `${FILES}/downloads`],
    ...['--ro-bind', join(folder, 'uploads'), `${FILES}/uploads`],
    ...['--ro-bind-try', fontFolder(cache), fontFolder(cache)],
  ];
  const flags = ['--disable-gpu', ...launchFlags(launch, { profile: PROFILE, proxyPort: PROXY_PORT })];
  const command = [
    '/bin/sh',
    '-c',
    launch.storage ? START_WITH_STORAGE : START,
    'sandbox',
    process.execPath,
    listenerScript,
    launch.storage ? storageScript : '',
    PREFERENCES,
    chromium,
    ...flags,
  ];
  const child = startChild(bubblewrap, [...isolationFlags(), ...programs(chromium), ...files, ...command], {
    folder,
    env: { HOME: '/tmp', PATH: '/usr/bin:/bin', LANG: 'C.UTF-8', TZ: timeZone(), ...fontVariables(cache) },
    stdio: [...CHROMIUM_STDIO, 'ipc', ...(launch.storage ? (['pipe', 'pipe'] as const) : [])],
  });

  let proxy: Server | undefined;
  const sidecar = childSidecar(launch.id, child, scratchFiles(folder, FILES), () => proxy?.close());
  try {
    if (launch.storage) sidecar.storageAtExit = exchangeStorage(child, launch.storage);
    const received: unknown[] = await Promise.race([
      once(child.process, 'message', { signal: launch.signal }),
      sidecar.exited.then((reason) => [reason]),
    ]);
    const [reason, server] = received;
    if (!(server instanceof Server)) throw new PortholeError('BROWSER_START_FAILED', String(reason));
    proxy = server.on('connection', (socket: Socket) => {
      socket.allowHalfOpen = true;
      launch.onConnection(socket.setNoDelay());
    });
    return sidecar;
  } catch (error) {
    await sidecar.destroy();
    throw error;
  } finally {
    if (child.process.connected) child.process.disconnect();
  }
}

function exchangeStorage({ process: { stdio } }: Child, storage: Buffer): () => Promise<Buffer> {
  // The write fails only if the sandbox has exited, and `exited` reports why.
  pipeOf(stdio.at(6)).on('error', ignore).end(storage);
  const packed = collect(pipeOf(stdio.at(7)), MAX_STORAGE_BYTES + 4).then((bytes) => Buffer.from(bytes));
  packed.catch(ignore);
  return () => packed;
}
