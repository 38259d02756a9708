import { copyFileSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { grantsPath, keepGrant, readGrants } from '../../../protocol/config/grants-file.ts';
import { scratchFolder } from '../../support/files.ts';
import { newProject } from '../../support/host.ts';

test('lists and revokes the grants of a version 1 file', async () => {
  const { home, porthole } = newProject();
  mkdirSync(home);
  copyFileSync(new URL('../../fixtures/grants-v1.json', import.meta.url), grantsPath(home));

  expect((await porthole('grants')).stdout).toMatch(
    /^click +https:\/\/dashboard.* in your own browser\nsubmit.*\nnavigate/,
  );
  expect(await porthole('grants', 'revoke', 'elsewhere.test')).toMatchObject({ status: 1 });
  await porthole('grants', 'revoke', 'dashboard.example.test', 'submit');
  expect(readGrants(home).map(({ power }) => power)).toEqual(['click', 'navigate']);
  await porthole('grants', 'revoke', 'all');
  expect(readGrants(home)).toEqual([]);
});

test('a hostname revokes the grants of every port, and a host with a port only those of that port', async () => {
  const { home, porthole } = newProject();
  mkdirSync(home);
  const origins = ['http://127.0.0.1:3000', 'http://127.0.0.1:4000', 'https://127.0.0.1', 'http://127.0.0.10:3000'];
  for (const origin of origins) keepGrant(home, { workspace: 'w', browser: 'mine', power: 'click', origin });
  const kept = () => readGrants(home).map(({ origin }) => origin);

  await porthole('grants', 'revoke', '127.0.0.1:3000');
  expect(kept()).toEqual(origins.slice(1));
  await porthole('grants', 'revoke', '127.0.0.1');
  expect(kept()).toEqual(origins.slice(3));
});

test.each([
  ['{"version": 2, "grants": {}}', /newer Porthole/],
  ['{"version": 1, "grants": [{"power": "everything"}]}', /damaged/],
  ['{"version": 1, "gra', /damaged/],
])('%s permits nothing, and is not written over', (text, complaint) => {
  const home = scratchFolder();
  writeFileSync(grantsPath(home), text);
  expect(() => readGrants(home)).toThrow(complaint);
  expect(() => keepGrant(home, { workspace: 'w', browser: 'mine', power: 'click', origin: 'http://a' })).toThrow();
  expect(readFileSync(grantsPath(home), 'utf8')).toBe(text);
});

test(
  'the pairing key is private and stays the same, and the extension is where setup says',
  { tags: 'posix' },
  async () => {
    const { home, porthole } = newProject();
    const { stdout } = await porthole('pairing-key');
    expect(stdout).toMatch(/^[\da-f]{64}\n$/);
    expect((await porthole('pairing-key')).stdout).toBe(stdout);
    expect(statSync(join(home, 'pairing-key')).mode & 0o777).toBe(0o600);

    const [, folder] = /folder:\n +(.*)/.exec((await porthole('setup', 'extension')).stdout);
    expect(JSON.parse(readFileSync(join(folder, 'manifest.json'), 'utf8')).manifest_version).toBe(3);
  },
);
