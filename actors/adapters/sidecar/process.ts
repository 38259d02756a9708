import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { portOf } from '../../../protocol/transport/port.ts';
import { startChild } from '../../runtime/child-process.ts';
import { fontVariables } from '../programs/fonts.ts';
import { chromiumEnvironment } from '../programs/environment.ts';
import type { Launch, Sidecar } from './sidecar.ts';
import { childSidecar, CHROMIUM_STDIO, DEBUGGING_DISALLOWED } from './child-sidecar.ts';
import { launchFlags } from './launch-flags.ts';
import { writePreferences } from './preferences.ts';
import { makeScratch, scratchFiles } from './scratch.ts';
import { MAX_SNAPSHOT_BYTES, packStorage, unpackStorage } from './storage-files.ts';
import storageScript from './storage-script.ts?script';

const SNAPSHOT_TIMEOUT_MS = 30_000;

const proxyPorts = new Set<number>();

/** Pages must not reach another browser's proxy port, or they would get that workspace's network access. */
export const isProxyPort = (port: number): boolean => proxyPorts.has(port);

/** Plain Chromium with a throwaway profile. Only Chromium's own sandbox isolates pages from this machine. */
export async function launchProcess(chromium: string, cache: string, launch: Launch): Promise<Sidecar> {
  const { id, onConnection, storage } = launch;
  const folder = makeScratch(id);
  const profile = join(folder, 'profile');
  writePreferences(profile, launch.extraRoots);
  if (storage) unpackStorage(storage, profile);
  const proxy = createServer({ allowHalfOpen: true, noDelay: true }, onConnection).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  const proxyPort = portOf(proxy);
  proxyPorts.add(proxyPort);
  proxy.once('close', () => proxyPorts.delete(proxyPort));

  const flags = launchFlags(launch, { profile, proxyPort });
  // Chromium refuses to start its sandbox as root.
  if (process.getuid?.() === 0) flags.unshift('--no-sandbox');
  // A container's /dev/shm is often too small.
  flags.unshift('--disable-dev-shm-usage');

  const env = {
    ...chromiumEnvironment(),
    ...fontVariables(cache),
    TMPDIR: folder,
    XDG_CONFIG_HOME: folder,
    XDG_CACHE_HOME: folder,
    XDG_DATA_HOME: folder,
  };
  const child = startChild(chromium, flags, { folder, env, stdio: [...CHROMIUM_STDIO] });
  // Such a browser runs on, and never answers.
  child.process.stderr?.on('data', () => DEBUGGING_DISALLOWED.test(child.stderr()) && child.signal('SIGKILL'));
  const sidecar = childSidecar(id, child, scratchFiles(folder, folder), () => proxy.close());
  return {
    ...sidecar,
    storageAtExit: () => sidecar.exited.then(() => packStorage(profile)),
    storageSnapshot: (knownStamp) => snapshotInChild(profile, knownStamp),
  };
}

/** Reading a large profile in the host itself would hold up every call. */
async function snapshotInChild(profile: string, knownStamp: string): Promise<Buffer> {
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ['-e', storageScript, 'snapshot', profile, knownStamp],
    {
      env: { ...chromiumEnvironment(), ELECTRON_RUN_AS_NODE: '1' },
      encoding: 'buffer',
      maxBuffer: 4 + MAX_SNAPSHOT_BYTES,
      timeout: SNAPSHOT_TIMEOUT_MS,
      windowsHide: true,
    },
  ).catch(() => ({ stdout: Buffer.alloc(0) }));
  return stdout.subarray(4);
}
