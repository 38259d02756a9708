// The guest agent. It runs as root inside the VM, on the image's Node (18 or later). It starts Chromium as an ordinary
// user with CDP on one serial port, and multiplexes everything else over the other. The host does not trust it.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:net';
import { dirname } from 'node:path';
import { Duplex } from 'node:stream';
import { promisify } from 'node:util';
import { Mux, splice, type Channel } from '../../../../protocol/transport/mux.ts';
import { followReset } from '../../egress/reset.ts';
import { packStorage, snapshotStorage, unpackStorage } from '../storage-files.ts';
import { writePreferences } from '../preferences.ts';
import { DOWNLOADS, PROFILE, PROXY_PORT, type VmRequest } from './requests.ts';

const USER = 60_000;
const MAX_STDERR_TAIL_CHARS = 4_000;

const run = promisify(execFile);

function openPort(name: string): number {
  const ports = '/sys/class/virtio-ports';
  const port = fs.readdirSync(ports).find((each) => fs.readFileSync(`${ports}/${each}/name`, 'utf8').trim() === name);
  return fs.openSync(`/dev/${port ?? name}`, 'r+');
}

async function runChromium(request: Extract<VmRequest, { type: 'run' }>, channel: Channel): Promise<void> {
  const chunks: Buffer[] = [];
  await once(
    channel.on('data', (chunk: Buffer) => chunks.push(chunk)),
    'end',
  );
  writePreferences(PROFILE, request.extraRoots);
  unpackStorage(Buffer.concat(chunks), PROFILE);
  await run('/busybox', ['chown', '-R', `${USER}:${USER}`, PROFILE]);
  fs.mkdirSync(DOWNLOADS, { recursive: true });
  fs.chownSync(DOWNLOADS, USER, USER);

  const cdp = openPort('cdp');
  const chromium = spawn('/usr/lib/chromium/chromium', request.flags, {
    uid: USER,
    gid: USER,
    env: { HOME: '/tmp', PATH: '/usr/bin:/bin', LANG: 'C.UTF-8', TZ: request.timeZone },
    stdio: ['ignore', 'ignore', 'pipe', cdp, cdp],
  });
  let stderr = '';
  chromium.stderr?.on('data', (chunk: Buffer) => (stderr = (stderr + chunk.toString()).slice(-MAX_STDERR_TAIL_CHARS)));
  await once(chromium, 'exit');
  channel.accept({ ending: `ended with ${String(chromium.exitCode ?? chromium.signalCode)}`, stderr });
  channel.end(request.keepsStorage || chromium.exitCode === 0 ? packStorage(PROFILE) : '');
}

async function serve(request: VmRequest, channel: Channel): Promise<void> {
  switch (request.type) {
    case 'run':
      return runChromium(request, channel);
    case 'snapshotStorage': {
      const snapshot = snapshotStorage(PROFILE, request.knownStamp);
      channel.accept();
      return void channel.end(snapshot);
    }
    case 'setClock':
      await run('/bin/date', ['--set', `@${request.nowMs / 1000}`]);
      return channel.accept();
    case 'upload':
      fs.mkdirSync(dirname(request.path), { recursive: true });
      await once(channel.pipe(fs.createWriteStream(request.path)), 'close');
      if (request.modifiedAt !== undefined) fs.utimesSync(request.path, new Date(), new Date(request.modifiedAt));
      return channel.accept();
    case 'download': {
      const file = await fs.promises.open(request.path, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW);
      const bytes = file.createReadStream().on('error', (error) => channel.destroy(error));
      channel.accept();
      bytes.pipe(channel.once('close', () => bytes.destroy()));
    }
  }
}

/** A loose check is enough: the host copies this program into the VM at boot, so both sides are the same version. */
const isVmRequest = (purpose: unknown): purpose is VmRequest => purpose instanceof Object && 'type' in purpose;

const fd = openPort('mux');
const port = Duplex.from({ readable: fs.createReadStream('', { fd }), writable: fs.createWriteStream('', { fd }) });
const mux = new Mux(port, {
  onChannel(purpose, channel) {
    const failed = (error: unknown) => {
      console.error(String(error));
      channel.destroy(error instanceof Error ? error : undefined);
    };
    if (isVmRequest(purpose)) serve(purpose, channel).catch(failed);
  },
});
const proxy = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
  const channel = mux.open('proxy');
  followReset(socket, channel);
  splice(socket, channel);
});
proxy.listen(PROXY_PORT, '127.0.0.1');
