import { Readable } from 'node:stream';
import type { Bytes } from '../../../../protocol/agent-files.ts';
import { PortholeError } from '../../../../protocol/errors.ts';
import type { SidecarFiles } from '../sidecar.ts';

/** Limits file sizes by counting the bytes, because a remote agent or a compromised browser can lie about a size. */
export function boundedFiles(files: SidecarFiles, maxMb: number): SidecarFiles {
  const maxBytes = maxMb * 2 ** 20;
  const uploaded = { bytes: 0 };

  async function* counted(chunks: Bytes, tally: { bytes: number }, what: string): AsyncGenerator<Uint8Array> {
    for await (const chunk of chunks) {
      if ((tally.bytes += chunk.length) > maxBytes) {
        const advice = 'Close the browser with browser_window, or ask the person to raise the setting maxFilesMb.';
        throw new PortholeError('LIMIT_REACHED', `One browser's ${what} may come to ${maxMb} MB. ${advice}`);
      }
      yield chunk;
    }
  }

  return {
    downloadFolder: files.downloadFolder,
    maxDownloadBytes: maxBytes,
    freeBytes: files.freeBytes,
    readDownload: async (name) => Readable.from(counted(await files.readDownload(name), { bytes: 0 }, 'downloads')),
    putUpload: (name, bytes, ...place) => files.putUpload(name, counted(bytes, uploaded, 'uploads'), ...place),
  };
}
