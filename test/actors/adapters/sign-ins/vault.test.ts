import { cpSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { keyPath } from '../../../../actors/adapters/sign-ins/key.ts';
import { systemKeychain } from '../../../../actors/adapters/sign-ins/keychain.ts';
import { seal, unseal } from '../../../../actors/adapters/sign-ins/sealed.ts';
import { filesIn, packStorage, unpackStorage } from '../../../../actors/adapters/sidecar/storage-files.ts';
import { Vault } from '../../../../actors/adapters/sign-ins/vault.ts';
import version1 from '../../../fixtures/sign-ins-v1.json' with { type: 'json' };
import { SEEDED } from '../../../support/chunks.ts';
import { putFile, putProgram, scratchFolder } from '../../../support/files.ts';

async function homeWithCookies(keychain = undefined) {
  const home = scratchFolder();
  const holding = await new Vault(home, keychain).open('w1');
  await holding.save('cookies', Buffer.from('secret'));
  const reopen = async (id = 'w1') => String((await new Vault(home, keychain).open(id)).cookies);
  return { home, reopen };
}

test('sign-ins that version 1 saved still open', async () => {
  const home = scratchFolder();
  for (const [path, bytes] of Object.entries(version1)) putFile(join(home, path), Buffer.from(bytes, 'base64'));
  const { cookies, storage } = await new Vault(home, undefined).open('wfixture');
  expect(JSON.parse(cookies).cookies).toMatchObject([{ name: 'session', domain: 'shop.test', expires: -1 }]);
  expect(filesIn(storage)).toEqual([['Local Storage/leveldb/000003.log', Buffer.from('token')]]);
});

test('a sealed file opens as it was, and not at all with any bit changed or any end cut off', () => {
  const key = Buffer.alloc(32, 7);
  fc.assert(
    fc.property(fc.uint8Array(), fc.nat(), fc.nat(7), (plain, place, bit) => {
      const sealed = seal(plain, key, 'w1');
      const at = place % sealed.length;
      expect(unseal(sealed, key, 'w1')).toEqual(Buffer.from(plain));
      expect(() => unseal(sealed.subarray(0, at), key, 'w1')).toThrow('damaged');
      sealed[at] ^= 1 << bit;
      expect(() => unseal(sealed, key, 'w1')).toThrow(/damaged|another key|newer Porthole/);
    }),
    SEEDED,
  );
});

test(
  'without a keychain the key is in a private file, and a wrong or missing key is reported and deletes nothing',
  { tags: 'posix' },
  async () => {
    const [{ home, reopen }, other] = [await homeWithCookies(), await homeWithCookies()];
    const [key, cookies] = [readFileSync(keyPath(home)), join(home, 'sign-ins/w1/cookies')];
    expect([keyPath(home), cookies].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o600]);

    cpSync(keyPath(other.home), keyPath(home));
    await expect(reopen()).rejects.toThrow('sealed with another key');
    putFile(keyPath(home), '{');
    await expect(reopen()).rejects.toThrow('sign-ins.key is damaged');
    rmSync(keyPath(home));
    await expect(reopen()).rejects.toThrow('sign-ins.key, is missing');
    putFile(keyPath(home), key);
    expect(await reopen()).toBe('secret');
  },
);

test("one workspace's file does not open as another's", async () => {
  const { home, reopen } = await homeWithCookies();
  cpSync(join(home, 'sign-ins/w1'), join(home, 'sign-ins/w2'), { recursive: true });
  await expect(reopen('w2')).rejects.toThrow('damaged');
});

test('a partial write, as after kill -9, loses nothing', async () => {
  const { home, reopen } = await homeWithCookies();
  putFile(join(home, 'sign-ins/w1/cookies.new'), 'PORTH');
  expect(await reopen()).toBe('secret');
});

test("a workspace's next browser starts with what the last one saved as it closed", async () => {
  const vault = new Vault(scratchFolder(), undefined);
  const last = await vault.open('w1');
  const next = vault.open('w1');
  await last.save('cookies', Buffer.from('parting'));
  last.release();
  expect(String((await next).cookies)).toBe('parting');
});

test.each([
  ['linux', 'secret-tool', 'if [ "$1" = store ]; then cat >"$0.item"; else cat "$0.item"; fi'],
  ['darwin', 'security', `if [ "$1" = -i ]; then sed 's/.* -w //' >"$0.item"; else cat "$0.item"; fi`],
  ['win32', 'powershell.exe', 'case "$4" in ConvertFrom*) cat >"$0.item"; echo wrapped ;; *) cat "$0.item" ;; esac'],
])(
  'on %s the key goes to %s, and a locked keychain is an error, not a new key',
  { tags: 'posix' },
  async (platform, name, script) => {
    const PATH = scratchFolder();
    const program = putProgram(join(PATH, name), `[ -e "$0.locked" ] && exit 1; echo "$@" >>"$0.args"; ${script}`);
    const { home, reopen } = await homeWithCookies(systemKeychain(platform, { PATH }));
    const key = readFileSync(`${program}.item`, 'utf8').trim();
    expect(key).toMatch(/^[\da-f]{64}$/);
    for (const file of [keyPath(home), `${program}.args`]) expect(readFileSync(file, 'utf8')).not.toContain(key);

    putFile(`${program}.locked`, '');
    await expect(reopen()).rejects.toThrow('the keychain does not give their key');
    rmSync(`${program}.locked`);
    expect(await reopen()).toBe('secret');
  },
);

test("Windows PowerShell does not get PowerShell 7's module path", { tags: 'posix' }, async () => {
  const PATH = scratchFolder();
  putProgram(join(PATH, 'powershell.exe'), '[ -z "$PSModulePath" ] && echo wrapped');
  expect(await systemKeychain('win32', { PATH, PSModulePath: 'C:/PowerShell/7/Modules' }).store('key')).toBe('wrapped');
});

test('a keychain that does not keep the key is not relied on', { tags: 'posix' }, async () => {
  const PATH = scratchFolder();
  putProgram(join(PATH, 'secret-tool'), 'exit 0');
  expect(await (await homeWithCookies(systemKeychain('linux', { PATH }))).reopen()).toBe('secret');
});

test('only storage is packed: no history, cache or link', () => {
  const [from, to] = [scratchFolder(), scratchFolder()];
  for (const path of ['IndexedDB/a/1.log', 'History', 'WebStorage/1/CacheStorage/x'])
    putFile(join(from, 'Default', path), 'x');
  symlinkSync(putFile(join(from, 'canary'), 'x'), join(from, 'Default/IndexedDB/link'));
  unpackStorage(packStorage(from), to);
  expect(readdirSync(join(to, 'Default'), { recursive: true })).toEqual([
    'IndexedDB',
    'IndexedDB/a',
    'IndexedDB/a/1.log',
  ]);
});

test('whatever a browser packs, no path in it leaves the storage folders, and a truncated pack is refused', () => {
  const field = (text) => Buffer.concat([Buffer.of(0, 0, 0, text.length), Buffer.from(text)]);
  const piece = fc.constantFrom('IndexedDB', '/', '/', '..', '.', '\\', 'a', 'Preferences', 'C:');
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 6 }), fc.nat(), (pieces, cut) => {
      const pack = Buffer.concat([`IndexedDB${pieces.join('')}`, 'bytes', ''].map(field));
      expect(() => filesIn(pack.subarray(0, cut % pack.length))).toThrow();
      let files;
      try {
        files = filesIn(pack);
      } catch (error) {
        return void expect(error.message).toContain('does not belong');
      }
      expect(join('/profile', files[0][0].replaceAll('\\', '/'))).toMatch(/^\/profile\/IndexedDB(\/|$)/);
    }),
    { ...SEEDED, numRuns: 1_000 },
  );
});
