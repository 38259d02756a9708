import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { portOf } from '../../../protocol/wire/port.ts';
import { startChild } from '../../runtime/child.ts';
import type { Launch, Sidecar } from '../sidecar.ts';
import { childSidecar, CHROMIUM_STDIO } from './child-sidecar.ts';
import { chromiumFlags } from './flags.ts';
import { makeScratch, scratchFiles } from './scratch.ts';

/** Plain Chromium with a throwaway profile. Only its own sandbox stands between a page and this machine. */
export async function launchProcess(chromium: string, { id, onConnection }: Launch): Promise<Sidecar> {
  const folder = makeScratch(id);
  const proxy = createServer({ allowHalfOpen: true, noDelay: true }, onConnection).listen(0, '127.0.0.1');
  await once(proxy, 'listening');

  const flags = chromiumFlags({ profile: join(folder, 'profile'), proxyPort: portOf(proxy) });
  // Chromium refuses to start its sandbox as root.
  if (process.getuid?.() === 0) flags.unshift('--no-sandbox');
  // A container's /dev/shm is often too small.
  flags.unshift('--disable-dev-shm-usage');

  const env = {
    ...process.env,
    TMPDIR: folder,
    XDG_CONFIG_HOME: folder,
    XDG_CACHE_HOME: folder,
    XDG_DATA_HOME: folder,
  };
  const child = startChild(chromium, flags, { folder, env, stdio: [...CHROMIUM_STDIO] });
  return childSidecar(id, child, scratchFiles(folder, folder), () => proxy.close());
}
