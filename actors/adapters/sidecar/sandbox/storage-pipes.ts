// The host's end of the pipes that carry storage into and out of a sandbox, so that it is never on disk unencrypted.
import type { Duplex } from 'node:stream';
import { ignore } from '../../../../protocol/abort.ts';
import { collect } from '../../../../protocol/transport/streams.ts';
import type { Child } from '../../../runtime/child-process.ts';
import { pipeOf } from '../child-sidecar.ts';
import type { Sidecar } from '../sidecar.ts';
import { MAX_SNAPSHOT_BYTES, MAX_STORAGE_BYTES } from '../storage-files.ts';

/** Descriptor 6 carries the storage out at exit. With kept storage, 7 carries that in, and 8 serves snapshots. */
export const storageStdio = (kept: Buffer | undefined): 'pipe'[] => (kept ? ['pipe', 'pipe', 'pipe'] : ['pipe']);

export function exchangeStorage(
  { process: { stdio } }: Child,
  kept: Buffer | undefined,
): Pick<Sidecar, 'storageAtExit' | 'storageSnapshot'> {
  const packed = collect(pipeOf(stdio.at(6)), MAX_STORAGE_BYTES + 4).then((bytes) => Buffer.from(bytes));
  packed.catch(ignore);
  if (!kept) return { storageAtExit: () => packed };
  // These pipes fail only if the sandbox has exited, and `exited` reports why.
  pipeOf(stdio.at(7)).on('error', ignore).end(kept);
  return { storageAtExit: () => packed, storageSnapshot: snapshotsOver(pipeOf(stdio.at(8)).on('error', ignore)) };
}

/** A request is one line. Its reply is the snapshot's length, as four big-endian bytes, and then the snapshot. */
function snapshotsOver(pipe: Duplex): (knownStamp: string) => Promise<Buffer> {
  const waiting: ((snapshot: Buffer) => void)[] = [];
  let chunks: Buffer[] = [];
  let bytes = 0;
  pipe.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    bytes += chunk.length;
    while (bytes >= 4) {
      const length = Buffer.concat(chunks.slice(0, 4), 4).readUInt32BE();
      if (length > MAX_SNAPSHOT_BYTES || waiting.length === 0) return void pipe.destroy();
      if (bytes < 4 + length) return;
      const received = Buffer.concat(chunks);
      bytes -= 4 + length;
      chunks = bytes > 0 ? [received.subarray(4 + length)] : [];
      waiting.shift()?.(received.subarray(4, 4 + length));
    }
  });
  return (knownStamp) =>
    new Promise((resolve, reject) => {
      if (!pipe.writable) return reject(new Error('The sandbox no longer answers'));
      waiting.push(resolve);
      pipe.write(`${knownStamp}\n`);
    });
}
