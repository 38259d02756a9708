import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ownScript } from '../../../protocol/config/own-command.ts';
import { compileCached } from '../../../shim/cli/code-cache.ts';
import { putFile, scratchFolder } from '../../support/files.ts';
import { newProject } from '../../support/host.ts';

function run(source, cacheFile) {
  const { script, wasCached, save } = compileCached(Buffer.from(source), 'script.js', cacheFile);
  const value = script.runInThisContext();
  save();
  return { value, wasCached };
}

test('a second run uses the private cache of the first', { tags: 'posix' }, () => {
  const cacheFile = join(scratchFolder(), 'code', 'one');
  expect(run('"one"', cacheFile)).toEqual({ value: 'one', wasCached: false });
  expect(run('"one"', cacheFile)).toEqual({ value: 'one', wasCached: true });
  expect(statSync(cacheFile).mode & 0o777).toBe(0o600);
});

test('the cache of another source of the same length is replaced, and never run', () => {
  const cacheFile = join(scratchFolder(), 'one');
  run('1 + 1', cacheFile);
  expect(run('1 + 2', cacheFile)).toEqual({ value: 3, wasCached: false });
  expect(run('1 + 2', cacheFile)).toEqual({ value: 3, wasCached: true });
});

test.each([
  ['is empty', () => Buffer.alloc(0)],
  ['was cut short', (bytes) => bytes.subarray(0, -8)],
  ['has a wrong byte', (bytes) => bytes.fill(bytes.at(-9) ^ 1, bytes.length - 9, bytes.length - 8)],
])('a cache that %s is not used', (_, damage) => {
  const cacheFile = join(scratchFolder(), 'one');
  run('6 * 7', cacheFile);
  writeFileSync(cacheFile, damage(readFileSync(cacheFile)));
  expect(run('6 * 7', cacheFile)).toEqual({ value: 42, wasCached: false });
});

test('the cache that a session leaves fits the next start', async () => {
  const cache = scratchFolder();
  const project = newProject({ PORTHOLE_CACHE: cache });
  const agent = await project.agent();
  await agent.call('window', { action: 'status' });
  await agent.client.close();
  const cacheFile = join(cache, 'code', `mcp-node${parseInt(process.versions.node)}`);
  await expect.poll(() => existsSync(cacheFile)).toBe(true);

  const check = `const { readFileSync } = require('fs'), [, source, cache] = process.argv;
    new vm.Script(readFileSync(source, 'utf8'), { cachedData: readFileSync(cache).subarray(4) }).cachedDataRejected`;
  const source = join(dirname(ownScript()), 'command.js');
  expect(execFileSync(process.execPath, ['-p', check, source, cacheFile], { encoding: 'utf8' })).toBe('false\n');
});

test('the command runs where no cache can be written', async () => {
  const notAFolder = putFile(join(scratchFolder(), 'cache'), '');
  const { status, stderr } = await newProject({ PORTHOLE_CACHE: notAFolder }).porthole('--version');
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
});

test('commands that start at once leave one whole cache', async () => {
  const cache = scratchFolder();
  const { porthole } = newProject({ PORTHOLE_CACHE: cache });
  const outcomes = await Promise.all([1, 2, 3].map(() => porthole('--version')));
  expect([...outcomes, await porthole('--version')].map(({ status }) => status)).toEqual([0, 0, 0, 0]);
  expect(readdirSync(join(cache, 'code'))).toHaveLength(1);
});
