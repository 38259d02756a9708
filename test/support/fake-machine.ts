import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { create as createTar } from 'tar';
import { onTestFinished } from 'vitest';
import { NATS_VERSION } from '../../actors/adapters/installer/downloads.ts';
import { LANGUAGE_OF } from '../../actors/adapters/programs/fonts.ts';
import type { Machine } from '../../actors/adapters/programs/machine.ts';
import { putFile, putProgram, scratchFolder } from './files.ts';

export const CHROME_ZIP = '/150.0.1.2/linux64/chrome-linux64.zip';
export const NATS_SUMS = `/${NATS_VERSION}/SHA256SUMS`;
const NATS_FOLDER = `nats-server-${NATS_VERSION}-linux-amd64`;
export const NATS_TAR = `/${NATS_VERSION}/${NATS_FOLDER}.tar.gz`;

/** A machine with nothing on it, in a folder. Its downloads come from a local server, whose `files` a test may change. */
export async function fakeMachine(traits: Partial<Machine> = {}) {
  const root = scratchFolder();
  const cache = join(root, 'cache');
  const log = join(root, 'commands.log');
  const { url, files } = await serveMirror();
  const env: Machine['env'] = {
    PATH: join(root, 'usr/bin'),
    PORTHOLE_HOME: join(root, 'home'),
    PORTHOLE_CACHE: cache,
    PORTHOLE_CHROME_MIRROR: url,
    PORTHOLE_NATS_MIRROR: `${url}/`,
  };
  const machine: Machine = { platform: 'linux', arch: 'x64', env, root, userHome: root, isSuperuser: true, ...traits };
  return {
    machine,
    places: { cache },
    files,
    at: (path: string) => join(root, path),
    /** Puts a program on the machine's PATH. It logs each run, and its script can `provide` a file of the machine. */
    command: (name: string, script = '') =>
      putProgram(
        join(root, 'usr/bin', name),
        `ROOT='${root}'; echo "${name} $*" >> '${log}'
         provide() { install -D -m 755 /dev/null "$ROOT/$1"; }
         ${script}`,
      ),
    commandsRun: () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : []),
  };
}

/** An `fc-list` for `command`. It lists every language once a font is on the system, or in the given configuration. */
export const FC_LIST = `if [ -e "$ROOT/usr/share/fonts/All.ttf" ] || [ -e "\${FONTCONFIG_FILE%/*}/files/All.ttf" ]
  then echo ':lang=${Object.values(LANGUAGE_OF).join('|')}'; else echo ':lang=en|he|ur'; fi`;

type Served = string | Uint8Array | ((response: ServerResponse) => void);

async function serveMirror() {
  const files = { ...chromeRelease(), ...natsRelease() };
  const server = createServer(({ url = '' }, response) => {
    const file = files[url];
    if (typeof file === 'function') file(response);
    else if (file === undefined) response.writeHead(404).end();
    else response.end(file);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, files };
}

export const chromeZip = zipSync({
  'chrome-linux64/chrome': [Buffer.from('#!/bin/sh\n'), { os: 3, attrs: 0o100755 * 2 ** 16 }],
  'chrome-linux64/deb.deps': Buffer.from('libnss3 (>= 2:3.35)\nlibgbm1\n'),
});

function chromeRelease(): Partial<Record<string, Served>> {
  const hashes = ['crc32c=AAAAAA==', `md5=${createHash('md5').update(chromeZip).digest('base64')}`];
  return {
    '/last-known-good-versions.json': JSON.stringify({ channels: { Stable: { version: '150.0.1.2' } } }),
    [CHROME_ZIP]: (response) => response.setHeader('x-goog-hash', hashes).end(chromeZip),
  };
}

function natsRelease(): Partial<Record<string, Served>> {
  const cwd = scratchFolder();
  const file = join(cwd, 'nats.tar.gz');
  putProgram(join(cwd, NATS_FOLDER, 'nats-server'));
  putFile(join(cwd, NATS_FOLDER, 'LICENSE'), '');
  createTar({ cwd, file, gzip: true, sync: true }, [NATS_FOLDER]);
  const archive = readFileSync(file);
  const sha256 = createHash('sha256').update(archive).digest('hex');
  return { [NATS_TAR]: archive, [NATS_SUMS]: `${'0'.repeat(64)}  other.zip\n${sha256}  ${NATS_FOLDER}.tar.gz\n` };
}
