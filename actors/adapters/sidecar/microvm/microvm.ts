import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { ignore, untilAborted } from '../../../../protocol/abort.ts';
import { Mux, type Channel } from '../../../../protocol/transport/mux.ts';
import { collect } from '../../../../protocol/transport/streams.ts';
import { startChild } from '../../../runtime/child-process.ts';
import type { Launch, Sidecar, SidecarFiles } from '../sidecar.ts';
import { MAX_SNAPSHOT_BYTES, MAX_STORAGE_BYTES } from '../storage-files.ts';
import { describeExit, pipeOf } from '../child-sidecar.ts';
import { launchFlags } from '../launch-flags.ts';
import { makeScratch, removeScratch } from '../scratch.ts';
import { ordinaryUserAgent } from '../user-agent.ts';
import { scriptsMissingFrom } from './image.ts';
import type { Hypervisor } from './available.ts';
import { writeInitrd } from './boot-files.ts';
import { DOWNLOADS, PROFILE, PROXY_PORT, UPLOADS, type VmRequest } from './requests.ts';
import { monitorOn } from './monitor.ts';
import { qemuArguments, SOCKETS } from './qemu-arguments.ts';

const ANSWER_TIMEOUT_MS = 60_000;
const MAX_CONSOLE_CHARS = 2_000;

/** Chromium's child processes time out after 15 s by default, which an emulated boot can exceed, losing requests. */
const VM_FLAGS = ['--disable-gpu', '--ipc-connection-timeout=600'];

const exit = z.object({ ending: z.string().max(100), stderr: z.string().max(4_000) });

type OpenChannel = (request: VmRequest) => Channel;

/** Chromium in a QEMU microVM with no network device. Nothing that comes out of it is trusted. */
export async function launchVm({ qemu, image }: Hypervisor, launch: Launch, memoryMb: number): Promise<Sidecar> {
  const folder = makeScratch(launch.id);
  const initrd = await writeInitrd(image, folder).catch(async (error: unknown) => {
    await removeScratch(launch.id);
    throw error;
  });
  const child = startChild(qemu, qemuArguments(image, { initrd, memoryMb }), {
    folder,
    env: { TMPDIR: folder },
    stdio: ['ignore', 'ignore', 'pipe', ...Object.keys(SOCKETS).map(() => 'pipe' as const)],
  });
  const socket = (name: keyof typeof SOCKETS) => pipeOf(child.process.stdio.at(SOCKETS[name])).on('error', ignore);
  const [cdp, monitor] = [socket('cdp'), monitorOn(socket('qmp'))];
  let printed = '';
  socket('console').on('data', (chunk: Buffer) => (printed = (printed + chunk.toString()).slice(-MAX_CONSOLE_CHARS)));

  const mux = new Mux(socket('mux'), { onChannel: (_, channel) => launch.onConnection(channel) });
  const open: OpenChannel = (request) => mux.open(request);
  const userAgent = /^\d/.test(image.chromium) ? ordinaryUserAgent({ version: image.chromium }, 'linux') : undefined;
  const running = runChromium(open, { ...launch, userAgent: userAgent?.userAgent });
  // Power off once Chromium has exited and its storage has been read.
  const powerOff = () => child.signal('SIGKILL');
  running.storage.then(powerOff, powerOff);
  const exited = child.exited.then(async ({ ending, stderr }) => {
    mux.close();
    const chromium = await running.exit.catch(ignore);
    return chromium ? describeExit('Chromium', chromium) : describeExit('QEMU', { ending, stderr: stderr + printed });
  });

  return {
    cdp,
    exited,
    files: filesIn(open),
    traits: {
      userAgent,
      fonts: {
        missingScripts: () => Promise.resolve(scriptsMissingFrom(image)),
        installArguments: 'install --vm --refresh',
      },
    },
    storageAtExit: () => running.storage,
    async storageSnapshot(knownStamp) {
      const channel = open({ type: 'snapshotStorage', knownStamp }).end();
      await answerOf(channel);
      return Buffer.from(await collect(channel, MAX_SNAPSHOT_BYTES));
    },
    suspend: () => monitor('stop'),
    async resume() {
      await monitor('cont');
      // The VM's clock stopped while it was suspended.
      const setting = open({ type: 'setClock', nowMs: Date.now() });
      await answerOf(setting).finally(() => setting.destroy());
    },
    async destroy() {
      powerOff();
      await exited;
      for (const stream of child.process.stdio) stream?.destroy();
      await removeScratch(launch.id);
    },
  };
}

function runChromium(open: OpenChannel, launch: Launch) {
  const flags = [...VM_FLAGS, ...launchFlags(launch, { profile: PROFILE, proxyPort: PROXY_PORT })];
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  const { extraRoots } = launch;
  const channel = open({ type: 'run', flags, timeZone, keepsStorage: launch.storage !== undefined, extraRoots });
  channel.end(launch.storage ?? '');
  const ended = channel.answer.then((answer) => exit.parse(answer));
  const storage = ended.then(async () => Buffer.from(await collect(channel, MAX_STORAGE_BYTES + 4)));
  return { exit: ended, storage };
}

const answerOf = (channel: Channel) =>
  untilAborted(channel.answer, AbortSignal.timeout(ANSWER_TIMEOUT_MS)).catch((error: unknown) => {
    channel.destroy();
    throw error;
  });

function filesIn(open: OpenChannel): SidecarFiles {
  return {
    downloadFolder: DOWNLOADS,

    async readDownload(name) {
      const channel = open({ type: 'download', path: `${DOWNLOADS}/${basename(name)}` }).end();
      await answerOf(channel);
      return channel;
    },

    async putUpload(name, bytes, folder = randomUUID(), modifiedAt) {
      const path = `${UPLOADS}/${folder}/${basename(name)}`;
      const channel = open({ type: 'upload', path, modifiedAt });
      await pipeline(bytes, channel);
      await answerOf(channel).finally(() => channel.destroy());
      return path;
    },
  };
}
