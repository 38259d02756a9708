import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { ignore } from '../../../protocol/abort.ts';
import { readTextFile, writeTextFile } from '../../../protocol/config/text-file.ts';
import type { Keychain } from './keychain.ts';

const hexKey = z.string().regex(/^[\da-f]{64}$/);
const version = z.literal(1);
const keyFile = z.union([z.object({ version, key: hexKey }), z.object({ version, keychain: z.string().min(1) })]);

export const keyPath = (home: string): string => join(home, 'sign-ins.key');

/**
 * Reads the home's encryption key. The key file holds either the key or its handle in the keychain. An unavailable key
 * is never replaced, as the keychain may only be locked. An error's message completes "They cannot be read: ...".
 */
export async function readKey(home: string, keychain: Keychain | undefined): Promise<Buffer> {
  const path = keyPath(home);
  if (!existsSync(path)) throw new Error(`their key, ${path}, is missing`);
  const saved = keyFile.safeParse(parseJson(readTextFile(path).text)).data;
  if (!saved) throw new Error(`${path} is damaged, or from a newer Porthole; restore it, or remove it for a new key`);
  const key = 'key' in saved ? saved.key : hexKey.safeParse(await keychain?.read(saved.keychain).catch(ignore)).data;
  if (key) return Buffer.from(key, 'hex');
  throw new Error(`the keychain does not give their key; unlock it, or remove ${path} for a new key`);
}

export async function ensureKey(home: string, keychain: Keychain | undefined): Promise<void> {
  if (existsSync(keyPath(home))) return;
  const key = randomBytes(32).toString('hex');
  const handle = await keychain?.store(key).catch(ignore);
  // Read the key back: the program may be installed with no working keychain behind it, as over ssh.
  const isKept = handle !== undefined && (await keychain?.read(handle).catch(ignore)) === key;
  const text = `${JSON.stringify({ version: 1, ...(isKept ? { keychain: handle } : { key }) })}\n`;
  writeTextFile({ path: keyPath(home), text, bom: false, encoding: 'utf-8' }, 0o600);
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
