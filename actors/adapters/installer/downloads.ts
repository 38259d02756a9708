import { join } from 'node:path';
import extractZip from 'extract-zip';
import { extract as extractTar } from 'tar';
import { z } from 'zod';
import { addToCache } from './cache.ts';
import { systemFamily, type Machine } from '../programs/machine.ts';
import { fetchFile, fetchText, verify } from './transfer.ts';
import type { InstallContext, InstallMethod } from './install-method.ts';

const CHROME_INDEX = 'https://googlechromelabs.github.io/chrome-for-testing';
const CHROME_FILES = 'https://storage.googleapis.com/chrome-for-testing-public';
const NATS_RELEASES = 'https://github.com/nats-io/nats-server/releases/download';
export const NATS_VERSION = 'v2.11.17';

/** Each project's name for its build, by platform and architecture. */
const BUILDS: Partial<Record<string, { chrome: string; nats: string }>> = {
  'linux x64': { chrome: 'linux64', nats: 'linux-amd64' },
  'linux arm64': { chrome: 'linux-arm64', nats: 'linux-arm64' },
  'darwin x64': { chrome: 'mac-x64', nats: 'darwin-amd64' },
  'darwin arm64': { chrome: 'mac-arm64', nats: 'darwin-arm64' },
  'win32 x64': { chrome: 'win64', nats: 'windows-amd64' },
  'win32 arm64': { chrome: 'win64', nats: 'windows-arm64' },
};

const chromeIndex = z.object({ channels: z.object({ Stable: z.object({ version: z.string().regex(/^[\d.]+$/) }) }) });

const buildsFor = ({ platform, arch }: Machine) => BUILDS[`${platform} ${arch}`];
const mirrorIn = (variable: string, { env }: Machine) => env[variable]?.replace(/\/+$/, '') || undefined;
const download = (description: string, run: InstallMethod['run']): InstallMethod => ({
  description,
  source: 'download',
  needsPassword: false,
  run,
});

export function chromeDownload(machine: Machine): InstallMethod | undefined {
  const build = buildsFor(machine)?.chrome;
  // Chrome needs glibc, which Alpine does not have.
  if (!build || systemFamily(machine).includes('alpine')) return undefined;
  const mirror = mirrorIn('PORTHOLE_CHROME_MIRROR', machine);
  const files = mirror ?? CHROME_FILES;
  return download(`download Chrome for Testing from ${files}`, (context) =>
    addToCache('chromium', context, async (scratch) => {
      const version = await stableChrome(mirror ?? CHROME_INDEX, context);
      const archive = join(scratch, 'chrome.zip');
      const headers = await fetchFile(`${files}/${version}/${build}/chrome-${build}.zip`, archive, context);
      // The index has no checksums, so the only check available is the MD5 header from Google's storage.
      const md5 = /\bmd5=([\w+/=]+)/.exec(headers.get('x-goog-hash') ?? '')?.[1];
      if (md5) await verify(archive, 'md5', Buffer.from(md5, 'base64'));
      else context.report({ kind: 'note', text: 'The server sent no checksum, so this download is not verified.' });
      await unpack(archive, scratch);
      return join(scratch, `chrome-${build}`);
    }),
  );
}

async function stableChrome(base: string, context: InstallContext): Promise<string> {
  const url = `${base}/last-known-good-versions.json`;
  const text = await fetchText(url, context);
  try {
    return chromeIndex.parse(JSON.parse(text)).channels.Stable.version;
  } catch (cause) {
    throw new Error(`${url} names no stable version`, { cause });
  }
}

export function natsDownload(machine: Machine): InstallMethod | undefined {
  const build = buildsFor(machine)?.nats;
  if (!build) return undefined;
  const release = `${mirrorIn('PORTHOLE_NATS_MIRROR', machine) ?? NATS_RELEASES}/${NATS_VERSION}`;
  const folder = `nats-server-${NATS_VERSION}-${build}`;
  const name = `${folder}.${machine.platform === 'win32' ? 'zip' : 'tar.gz'}`;
  return download(`download nats-server from ${release}`, (context) =>
    addToCache('nats-server', context, async (scratch) => {
      const sha256 = await listedChecksum(`${release}/SHA256SUMS`, name, context);
      const archive = join(scratch, name);
      await fetchFile(`${release}/${name}`, archive, context);
      await verify(archive, 'sha256', sha256);
      await unpack(archive, scratch);
      return join(scratch, folder);
    }),
  );
}

async function listedChecksum(url: string, name: string, context: InstallContext): Promise<Buffer> {
  const lines = [...(await fetchText(url, context)).matchAll(/^([\da-f]{64}) [ *]?(\S+)/gim)];
  const checksum = lines.find(([, , file]) => file === name)?.[1];
  if (!checksum) throw new Error(`${url} has no checksum for ${name}`);
  return Buffer.from(checksum, 'hex');
}

const unpack = (archive: string, folder: string): Promise<void> =>
  archive.endsWith('.zip')
    ? extractZip(archive, { dir: folder })
    : extractTar({ file: archive, cwd: folder, strict: true, preserveOwner: false });
