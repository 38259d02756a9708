import { once } from 'node:events';
import { lstatSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { Server, type Socket } from 'node:net';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { PortholeError } from '../../../../protocol/errors.ts';
import { startChild } from '../../../runtime/child-process.ts';
import { fontFolder, fontVariables } from '../../programs/fonts.ts';
import type { Launch, Sidecar } from '../sidecar.ts';
import { childSidecar, CHROMIUM_STDIO } from '../child-sidecar.ts';
import { launchFlags } from '../launch-flags.ts';
import { PREFERENCES_FILE, writePreferences } from '../preferences.ts';
import storageScript from '../storage-script.ts?script';
import { netlinkFilter } from './netlink-filter.ts';
import { exchangeStorage, storageStdio } from './storage-pipes.ts';
import listenerScript from './listener-script.ts?script';
import { makeScratch, scratchFiles } from '../scratch.ts';

/** Any port works, because the sandbox has its own network namespace. */
const PROXY_PORT = 1080;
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
 * copies the profile's preferences. If the listener fails, the sandbox ends.
 */
const PREPARE = `node=$1 storageScript=$3
  (exec 3<&- 4>&-; NODE_CHANNEL_FD=5 ELECTRON_RUN_AS_NODE=1 "$node" -e "$2" ${PROXY_PORT} || kill -s KILL $$) &
  cat ${FILES}/preferences >${PROFILE}/${PREFERENCES_FILE}; shift 3; exec 5<&-; unset NODE_CHANNEL_FD
  storage() { ELECTRON_RUN_AS_NODE=1 "$node" -e "$storageScript" "$1" ${PROFILE} "$2"; }`;

/** A disposable browser exits cleanly only when it is asked to, because its workspace now keeps its sign-ins. */
const START = `${PREPARE}; "$@" 6>&- && storage pack >&6`;

/** `storage-pipes.ts` has the other ends of descriptors 6 to 8. A snapshot that fails is sent as an empty one. */
const START_WITH_STORAGE = `${PREPARE}; storage unpack <&7 || exit
  while read -r stamp; do storage snapshot "$stamp" || printf '\\0\\0\\0\\0'; done <&8 >&8 2>/dev/null 3<&- 4>&- 6>&- &
  "$@" 6>&- 7<&- 8<&-; status=$?; storage pack >&6; exit $status`;

/**
 * A logout or shutdown signals every process. Bubblewrap and the shell inherit this trap, so they live to hand over the
 * storage. Chromium sets its own handlers, and the host ends a sandbox with SIGKILL.
 */
const IGNORING_SHUTDOWN = 'trap "" TERM HUP INT';

/** Runs bubblewrap, which reads its seccomp program from descriptor 9. The script's `$0` is that file. */
const LAUNCH = `${IGNORING_SHUTDOWN}; bwrap=$1; shift; exec "$bwrap" --seccomp 9 "$@" 9<"$0"`;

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

/** Homebrew's programs name their loader and libraries through the links in `lib` and `opt`, which lead into `Cellar`. */
function homebrewFolders(program: string): string[] {
  const prefix = /^(.*)\/Cellar\//.exec(program)?.[1];
  return prefix ? ['Cellar', 'lib', 'opt'].map((name) => join(prefix, name)) : [];
}

/** Mounts the folders of `others`, and Node with its shared libraries, wherever they are installed. */
function programs(node: string, others: string[]): string[] {
  const libraries = readFileSync('/proc/self/maps', 'utf8').match(/\/.*\.so[.\d]*$/gm) ?? [];
  const holdsHome = (folder: string) => join(homedir(), '/').startsWith(join(folder, '/'));
  const paths = [...others, ...libraries].map((file) => (holdsHome(dirname(file)) ? file : dirname(file)));
  return [...new Set([node, ...paths, ...homebrewFolders(node)])]
    .filter((path) => !SYSTEM.some((folder) => path.startsWith(`${folder}/`)))
    .flatMap((path) => ['--ro-bind-try', path, path]);
}

export const NODE_FAILED_STATUS = 77;

/**
 * The arguments of a bubblewrap that only tries the namespaces, Node, and a nested namespace for Chromium's own sandbox.
 * That needs its id maps too, which Ubuntu's profile for bubblewrap denies.
 */
export const probeArguments = (node: string): string[] => [
  ...isolationFlags(),
  ...programs(node, []),
  '/bin/sh',
  '-c',
  `ELECTRON_RUN_AS_NODE=1 "$0" --version || exit ${NODE_FAILED_STATUS}
   if command -v unshare >/dev/null; then unshare --user --map-root-user true; fi`,
  node,
];

/** Chromium under bubblewrap: its own users, processes, files and network, with the profile in memory. */
export async function launchSandbox(
  bubblewrap: string,
  chromium: string,
  cache: string,
  launch: Launch,
): Promise<Sidecar> {
  const folder = makeScratch(launch.id);
  writePreferences(folder, launch.extraRoots);
  const files = [
    ...['--ro-bind', join(folder, PREFERENCES_FILE), `${FILES}/preferences`],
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
    storageScript,
    chromium,
    ...flags,
  ];
  const sandbox = [bubblewrap, ...isolationFlags(), ...programs(process.execPath, [chromium]), ...files, ...command];
  const filter = join(folder, 'seccomp');
  writeFileSync(filter, netlinkFilter());
  const child = startChild('/bin/sh', ['-c', LAUNCH, filter, ...sandbox], {
    folder,
    env: { HOME: '/tmp', PATH: '/usr/bin:/bin', LANG: 'C.UTF-8', TZ: timeZone(), ...fontVariables(cache) },
    stdio: [...CHROMIUM_STDIO, 'ipc', ...storageStdio(launch.storage)],
  });

  let proxy: Server | undefined;
  const sidecar = childSidecar(launch.id, child, scratchFiles(folder, FILES), () => proxy?.close());
  try {
    const storage = exchangeStorage(child, launch.storage);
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
    return { ...sidecar, ...storage };
  } catch (error) {
    await sidecar.destroy();
    throw error;
  } finally {
    if (child.process.connected) child.process.disconnect();
  }
}
