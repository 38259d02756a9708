// @module-tag posix
import { readdirSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { planInstall, runInstall, type RunOptions } from '../../../../actors/adapters/installer/install.ts';
import { findProgram } from '../../../../actors/adapters/programs/programs.ts';
import type { Progress } from '../../../../actors/adapters/installer/install-method.ts';
import { CHROME_ZIP, chromeZip, fakeMachine, NATS_SUMS, NATS_TAR } from '../../../support/fake-machine.ts';
import { putFile } from '../../../support/files.ts';

async function withoutPackageManager() {
  const fake = await fakeMachine();
  const plan = await planInstall(fake.places, { canAskPassword: false, machine: fake.machine });
  const fatalFailures = async (options?: RunOptions) =>
    (await runInstall(plan, options)).filter(({ fatal }) => fatal).map(({ failures }) => failures.join());
  return { ...fake, fatalFailures, cached: () => readdirSync(fake.places.cache) };
}

test('Chrome and nats-server are downloaded into the cache, with progress', async () => {
  const { fatalFailures, cached, places, machine, at } = await withoutPackageManager();
  const progress: Progress[] = [];
  expect(await fatalFailures({ onProgress: (event) => progress.push(event) })).toEqual([]);
  expect(cached()).toEqual(['chromium', 'nats-server']);
  expect(findProgram('chromium', places, machine)).toBe(at('cache/chromium/chrome'));
  expect(progress).toContainEqual({
    requirement: 'chromium',
    kind: 'bytes',
    received: chromeZip.length,
    total: chromeZip.length,
  });
});

test.each([
  ['an archive that does not match SHA256SUMS', NATS_TAR, 'tampered', 'does not match its sha256'],
  ['an archive that SHA256SUMS does not list', NATS_SUMS, '', 'has no checksum for'],
  ['a release without SHA256SUMS', NATS_SUMS, undefined, 'HTTP 404'],
  ['an endless SHA256SUMS', NATS_SUMS, 'x'.repeat(2 ** 21), 'larger than'],
])('%s is refused, and leaves nothing', async (_name, path, content, reason) => {
  const { fatalFailures, cached, files } = await withoutPackageManager();
  files[path] = content;
  expect(await fatalFailures()).toEqual([expect.stringContaining(reason)]);
  expect(cached()).toEqual(['chromium']);
});

test('a Chrome that does not match the MD5 sent with it is refused', async () => {
  const { fatalFailures, files } = await withoutPackageManager();
  files[CHROME_ZIP] = (response) => response.setHeader('x-goog-hash', 'md5=AAAAAAAAAAAAAAAAAAAAAA==').end(chromeZip);
  expect(await fatalFailures()).toEqual([expect.stringContaining('does not match its md5')]);
});

test('a Chrome that comes with no checksum is said to be unverified', async () => {
  const { fatalFailures, files } = await withoutPackageManager();
  files[CHROME_ZIP] = chromeZip;
  const progress: Progress[] = [];
  expect(await fatalFailures({ onProgress: (event) => progress.push(event) })).toEqual([]);
  expect(progress).toContainEqual(expect.objectContaining({ text: expect.stringContaining('not verified') }));
});

test('a sign-in page in place of the index is reported by its address', async () => {
  const { fatalFailures, files } = await withoutPackageManager();
  files['/last-known-good-versions.json'] = '<html>';
  expect(await fatalFailures()).toEqual([expect.stringContaining('versions.json names no stable version')]);
});

test('a redirect is followed', async () => {
  const { fatalFailures, files } = await withoutPackageManager();
  files['/moved'] = files[NATS_TAR];
  files[NATS_TAR] = (response) => response.writeHead(302, { location: '/moved' }).end();
  expect(await fatalFailures()).toEqual([]);
});

test('a connection that drops halfway leaves nothing, and the next step still runs', async () => {
  const { fatalFailures, cached, files } = await withoutPackageManager();
  files[CHROME_ZIP] = (response) => response.setHeader('content-length', 999).write('PK', () => response.destroy());
  expect(await fatalFailures()).toEqual([expect.stringContaining('could not be fetched')]);
  expect(cached()).toEqual(['nats-server']);
});

test('cancelling stops a download and leaves nothing', async () => {
  const { fatalFailures, cached, files } = await withoutPackageManager();
  files[CHROME_ZIP] = (response) => response.write('PK');
  const cancel = new AbortController();
  const onProgress = ({ kind }: Progress) => kind === 'bytes' && cancel.abort();
  await expect(fatalFailures({ signal: cancel.signal, onProgress })).rejects.toMatchObject({ code: 'CANCELLED' });
  expect(cached()).toEqual([]);
});

test('installs that run at once all succeed', async () => {
  const { fatalFailures, cached } = await withoutPackageManager();
  expect(await Promise.all([fatalFailures(), fatalFailures(), fatalFailures()])).toEqual([[], [], []]);
  expect(cached()).toEqual(['chromium', 'nats-server']);
});

test('a damaged copy is replaced, and what a killed install left long ago is removed', async () => {
  const { fatalFailures, cached, at } = await withoutPackageManager();
  putFile(at('cache/chromium/resources.pak'), '');
  putFile(at('cache/.partial-old/chrome.zip'), '');
  utimesSync(at('cache/.partial-old'), 0, 0);
  expect(await fatalFailures()).toEqual([]);
  expect(cached()).toEqual(['chromium', 'nats-server']);
});
