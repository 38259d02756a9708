// Version 1: "PORTHOLE", the version (1 byte), the key's id (8), a nonce (12), AES-256-GCM ciphertext, its tag (16).
import { createCipheriv, createDecipheriv, createHmac, randomBytes } from 'node:crypto';

const MAGIC = Buffer.from('PORTHOLE');
const VERSION = 1;
const [KEY_ID_AT, NONCE_AT, HEADER_BYTES, TAG_BYTES] = [9, 17, 29, 16];

/** The key's id distinguishes a wrong key from a damaged file, without revealing the key. */
const idOf = (key: Buffer) =>
  createHmac('sha256', key)
    .update('key id')
    .digest()
    .subarray(0, NONCE_AT - KEY_ID_AT);

/** Encrypts `plain`. `label` is authenticated too, so that one workspace's file cannot be swapped for another's. */
export function seal(plain: Uint8Array, key: Buffer, label: string): Buffer {
  const header = Buffer.concat([MAGIC, Buffer.of(VERSION), idOf(key), randomBytes(HEADER_BYTES - NONCE_AT)]);
  const cipher = createCipheriv('aes-256-gcm', key, header.subarray(NONCE_AT));
  cipher.setAAD(Buffer.concat([header, Buffer.from(label)]));
  return Buffer.concat([header, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
}

/** An error's message completes "They cannot be read: ...". */
export function unseal(sealed: Buffer, key: Buffer, label: string): Buffer {
  const damaged = (cause?: unknown) => new Error('a file is damaged', { cause });
  if (sealed.length < HEADER_BYTES + TAG_BYTES || !sealed.subarray(0, MAGIC.length).equals(MAGIC)) throw damaged();
  const header = sealed.subarray(0, HEADER_BYTES);
  if (header.readUInt8(MAGIC.length) > VERSION) throw new Error('a newer Porthole wrote them, so upgrade this one');
  if (!header.subarray(KEY_ID_AT, NONCE_AT).equals(idOf(key))) throw new Error('they were sealed with another key');

  const decipher = createDecipheriv('aes-256-gcm', key, header.subarray(NONCE_AT), { authTagLength: TAG_BYTES });
  decipher.setAAD(Buffer.concat([header, Buffer.from(label)])).setAuthTag(sealed.subarray(-TAG_BYTES));
  try {
    return Buffer.concat([decipher.update(sealed.subarray(HEADER_BYTES, -TAG_BYTES)), decipher.final()]);
  } catch (cause) {
    throw damaged(cause);
  }
}
