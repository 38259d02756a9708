import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { readTextFile, writeTextFile } from './text-file.ts';

/** The token in a private file, which is made the first time that it is needed. Deleting the file revokes it. */
export function tokenIn(path: string): string {
  const file = readTextFile(path);
  const token = file.text.trim() || `v1.${randomBytes(32).toString('base64url')}`;
  if (!file.text.trim()) writeTextFile({ ...file, text: `${token}\n` }, 0o600);
  return token;
}

/** A web page can send this header only with the consent of the server, which ours never give. */
export function bearsToken({ headers }: IncomingMessage, token: string): boolean {
  const hash = (text: string) => createHash('sha256').update(text).digest();
  return timingSafeEqual(hash(headers.authorization?.replace(/^bearer +/i, '') ?? ''), hash(token));
}
